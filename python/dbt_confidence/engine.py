"""All that the Python models know about the database. Kernels see Arrow tables only."""

from collections.abc import Callable, Iterable, Iterator
from tempfile import TemporaryFile
from typing import IO, Any, Protocol

import pyarrow as pa
import pyarrow.compute as pc

# dbt runs Python models in threads, and two that import SciPy at once can deadlock. Each model
# imports this module first, so the others wait here while one loads all that the kernels use.
import scipy.optimize
import scipy.sparse.csgraph
import scipy.special  # noqa: F401

Frame = Any
"""What `dbt.ref` gives and a Python model returns."""

Kernel = Callable[[pa.Table], pa.Table]
Cutter = Callable[[Iterator[pa.Table]], Iterator[pa.Table]]

BATCH_ROWS = 250_000
BATCH_BYTES = 64 * 2**20


class Engine(Protocol):
    def collect(self, frame: Frame) -> pa.Table:
        """Read a frame whole. Only for frames that do not grow with the predictions."""

    def map_batches(self, frame: Frame, kernel: Kernel, schema: pa.Schema) -> Frame:
        """Apply `kernel` to the rows, split anywhere."""

    def map_groups(self, frame: Frame, key: str, kernel: Kernel, schema: pa.Schema) -> Frame:
        """Apply `kernel` to the rows. Each call gets whole groups, each in one piece."""


class DuckDB:
    """Gives results as relations of `session`, or without one as streams of Arrow batches."""

    def __init__(self, session: Any = None) -> None:
        self._session = session

    def collect(self, frame: Frame) -> pa.Table:
        return pa.table(frame)

    def map_batches(self, frame: Frame, kernel: Kernel, schema: pa.Schema) -> Frame:
        return self._map(frame, iter, kernel, schema)

    def map_groups(self, frame: Frame, key: str, kernel: Kernel, schema: pa.Schema) -> Frame:
        return self._map(frame.order(key), _whole_groups(key), kernel, schema)

    def _map(self, frame: Frame, cut: Cutter, kernel: Kernel, schema: pa.Schema) -> Frame:
        # The session cannot store results while it streams rows. They wait in a nameless file,
        # so that memory does not grow with them.
        results = TemporaryFile()  # noqa: SIM115
        with pa.ipc.new_stream(results, schema) as writer:
            for table in cut(_gathered(frame.arrow(BATCH_ROWS))):
                writer.write_table(kernel(table))
        stream = pa.RecordBatchReader.from_batches(schema, _read_and_close(results))
        # dbt stores anything but a relation through a second cursor, which a transaction that a
        # pre-hook has opened cannot see.
        return self._session.from_arrow(stream) if self._session else stream


class Spark:
    def collect(self, frame: Frame) -> pa.Table:
        return frame.toArrow()

    def map_batches(self, frame: Frame, kernel: Kernel, schema: pa.Schema) -> Frame:
        # Spark sizes partitions by their bytes, and these rows cost far more than they weigh.
        cores = frame.sparkSession.sparkContext.defaultParallelism
        return self._map(frame.repartition(cores), iter, kernel, schema)

    def map_groups(self, frame: Frame, key: str, kernel: Kernel, schema: pa.Schema) -> Frame:
        grouped = frame.repartition(key).sortWithinPartitions(key)
        return self._map(grouped, _whole_groups(key), kernel, schema)

    def _map(self, frame: Frame, cut: Cutter, kernel: Kernel, schema: pa.Schema) -> Frame:
        from pyspark.sql.pandas.types import from_arrow_schema

        # A worker keeps a broadcast between tasks, and with it all that the kernel has prepared.
        shared = frame.sparkSession.sparkContext.broadcast(kernel)

        def on_partition(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for table in cut(_gathered(batches)):
                yield from shared.value(table).to_batches()

        return frame.mapInArrow(on_partition, from_arrow_schema(schema))


def connect(session: Any) -> Engine:
    """The engine behind a Python model's `session`."""
    if type(session).__name__ == "SparkSession":
        return Spark()
    # A pre-hook may have left rows unread, and until the next query the session takes no table.
    session.execute("select 1").fetchall()
    return DuckDB(session)


def _read_and_close(file: IO[bytes]) -> Iterator[pa.RecordBatch]:
    with file:
        file.seek(0)
        yield from pa.ipc.open_stream(file)


def _gathered(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """Join small batches: kernels work faster on many rows at once."""
    held: list[pa.RecordBatch] = []
    for batch in filter(len, batches):
        held.append(batch)
        if sum(map(len, held)) >= BATCH_ROWS or sum(x.nbytes for x in held) >= BATCH_BYTES:
            yield pa.Table.from_batches(held)
            held = []
    if held:
        yield pa.Table.from_batches(held)


def _whole_groups(key: str) -> Cutter:
    """Cuts a stream that is sorted by `key` so that no group is split."""

    def cut(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
        held: list[pa.Table] = []
        for table in tables:
            last_group = pc.index(table[key], table[key][-1]).as_py()
            if last_group:
                yield pa.concat_tables([*held, table[:last_group]])
                held = []
            held.append(table[last_group:])
        if held:
            yield pa.concat_tables(held)

    return cut
