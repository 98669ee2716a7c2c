"""Instructions of the processor that kernels can use, and that Numba has no name for."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

# A loop over values that lie far apart in memory asks for each so many steps before it needs it.
AHEAD = 12


def instruction(typing: Callable[..., Any]) -> Callable[..., Any]:
    """`typing` gets the arguments' types, and returns the signature and what emits the code."""
    return cast(Callable[..., Any], intrinsic(typing))


@instruction
def prefetch(_: Any, values: Any, position: Any) -> Any:
    """Starts to load `values[position]` into the cache. A position outside it is harmless."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(values)(context, builder, arguments[0])
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        offset = builder.mul(arguments[1], builder.extract_value(array.strides, 0))
        address = builder.gep(builder.bitcast(array.data, pointer), [offset])
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        for_reading, to_keep, as_data = number(0), number(3), number(1)
        builder.call(function, [address, for_reading, to_keep, as_data])

    return types.void(values, types.int64), emit


@instruction
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set, or 64."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.uint64), emit
