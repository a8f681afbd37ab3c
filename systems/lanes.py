"""For kernels that work on 64 units at a time, each field in a run of its own so that loops become SIMD.

Turning a table's rows into such runs one number at a time costs more than the sums on them, and the
compiler finds no better way by itself. These are pasted into their callers, whose disk cache misses an
edit made here: clear it.
"""

from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

ir = cgutils.ir  # llvmlite's, which comes with numba

LANES = 64
FIELDS = 4  # that one call moves
_ROWS = 8  # that one step of its loop moves
_INT = ir.IntType(32)
_QUAD, _VECTOR = ir.VectorType(_INT, FIELDS), ir.VectorType(_INT, _ROWS)

T = TypeVar("T", bound=np.generic)


def _shuffle(builder: Any, one: Any, other: Any, *places: int) -> Any:
    return builder.shuffle_vector(one, other, ir.Constant(ir.VectorType(_INT, len(places)), list(places)))


def _transposed(builder: Any, vectors: list[Any]) -> list[Any]:
    """Four vectors, as two squares side by side, with each square transposed."""
    pairs = vectors[:2], vectors[2:]
    low = [_shuffle(builder, *pair, 0, 8, 1, 9, 4, 12, 5, 13) for pair in pairs]
    high = [_shuffle(builder, *pair, 2, 10, 3, 11, 6, 14, 7, 15) for pair in pairs]
    halves = (0, 1, 8, 9, 4, 5, 12, 13), (2, 3, 10, 11, 6, 7, 14, 15)
    return [_shuffle(builder, *pair, *half) for pair in (low, high) for half in halves]


def _mover(into_lanes: bool, *arguments: Any) -> Any:
    table, _, picks, _, block, _ = arguments
    if not (table.dtype == block.dtype and block.dtype.bitwidth == 32 and picks.dtype == types.uint32):
        return None
    if [(each.ndim, each.layout) for each in (table, picks, block)] != [(2, "C"), (1, "C"), (1, "C")]:
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def number(value: int) -> Any:
            return context.get_constant(types.intp, value)

        def pointer(argument: int, indices: list[Any], kind: Any, count: int) -> Any:
            """To `count` numbers, which are checked if NUMBA_BOUNDSCHECK is set."""
            of = signature.args[argument]
            array = context.make_array(of)(context, builder, values[argument])
            if context.enable_boundscheck:
                last = [*indices[:-1], builder.add(indices[-1], number(count - 1))]
                cgutils.get_item_pointer(context, builder, of, array, last, boundscheck=True)
            place = cgutils.get_item_pointer(context, builder, of, array, indices)
            return builder.bitcast(place, kind.as_pointer())

        field, first, at = values[1::2]
        with cgutils.for_range_slice(builder, number(0), number(LANES), number(_ROWS)) as (lane, _):
            rows, runs = [], []
            for offset in range(_ROWS):
                pick = pointer(2, [builder.add(builder.add(first, lane), number(offset))], _INT, 1)
                rows.append(pointer(0, [builder.zext(builder.load(pick), lane.type), field], _QUAD, FIELDS))
            for offset in range(0, FIELDS * LANES, LANES):
                runs.append(pointer(4, [builder.add(builder.add(at, lane), number(offset))], _VECTOR, _ROWS))
            if into_lanes:
                quads = [builder.load(row, align=4) for row in rows]
                joined = [_shuffle(builder, *quads[row::FIELDS], *range(_ROWS)) for row in range(FIELDS)]
                for vector, run in zip(_transposed(builder, joined), runs, strict=True):
                    builder.store(vector, run, align=4)
            else:
                joined = _transposed(builder, [builder.load(run, align=4) for run in runs])
                for row, place in enumerate(rows):
                    vector, start = joined[row % FIELDS], row - row % FIELDS
                    quad = _shuffle(builder, vector, vector, *range(start, start + FIELDS))
                    builder.store(quad, place, align=4)
        return context.get_dummy_value()

    return types.none(table, types.intp, picks, types.intp, block, types.intp), generate


if TYPE_CHECKING:

    def to_lanes(
        table: NDArray[T], field: int, picks: NDArray[np.uint32], first: int, block: NDArray[T], at: int
    ) -> None:
        """`block[at + f * LANES + a] = table[picks[first + a], field + f]`, for 4 fields of 32 bits."""

    def from_lanes(
        table: NDArray[T], field: int, picks: NDArray[np.uint32], first: int, block: NDArray[T], at: int
    ) -> None:
        """The same, the other way."""

    def on_stack(length: int, kind: type[T]) -> NDArray[T]:
        """As `np.empty` with a small constant length, for a lean kernel. It ends with the call."""

    def prefetch(array: NDArray[Any], byte: int) -> None:
        """Have the processor fetch what lies this far into an array. Past its end is harmless."""

else:

    @intrinsic
    def prefetch(_, array, byte):
        def generate(context, builder, signature, values):
            data = context.make_array(signature.args[0])(context, builder, values[0]).data
            place = builder.gep(builder.bitcast(data, cgutils.voidptr_t), [values[1]])
            kind = ir.FunctionType(ir.VoidType(), [place.type, _INT, _INT, _INT])
            fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
            builder.call(fetch, [place, _INT(0), _INT(3), _INT(1)])  # to be read, and kept, as data
            return context.get_dummy_value()

        return types.none(array, types.intp), generate

    @intrinsic
    def to_lanes(_, table, field, picks, first, block, at):
        return _mover(True, table, field, picks, first, block, at)

    @intrinsic
    def from_lanes(_, table, field, picks, first, block, at):
        return _mover(False, table, field, picks, first, block, at)

    @intrinsic(prefer_literal=True)
    def on_stack(_, length, kind):
        if not isinstance(length, types.IntegerLiteral):
            return None
        result = types.Array(kind.instance_type, 1, "C")

        def generate(context, builder, signature, values):
            item = context.get_data_type(result.dtype)
            data = cgutils.alloca_once(builder, ir.ArrayType(item, length.literal_value))
            data.align = 64
            array, size = context.make_array(result)(context, builder), context.get_abi_sizeof(item)
            shape, strides = ([context.get_constant(types.intp, n)] for n in (length.literal_value, size))
            data = builder.bitcast(data, item.as_pointer())
            context.populate_array(
                array, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None
            )
            return array._getvalue()

        return result(length, kind), generate
