"""Vectors of floats as a numba type, for loops that must keep their state in registers.

numba's own vectoriser handles one flat loop at a time, at half the width that AVX-512 has. Here the loop says what a
vector is, and LLVM maps it to the machine. Four vectors take half of its registers.
An `index` counts elements from the start of a C-contiguous array, and is never checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, codegen, config, types
from numba.extending import models, overload, register_model

HAS_AVX512 = "+avx512f" in (getattr(config, "CPU_FEATURES", None) or codegen.get_host_cpu_features())
WIDTH = 64 if HAS_AVX512 else 16
PARTIAL_SUMS = 64  # that a dot product is split into, on every processor alike, so that all round alike

# An intrinsic is called without its first parameter, which its declared type does not tell.
intrinsic: Callable[[Any], Any] = numba.extending.intrinsic
compiled = numba.njit(cache=True, nogil=True, fastmath={"contract"}, error_model="numpy")
inlined = numba.njit(forceinline=True, error_model="numpy")

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INDEX = ir.IntType(32)


class _Vector(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


vector = _Vector()


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def address(context: Any, builder: Any, array_type: Any, array: Any, index: Any, pointee: Any = _FLOATS) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), pointee.as_pointer())


def broadcast(builder: Any, scalar: Any, width: int = WIDTH) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, width), None)
    first = builder.insert_element(empty, scalar, _INDEX(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INDEX, width), None))


def _call(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments, **options)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(address(context, builder, array, *arguments), align=4)

    return vector(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], address(context, builder, array, *arguments[:2]), align=4)

    return types.none(array, types.intp, vector), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for a vector's cache lines early. An index past the end is harmless."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        first = address(context, builder, array, arguments[0], arguments[1], ir.IntType(8))
        for offset in range(0, 4 * WIDTH, 64):
            line = builder.gep(first, [_INDEX(offset)])
            _call(builder, "llvm.prefetch.p0", ir.VoidType(), line, _INDEX(0), _INDEX(2), _INDEX(1))

    return types.none(array, types.intp), emit


@intrinsic
def splat(_: Any, scalar: Any) -> Any:
    return vector(types.float32), lambda context, builder, signature, arguments: broadcast(builder, arguments[0])


@intrinsic
def total(_: Any, array: Any, index: Any) -> Any:
    """Add up `PARTIAL_SUMS` elements."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = address(
            context, builder, array, arguments[0], arguments[1], ir.VectorType(ir.FloatType(), PARTIAL_SUMS)
        )
        name, zero = f"llvm.vector.reduce.fadd.v{PARTIAL_SUMS}f32", ir.FloatType()(-0.0)
        return _call(builder, name, ir.FloatType(), zero, builder.load(values, align=4), fastmath=("reassoc",))

    return types.float32(array, types.intp), emit


@intrinsic
def sqrt(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, f"llvm.sqrt.v{WIDTH}f32", _FLOATS, arguments[0])

    return vector(vector), emit


@intrinsic
def flush(_: Any, value: Any) -> Any:
    """Zero whatever is about to become denormal; arithmetic on denormals is a hundred times slower."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        size = _call(builder, f"llvm.fabs.v{WIDTH}f32", _FLOATS, arguments[0])
        tiny = builder.fcmp_ordered("<", size, broadcast(builder, ir.FloatType()(2.0**-100)))
        return builder.select(tiny, ir.Constant(_FLOATS, None), arguments[0])

    return vector(vector), emit


def _define(operation: Callable[[Any, Any], Any], in_place: Callable[[Any, Any], Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=("contract",))

        return vector(vector, vector), emit

    def choose(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation if left == right == vector else None

    overload(operation)(choose)
    overload(in_place)(choose)


_define(operator.add, operator.iadd, "fadd")
_define(operator.sub, operator.isub, "fsub")
_define(operator.mul, operator.imul, "fmul")
_define(operator.truediv, operator.itruediv, "fdiv")
