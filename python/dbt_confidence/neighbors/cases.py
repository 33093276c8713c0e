"""The training cases as arrays, in the order that breaks ties."""

from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dbt_confidence.neighbors.vectors import is_list, usable_vectors

REFERENCE_CASES = 10_000
NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


class Training(NamedTuple):
    """The cases that serve one model, lowest `case_id` first."""

    ids: pa.Array
    columns: list[str]  # numbers, then categories
    numbers: int  # how many of the columns are numbers
    features: np.ndarray  # (columns, cases); NaN for a missing number, a code for a category
    # With an embedding, that is the one column and `features` is (cases, dimensions).
    is_embedding: bool
    entities: np.ndarray
    outcomes: np.ndarray  # positions in outcome_names
    outcome_names: pa.Array
    reference: np.ndarray  # the cases that show which distances are ordinary


class Cases:
    """Every model's cases. Text is coded once for all models and their queries."""

    def __init__(self, table: pa.Table) -> None:
        self._table = table
        self._ids = table["case_id"].cast(pa.string()).combine_chunks()
        self._order = _tie_order(self._ids, table["model_id"])
        self._ranks_by_owner = rows_by_value(table["model_id"].take(self._order))
        self._columns: dict[str, tuple[np.ndarray, pa.Array | None]] = {}

    def encode(self, name: str, values: pa.ChunkedArray) -> Any:
        """A column of queries, coded like the cases'. Text that no case has is -1."""
        if is_list(values):
            return values
        _, levels = self._column(name)
        if levels is None:
            return np.asarray(values.cast(pa.float64()))
        return np.asarray(pc.index_in(values.cast(levels.type), levels).fill_null(-1))

    def select(self, owner: str | None, columns: tuple[str, ...], is_noul: bool) -> Training:
        """The shared cases and those of `owner`."""
        none = np.empty(0, np.int64)
        ranks = np.concatenate([self._ranks_by_owner.get(key, none) for key in {None, owner}])
        rows = self._order[np.sort(ranks)]
        outcomes, outcome_names = self._column("noul_outcome" if is_noul else "outcome")
        assert outcome_names is not None
        rows = rows[np.asarray(outcome_names.is_valid())[outcomes[rows]]]

        if embeddings := [name for name in columns if is_list(self._table[name])]:
            numbers, ordered = [], embeddings[:1]
            features, rows = usable_vectors(self._table[ordered[0]], rows)
        else:
            numbers = [name for name in columns if self._column(name)[1] is None]
            ordered = numbers + [name for name in columns if self._column(name)[1] is not None]
            features = gather([self._column(name)[0] for name in ordered], rows)
        used, outcomes = np.unique(outcomes[rows], return_inverse=True)
        ids = self._ids.take(rows)
        return Training(
            ids=ids,
            columns=ordered,
            numbers=len(numbers),
            features=features,
            is_embedding=bool(embeddings),
            entities=self._column("entity_id")[0][rows],
            outcomes=outcomes.astype(np.int32),
            outcome_names=outcome_names.take(used),
            reference=_stable_sample(ids),
        )

    def _column(self, name: str) -> tuple[np.ndarray, pa.Array | None]:
        """Numbers as they are; text as codes and their levels, of which null can be one."""
        if name not in self._columns:
            values = self._table[name].combine_chunks()
            if pa.types.is_floating(values.type):
                self._columns[name] = np.asarray(values), None
            else:
                coded = values.cast(pa.string()).dictionary_encode(null_encoding="encode")
                self._columns[name] = np.asarray(coded.indices), coded.dictionary
        return self._columns[name]


def gather(columns: list[np.ndarray], rows: np.ndarray) -> np.ndarray:
    """The chosen rows as one (columns, rows) float64 array."""
    features = np.empty((len(columns), len(rows)))
    for target, values in zip(features, columns, strict=True):
        target[:] = values[rows]
    return features


def rows_by_value(column: pa.ChunkedArray) -> dict[Any, np.ndarray]:
    """The positions of each distinct value, null included."""
    coded = column.combine_chunks().dictionary_encode(null_encoding="encode")
    codes = np.asarray(coded.indices)
    groups = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum())
    return dict(zip(coded.dictionary.to_pylist(), groups[:-1], strict=True))


def _tie_order(ids: pa.Array, owners: pa.ChunkedArray) -> np.ndarray:
    """Ids that are numbers by value, then the rest as text. A model's own case precedes a shared
    one with the same id."""
    all_digits = pc.all(pc.ascii_is_decimal(ids)).as_py()
    numeric = ids if all_digits else pc.if_else(pc.match_substring_regex(ids, NUMBER), ids, None)
    value = numeric.cast(pa.float64())
    # Integers of over 15 digits can share a float, so their digits decide.
    length = pc.binary_length(numeric)
    is_negative = pc.less(value, 0).fill_null(False)
    keys = {
        "value": (value, "ascending"),
        "length": (pc.if_else(is_negative, pc.negate(length), length), "ascending"),
        "negative_digits": (pc.if_else(is_negative, ids, None), "descending"),
        "text": (ids, "ascending"),
        "owner": (owners.cast(pa.string()).combine_chunks(), "ascending"),
    }
    table = pa.table({name: column for name, (column, _) in keys.items()})
    order = pc.sort_indices(table, [(name, direction) for name, (_, direction) in keys.items()])
    return np.asarray(order, np.int64)


def _stable_sample(ids: pa.Array) -> np.ndarray:
    """Positions of the ids with the lowest hashes, so a few new cases barely change the sample."""
    positions = np.arange(len(ids))
    if len(ids) <= REFERENCE_CASES:
        return positions
    hashes = np.fromiter(map(crc32, np.asarray(ids.cast(pa.binary()))), np.uint32, len(ids))
    # A CRC is linear in the id's bits; the multiplication breaks that pattern.
    keys = (hashes * np.uint32(0x9E3779B1)).astype(np.int64) << 31 | positions
    return np.argpartition(keys, REFERENCE_CASES)[:REFERENCE_CASES]
