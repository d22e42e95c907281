"""`Lanes`: a Numba type that holds one number for each of 16 poses, in a vector register.

Arithmetic, `abs`, `larger` and `smaller` act on every lane, and a plain number stands for itself
in all of them. A comparison gives an integer with a bit for each lane. LLVM picks the
instructions, so the same code runs on AVX-512, AVX2 and NEON.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typeconv import Conversion
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_cast,
    models,
    register_model,
    type_callable,
)

from hrl_abstraction.arrays import Floats

WIDTH = 16
Lanes = Any
Bits = int
"""A set of lanes."""

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_FLAGS, _PACKED, _INDEX = ir.VectorType(ir.IntType(1), WIDTH), ir.IntType(WIDTH), ir.IntType(32)


class _LanesType(types.Type):  # type: ignore[misc]
    """A number can be put wherever lanes are wanted."""

    def can_convert_from(self, _: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Number) else None


LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def aligned(rows: int, columns: int = WIDTH) -> Floats:
    """Zeros for `load` and `store`, laid so that no row straddles two cache lines."""
    spare = np.zeros(rows * columns + WIDTH, np.float32)
    first = -spare.ctypes.data // 4 % WIDTH
    return spare[first : first + rows * columns].reshape(rows, columns)


def _spread(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if kind == LANES:
        return value
    single = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_VECTOR(None), single, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, WIDTH)(None))


def _llvm(builder: Any, name: str, vector: Any, result: Any = _VECTOR) -> Any:
    kind = ir.FunctionType(result, [_VECTOR])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
    return builder.call(function, [vector], fastmath=("nnan",))


def _lowered(emit: Callable[..., Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = zip(signature.args, values, strict=True)
        return emit(builder, *(_spread(context, builder, *each) for each in given))

    return lower


def _unary(function: Any, emit: Callable[..., Any], result: Any = LANES) -> None:
    type_callable(function)(lambda _: lambda x: result if x == LANES else None)
    lower_builtin(function, _LanesType)(_lowered(emit))


def _binary(function: Any, emit: Callable[..., Any], result: Any = LANES) -> None:
    type_callable(function)(lambda _: lambda x, y: result if LANES in (x, y) else None)
    for pair in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
        lower_builtin(function, *pair)(_lowered(emit))


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, x, y: getattr(builder, name)(x, y, flags=("contract",))


def _comparison(sign: str) -> Callable[..., Any]:
    def emit(builder: Any, x: Any, y: Any) -> Any:
        packed = builder.bitcast(builder.fcmp_ordered(sign, x, y), _PACKED)
        return builder.zext(packed, ir.IntType(64))

    return emit


def _choice(sign: str) -> Callable[..., Any]:
    return lambda builder, x, y: builder.select(builder.fcmp_ordered(sign, x, y), x, y)


def _compiled_only(name: str) -> Any:
    def function(*_: Any) -> Any:
        raise TypeError(f"{name} exists only in compiled code")

    function.__name__ = function.__qualname__ = name
    return function


larger, smaller, root, rounded, largest, splat = map(
    _compiled_only, ("larger", "smaller", "root", "rounded", "largest", "splat")
)

for _name, _instruction in (("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")):
    _binary(getattr(operator, _name), _arithmetic(_instruction))
    _binary(getattr(operator, f"i{_name}"), _arithmetic(_instruction))
_binary(operator.lt, _comparison("<"), types.int64)
_binary(operator.gt, _comparison(">"), types.int64)
_binary(operator.ge, _comparison(">="), types.int64)
_binary(larger, _choice(">"))
_binary(smaller, _choice("<"))
_unary(operator.neg, lambda builder, x: builder.fneg(x))
_unary(abs, lambda builder, x: _llvm(builder, "fabs", x))
_unary(root, lambda builder, x: _llvm(builder, "sqrt", x))
_unary(rounded, lambda builder, x: _llvm(builder, "rint", x))
_unary(largest, lambda b, x: _llvm(b, "vector.reduce.fmax", x, ir.FloatType()), types.float32)
lower_cast(types.Number, _LanesType)(lambda c, b, kind, _, value: _spread(c, b, kind, value))
type_callable(splat)(lambda _: lambda x: LANES)
lower_builtin(splat, types.Number)(_lowered(lambda _, x: x))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind, array = signature.args[0], context.make_array(signature.args[0])
    table = array(context, builder, values[0])
    first = cgutils.get_item_pointer(context, builder, kind, table, values[1:3])
    return builder.bitcast(first, _VECTOR.as_pointer())


@intrinsic
def load(_: Any, table: Any, row: Any, column: Any) -> Any:
    """`table[row, column : column + WIDTH]`, of a 2-D float32 array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return LANES(table, types.intp, types.intp), emit


@intrinsic
def store(_: Any, table: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Write what `load` reads."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[3], _address(context, builder, signature, values), align=4)

    return types.void(table, types.intp, types.intp, LANES), emit


@intrinsic
def as_lanes(_: Any, singles: Any) -> Any:
    """A contiguous (..., WIDTH) float32 array, seen as a (...) array of `Lanes`."""
    kind = types.Array(LANES, singles.ndim - 1, "C", aligned=False)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        given = context.make_array(singles)(context, builder, values[0])
        view = context.populate_array(
            context.make_array(kind)(context, builder),
            data=builder.bitcast(given.data, _VECTOR.as_pointer()),
            shape=cgutils.unpack_tuple(builder, given.shape)[:-1],
            strides=cgutils.unpack_tuple(builder, given.strides)[:-1],
            itemsize=4 * WIDTH,
            meminfo=given.meminfo,
        )
        return impl_ret_borrowed(context, builder, kind, view._getvalue())

    return kind(singles), emit


@intrinsic
def where(_: Any, bits: Any, chosen: Any, other: Any) -> Any:
    """`chosen` in the lanes of `bits`, and `other` in the rest."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = builder.bitcast(builder.trunc(values[0], _PACKED), _FLAGS)
        both = (_spread(context, builder, signature.args[i], values[i]) for i in (1, 2))
        return builder.select(flags, *both)

    return LANES(types.int64, chosen, other), emit


@intrinsic
def lane_of(_: Any, lanes: Any, lane: Any) -> Any:
    """The number in one lane."""
    return types.float32(LANES, types.intp), lambda _, b, __, values: b.extract_element(*values)


@intrinsic
def lane_numbers(_: Any) -> Any:
    """0, 1, 2 and so on."""
    return LANES(), lambda *_: _VECTOR([float(lane) for lane in range(WIDTH)])


@intrinsic
def first_lane(_: Any, bits: Any) -> Any:
    """The lowest lane of a set. `bits &= bits - 1` drops it."""
    return types.int64(types.int64), lambda _, b, __, values: b.cttz(values[0], ir.IntType(1)(0))


@intrinsic
def lane_count(_: Any, bits: Any) -> Any:
    """How many lanes a set has."""
    return types.int64(types.int64), lambda _, builder, __, values: builder.ctpop(values[0])
