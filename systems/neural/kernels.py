"""Runs a perceptron for a batch, 64 rows at a time.

Every sum starts from its bias and adds one rounded float32 product at a time, in the order of the inputs.
The curves use only + - * /, which every processor rounds alike. So a row's result owes nothing to its
batch, to BLAS or to the maths library.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.lanes import on_stack, to_lanes

Floats = NDArray[np.float32]
Whole = NDArray[np.int64]

LANES = 64  # rows that share a network are side by side
SIDE_BY_SIDE = 8  # a row with a network of its own has this many outputs so, and reads past the last
_MANY = 4 * SIDE_BY_SIDE  # where there are enough, since one short run waits for each of its sums
LINEAR, RELU, TANH, SIGMOID, SOFTMAX = range(5)

ir = cgutils.ir  # llvmlite's, which comes with numba
_F = np.float32
_U = np.uint64  # an unsigned index is not tested for wrapping round, so that its loop becomes SIMD


class _Runs:
    """Writes the instructions that read and write runs of numbers in an intrinsic's arrays."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any, width: int) -> None:
        self._context, self._builder, self._types, self._values = context, builder, signature.args, values
        self._width, self._vector = width, ir.VectorType(ir.FloatType(), width)

    def load(self, argument: int, index: Any) -> Any:
        return self._builder.load(self._run(argument, index), align=4)

    def store(self, argument: int, index: Any, run: Any) -> None:
        self._builder.store(run, self._run(argument, index), align=4)

    def repeat(self, argument: int, index: Any) -> Any:
        """A run of one number."""
        builder, whole = self._builder, ir.IntType(32)
        number = builder.load(self._pointer(argument, index, 1))
        first = builder.insert_element(self._vector(None), number, whole(0))
        return builder.shuffle_vector(first, first, ir.VectorType(whole, self._width)(None))

    def add_product(self, total: Any, run: Any, factors: Any) -> None:
        builder = self._builder
        builder.store(builder.fadd(builder.load(total), builder.fmul(run, factors)), total)

    def _run(self, argument: int, index: Any) -> Any:
        return self._builder.bitcast(self._pointer(argument, index, self._width), self._vector.as_pointer())

    def _pointer(self, argument: int, index: Any, length: int) -> Any:
        context, builder, of = self._context, self._builder, self._types[argument]
        array = context.make_array(of)(context, builder, self._values[argument])
        if context.enable_boundscheck:
            last = builder.add(index, index.type(length - 1))
            cgutils.get_item_pointer(context, builder, of, array, [last], boundscheck=True)
        return cgutils.get_item_pointer(context, builder, of, array, [index])


def _adder(width: int) -> Any:
    """Adds `count` runs of `width` numbers, each times a factor, to one run that stays in registers."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        runs = _Runs(context, builder, signature, values, width)
        _, at, _, run_at, run_step, _, factor_at, factor_step, count = values
        total = cgutils.alloca_once_value(builder, runs.load(0, at))
        with cgutils.for_range(builder, count) as loop:
            run = runs.load(2, builder.add(run_at, builder.mul(loop.index, run_step)))
            factors = runs.repeat(5, builder.add(factor_at, builder.mul(loop.index, factor_step)))
            runs.add_product(total, run, factors)
        runs.store(0, at, builder.load(total))
        return context.get_dummy_value()

    def add(_: Any, a: Any, b: Any, runs: Any, d: Any, e: Any, factors: Any, g: Any, h: Any, i: Any) -> Any:
        whole = types.intp
        return types.none(a, whole, runs, whole, whole, factors, whole, whole, whole), generate

    return intrinsic(add)


def _shared_sums(_: Any, target: Any, source: Any, parameters: Any, a: Any, b: Any, c: Any) -> Any:
    """A layer's sums for `LANES` rows that share it. As many outputs go together as the registers hold."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        runs, (weights, fan_in, width) = _Runs(context, builder, signature, values, LANES), values[3:]
        whole, biases = width.type, builder.add(weights, builder.mul(fan_in, width))
        features = context.codegen().magic_tuple()[-1]
        start = whole(0)
        for together in (4, 1) if "+avx512f" in features else (1,):
            stop = builder.sub(width, builder.urem(width, whole(together)))
            with cgutils.for_range_slice(builder, start, stop, whole(together)) as (first, _):
                outputs = [builder.add(first, whole(each)) for each in range(together)]
                firsts = [runs.repeat(2, builder.add(biases, each)) for each in outputs]
                totals = [cgutils.alloca_once_value(builder, each) for each in firsts]
                with cgutils.for_range(builder, fan_in) as loop:
                    run = runs.load(1, builder.mul(loop.index, whole(LANES)))
                    line = builder.add(weights, builder.mul(loop.index, width))
                    for output, total in zip(outputs, totals, strict=True):
                        runs.add_product(total, run, runs.repeat(2, builder.add(line, output)))
                for output, total in zip(outputs, totals, strict=True):
                    runs.store(0, builder.mul(output, whole(LANES)), builder.load(total))
            start = stop
        return context.get_dummy_value()

    return types.none(target, source, parameters, types.intp, types.intp, types.intp), generate


_add_for_few, _add_for_many, _sum_for_rows = _adder(SIDE_BY_SIDE), _adder(_MANY), intrinsic(_shared_sums)

if TYPE_CHECKING:

    def _two_to(power: Any) -> Any: ...

else:

    @intrinsic
    def _two_to(_, power):
        """For a whole number from -126 to 127, held in a float32."""

        def generate(context, builder, signature, values):
            whole = ir.IntType(32)
            exponent = builder.add(builder.fptosi(values[0], whole), whole(127))
            return builder.bitcast(builder.shl(exponent, whole(23)), ir.FloatType())

        return types.float32(types.float32), generate


@inlined
def _decay(x: Any) -> Any:
    """exp(x) for x up to 0, as a power of two and as what is left, less 1."""
    x = x if x > _F(-80) else _F(-80)
    power = (x * _F(1.4426950408889634) + _F(12582912)) - _F(12582912)  # rounds to a whole number
    r = (x - power * _F(0.693359375)) + power * _F(2.1219444005469057e-4)  # ln 2, in two parts
    series = _F(1 / 24) + r * (_F(1 / 120) + r * (_F(1 / 720) + r * _F(1 / 5040)))
    return _two_to(power), r + r * r * (_F(1 / 2) + r * (_F(1 / 6) + r * series))


@lean_kernel
def _bend(block: Floats, width: int, curve: int, spare: Floats) -> None:
    """NaN stays NaN, so that an overflow shows in the output."""
    count = _U(width * LANES)
    if curve == RELU:
        for place in range(count):
            block[place] = _F(0) if block[place] < 0 else block[place]
    elif curve == TANH:
        for place in range(count):
            x = block[place]
            scale, rest = _decay(_F(-2) * abs(x))
            less_one = scale * rest + (scale - _F(1))
            size = abs(less_one / (less_one + _F(2)))
            block[place] = size if x > 0 else (-size if x < 0 else x)
    elif curve == SIGMOID:
        for place in range(count):
            x = block[place]
            scale, rest = _decay(-abs(x))
            small = scale * rest + scale
            block[place] = (_F(1) if x >= 0 else (small if x < 0 else x)) / (_F(1) + small)
    elif curve == SOFTMAX:
        for lane in range(_U(LANES)):
            spare[lane], spare[_U(LANES) + lane] = block[lane], _F(0)
        for output in range(width):
            for lane in range(_U(LANES)):
                x = block[_U(output * LANES) + lane]
                spare[lane] = x if x > spare[lane] else spare[lane]
        for output in range(width):
            for lane in range(_U(LANES)):
                x = block[_U(output * LANES) + lane] - spare[lane]
                scale, rest = _decay(x)
                share = scale * rest + scale if x <= 0 else x
                block[_U(output * LANES) + lane] = share
                spare[_U(LANES) + lane] += share
        for output in range(width):
            for lane in range(_U(LANES)):
                block[_U(output * LANES) + lane] /= spare[_U(LANES) + lane]


@lean_kernel
def forward(
    parameters: Floats, starts: Whole, layers: Whole, inputs: Floats, outputs: Floats, scratch: Floats
) -> bool:
    """Whether all that went in and came out was finite.

    `starts` is where each row's network lies in `parameters`, or is empty if they share one. `layers` has a
    row for each: its inputs, its outputs and its curve. `scratch` is three rows of zeros, each `LANES` times
    the widest layer, and at least twice `LANES`.
    """
    finite, spare, picks = True, scratch[2], on_stack(LANES, np.uint32)
    in_fours = inputs.shape[1] & -4
    for first in range(0, len(inputs), LANES):
        rows, source, target = min(LANES, len(inputs) - first), scratch[0], scratch[1]
        for lane in range(LANES):
            picks[lane] = first + min(lane, rows - 1)
        for each in range(0, in_fours, 4):
            to_lanes(inputs, each, picks, 0, source, each * LANES)
        for each in range(in_fours, inputs.shape[1]):
            for lane in range(LANES):
                source[_U(each * LANES + lane)] = inputs[picks[lane], _U(each)]
        for place in range(_U(inputs.shape[1] * LANES)):
            finite &= source[place] - source[place] == 0
        weights = 0
        for layer in range(len(layers)):
            fan_in, width = layers[layer, 0], layers[layer, 1]
            biases = weights + fan_in * width
            if len(starts) == 0:
                _sum_for_rows(target, source, parameters, weights, fan_in, width)
            else:
                for lane in range(rows):
                    own, most = starts[first + lane], width - width % _MANY
                    for at in range(0, width, SIDE_BY_SIDE):
                        for output in range(SIDE_BY_SIDE):
                            spare[_U(at + output)] = parameters[_U(own + biases + at + output)]
                    run = own + weights
                    for at in range(0, most, _MANY):
                        _add_for_many(spare, at, parameters, run + at, width, source, lane, LANES, fan_in)
                    for at in range(most, width, SIDE_BY_SIDE):
                        _add_for_few(spare, at, parameters, run + at, width, source, lane, LANES, fan_in)
                    for output in range(width):
                        target[_U(output * LANES + lane)] = spare[_U(output)]
            _bend(target, width, layers[layer, 2], spare)
            weights, source, target = biases + width, target, source
        for each in range(outputs.shape[1]):
            for lane in range(rows):
                x = source[_U(each * LANES + lane)]
                outputs[_U(first + lane), _U(each)] = x
                finite &= x - x == 0
    return finite
