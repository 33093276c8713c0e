"""The search's vector steps, as LLVM vectors of 64 lanes. A set of lanes is a 64-bit mask.

LLVM lowers these to whatever the processor has (AVX-512, AVX2, NEON) and keeps the sums in
registers, which its loop vectoriser does not. Arrays must be C-contiguous.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from dbt_confidence.neighbors.tree import LANES

SHORT, INT, MASK = ir.IntType(16), ir.IntType(32), ir.IntType(LANES)
FLOATS, SHORTS, INTS, FLAGS = (
    ir.VectorType(kind, LANES) for kind in (ir.FloatType(), SHORT, INT, ir.IntType(1))
)
FIRST_ROW, ONE = MASK(0), ir.FloatType()(1)

Pair = Callable[[Any], tuple[Any, Any]]
"""Gives the two vectors to compare in one column."""


class _Vectors:
    """Writes vector instructions."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, arguments)

    def length(self, array: Any) -> Any:
        return self.builder.extract_value(array.shape, 0)

    def row(self, array: Any, row: Any = FIRST_ROW) -> Any:
        """The address of one of the array's rows of LANES values."""
        vector = ir.VectorType(array.data.type.pointee, LANES)
        return self.builder.gep(self.builder.bitcast(array.data, vector.as_pointer()), [row])

    def load(self, array: Any, row: Any = FIRST_ROW) -> Any:
        return self.builder.load(self.row(array, row), align=2)

    def spread(self, value: Any) -> Any:
        """One value in every lane."""
        zeros = ir.VectorType(value.type, LANES)(None)
        first = self.builder.insert_element(zeros, value, INT(0))
        return self.builder.shuffle_vector(first, zeros, INTS(None))

    def repeat(self, array: Any, position: Any) -> Any:
        return self.spread(self.builder.load(self.builder.gep(array.data, [position])))

    def pick(self, comparison: str, a: Any, b: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(comparison, a, b), a, b)

    def add(self, a: Any, b: Any) -> Any:
        """Integers stop at their maximum."""
        if a.type == FLOATS:
            return self.builder.fadd(a, b)
        return self.call(f"llvm.uadd.sat.v{LANES}i16", SHORTS, a, b)

    def gap(self, a: Any, b: Any) -> Any:
        if a.type == FLOATS:
            return self.call(f"llvm.fabs.v{LANES}f32", FLOATS, self.builder.fsub(a, b))
        return self.call(f"llvm.abs.v{LANES}i16", SHORTS, self.builder.sub(a, b), cgutils.false_bit)

    def distances(self, pair: Pair, numbers: Any, columns: Any, unit: Any = ONE) -> Any:
        """The sum of the numbers' gaps, plus `unit` for each category that differs."""
        builder, units = self.builder, self.spread(unit)
        compare = builder.fcmp_ordered if units.type == FLOATS else builder.icmp_unsigned
        total = cgutils.alloca_once_value(builder, units.type(None))
        with cgutils.for_range(builder, numbers) as loop:
            builder.store(self.add(builder.load(total), self.gap(*pair(loop.index))), total)
        with cgutils.for_range(builder, columns, start=numbers) as loop:
            differs, before = compare("!=", *pair(loop.index)), builder.load(total)
            builder.store(builder.select(differs, self.add(before, units), before), total)
        return builder.load(total)

    def points_and_query(self, tile: Any, query: Any) -> Pair:
        return lambda column: (self.load(tile, column), self.repeat(query, column))


def _vector_step(write: Callable[..., Any]) -> Any:
    """Make `write(vectors, *arguments)` callable from compiled code, on arrays and int64."""

    def typer(_: Any, *kinds: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            arguments = [
                context.make_array(kind)(context, builder, value)
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(kinds, cgutils.unpack_tuple(builder, packed[0]), strict=True)
            ]
            return write(_Vectors(builder), *arguments)

        return types.int64(types.StarArgTuple.from_types(kinds)), generate

    return intrinsic(typer)


@_vector_step
def near_box(v: _Vectors, tile: Any, limits: Any, low: Any, high: Any, numbers: Any) -> Any:
    """The queries of a (columns, LANES) tile that are within their limit of a box."""

    def query_and_nearest_spot(column: Any) -> tuple[Any, Any]:
        queries = v.load(tile, column)
        above_low = v.pick(">", queries, v.repeat(low, column))
        return queries, v.pick("<", above_low, v.repeat(high, column))

    distances = v.distances(query_and_nearest_spot, numbers, v.length(tile))
    return v.builder.bitcast(v.builder.fcmp_ordered("<=", distances, v.load(limits)), MASK)


@_vector_step
def near_query(
    v: _Vectors, tile: Any, ties: Any, query: Any, limit: Any, numbers: Any, unit: Any
) -> Any:
    """The points of an int16 tile that are within a uint16 `limit` of one query, `ties` added."""
    pair, unit = v.points_and_query(tile, query), v.builder.trunc(unit, SHORT)
    distances = v.add(v.distances(pair, numbers, v.length(tile), unit), v.load(ties))
    return v.builder.bitcast(v.builder.icmp_unsigned("<=", distances, v.spread(limit)), MASK)


@_vector_step
def measure(v: _Vectors, tile: Any, query: Any, numbers: Any, out: Any) -> Any:
    """Write the distances from one query to the points of a float32 tile."""
    distances = v.distances(v.points_and_query(tile, query), numbers, v.length(tile))
    v.builder.store(distances, v.row(out), align=4)
    return MASK(0)


@_vector_step
def smallest(v: _Vectors, distances: Any, lanes: Any) -> Any:
    """Which of `lanes` has the smallest distance, ignoring the last six bits."""
    builder = v.builder
    # Floats that are not negative sort like their bits, and the six make room for the lane.
    keys = builder.and_(builder.bitcast(v.load(distances), INTS), INTS([-LANES] * LANES))
    keys = builder.or_(keys, INTS([*range(LANES)]))
    keys = builder.select(builder.bitcast(lanes, FLAGS), keys, INTS([-1] * LANES))
    key = v.call(f"llvm.vector.reduce.umin.v{LANES}i32", INT, keys)
    return builder.zext(builder.and_(key, INT(LANES - 1)), MASK)


@_vector_step
def at_least(v: _Vectors, values: Any, tile: Any, limit: Any) -> Any:
    """Which float32 values reach `limit`, of the LANES that are number `tile` in a row."""
    return v.builder.bitcast(
        v.builder.fcmp_ordered(">=", v.load(values, tile), v.spread(limit)), MASK
    )


@_vector_step
def first(v: _Vectors, lanes: Any) -> Any:
    """The lowest of `lanes`, which must not be empty."""
    return v.builder.cttz(lanes, cgutils.true_bit)
