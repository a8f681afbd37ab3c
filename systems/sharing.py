"""`shared_range`: a loop in a kernel that the helper thread may take part in.

The kernel offers the helper a call of itself, with the same arguments. The two claim pieces of the range
from opposite ends, so each tends to meet the data that it left in its own cache, and nobody waits for a
helper that has not begun. numba's `prange` does wait, compiles far more slowly, and makes forking unsafe.

This is pasted into its callers, whose disk cache misses an edit made here or to `Board`: clear it.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, imputils
from numba.extending import intrinsic, lower_builtin, models, register_model
from numpy.typing import NDArray

from rabble.engine.kernels import lean_kernel
from rabble.systems import helper
from rabble.systems.helper import CLAIMS, POINTER, STATE, WORD, Board

GAP = 2**32 - 1

_LEAST_PIECES = 3
_PATIENCE = 5000  # pauses, after which a helper that is still at work has likely lost its core...
_NAP = 20  # ...and is left this one for these microseconds at a time
_ALONE, _LEADING, _HELPING = map(WORD, range(3))
_FIELDS = ("index", "end", "stop", "step", "piece", "pieces", "part")


class _SharedRange(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("shared_range", types.int64)


@register_model(_SharedRange)
class _Model(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        members = [(name, types.EphemeralPointer(types.int64)) for name in _FIELDS[:2]]
        super().__init__(manager, kind, members + [(name, types.int64) for name in _FIELDS[2:]])


def _begin(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    loop, board = context.make_helper(builder, signature.return_type), Board(builder)
    loop.stop, loop.step, loop.piece = values
    loop.index, loop.end, part = (cgutils.alloca_once_value(builder, WORD(0)) for _ in range(3))
    loop.pieces = builder.sdiv(builder.add(loop.stop, builder.sub(loop.piece, WORD(1))), loop.piece)
    if not context.enable_boundscheck:  # an IndexError would leave the helper behind
        with builder.if_then(builder.icmp_signed(">=", loop.pieces, WORD(_LEAST_PIECES))):
            thread = board.read(helper.HELPER)
            with builder.if_else(builder.icmp_signed("==", thread, board.this_thread())) as (helps, leads):
                with helps:
                    builder.store(_HELPING, part)
                with (
                    leads,
                    builder.if_then(cgutils.is_true(builder, thread)),
                    builder.if_then(board.replace(STATE, helper.FREE, helper.HELD)),
                ):
                    _offer(builder, board)
                    builder.store(_LEADING, part)
    loop.part = builder.load(part)
    return loop._getvalue()


def _offer(builder: Any, board: Board) -> None:
    kernel = builder.function
    own = kernel.args[2:]  # numba puts the places of the result and of an error first
    packed = cgutils.alloca_once_value(builder, cgutils.make_anonymous_struct(builder, own))
    entry = ir.Function(builder.module, helper.ENTRY_TYPE, builder.module.get_unique_name("take_part"))
    entry.linkage = "internal"
    inner = ir.IRBuilder(entry.append_basic_block())
    given = cgutils.unpack_tuple(inner, inner.load(inner.bitcast(entry.args[0], packed.type)), len(own))
    unused = [cgutils.alloca_once(inner, each.pointee) for each in kernel.ftype.args[:2]]
    inner.call(kernel, [*unused, *given], attrs=("noinline",))
    inner.ret_void()

    board.swap(helper.ENTRY, builder.ptrtoint(entry, WORD))
    board.swap(helper.ARGUMENTS, builder.ptrtoint(builder.bitcast(packed, POINTER), WORD))
    board.swap(CLAIMS, 0)
    board.swap(STATE, helper.OFFERED)
    with (
        builder.if_then(cgutils.is_true(builder, board.read(helper.ASLEEP))),
        builder.if_then(cgutils.is_true(builder, board.swap(helper.ASLEEP, 0))),
    ):
        board.ring()


def _next(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    loop = context.make_helper(builder, signature.args[0], values[0])
    with (
        builder.if_then(builder.icmp_signed(">=", builder.load(loop.index), builder.load(loop.end)), False),
        builder.if_else(builder.icmp_signed("==", loop.part, _ALONE)) as (alone, shared),
    ):
        with alone:
            builder.store(loop.stop, loop.end)
        with shared:
            _claim(builder, loop)
    index = builder.load(loop.index)
    builder.assume(builder.icmp_signed(">=", index, WORD(0)))  # spares the test for a negative index
    result.set_valid(builder.icmp_signed("<", index, builder.load(loop.end)))
    result.yield_(index)
    builder.store(builder.add(index, loop.step), loop.index)


lower_builtin("iternext", _SharedRange)(imputils.iternext_impl(imputils.RefType.UNTRACKED)(_next))


def _claim(builder: Any, loop: Any) -> None:
    """The lower half of CLAIMS counts the pieces taken from the front, and the upper those from the back."""
    board, helps = Board(builder), builder.icmp_signed("==", loop.part, _HELPING)
    claims = board.add(CLAIMS, builder.select(helps, WORD(1 << 32), WORD(1)))
    front, back = builder.and_(claims, WORD((1 << 32) - 1)), builder.lshr(claims, WORD(32))
    with builder.if_else(builder.icmp_signed("<", builder.add(front, back), loop.pieces)) as (some, none):
        with some:
            number = builder.select(helps, builder.sub(builder.sub(loop.pieces, back), WORD(1)), front)
            first = builder.mul(number, loop.piece)
            end = builder.add(first, loop.piece)
            builder.store(first, loop.index)
            builder.store(builder.select(builder.icmp_signed("<", end, loop.stop), end, loop.stop), loop.end)
        with none:
            with builder.if_then(helps):
                builder.ret(builder.function.ftype.return_type(0))
            with builder.if_then(builder.not_(board.replace(STATE, helper.OFFERED, helper.FREE))):
                _wait(builder, board)


def _wait(builder: Any, board: Board) -> None:
    with cgutils.for_range(builder, WORD(2**62)) as turn:
        with builder.if_then(builder.icmp_signed("==", board.read(STATE), WORD(helper.DONE))):
            turn.do_break()
        with builder.if_else(builder.icmp_signed("<", turn.index, WORD(_PATIENCE))) as (soon, late):
            with soon:
                board.pause()
            with late:
                board.sleep(helper.PILLOW, _NAP)
    board.swap(STATE, helper.FREE)


@lean_kernel
def close_gaps(listed: NDArray[np.uint32], length: int) -> int:
    """A shared loop makes a list by leaving a GAP where it has no entry. Returns the list's length."""
    count = 0
    for at in range(length):
        entry = listed[np.uint64(count)] = listed[at]
        count += entry != GAP
    return count


if TYPE_CHECKING:

    def shared_range(stop: int, step: int, piece: int) -> Iterator[int]:
        """`range(0, stop, step)`, in pieces of `piece`, a multiple of `step`, and in no particular order.

        So no turn may read what another writes. A lean kernel can have one such loop, and must neither leave
        it early nor reach another from it. Both threads run what is before it, and only the caller the rest.
        """

    def own_thread() -> int:
        """1 in the helper, and 0 in any other: which of two sets of scratch to use."""

else:

    @intrinsic
    def own_thread(_):
        def generate(context, builder, signature, values):
            board = Board(builder)
            return builder.zext(
                builder.icmp_signed("==", board.read(helper.HELPER), board.this_thread()), WORD
            )

        return types.int64(), generate

    @intrinsic
    def shared_range(_, stop, step, piece):
        return _SharedRange()(types.int64, types.int64, types.int64), _begin
