"""How kernels are declared, and the few machine instructions that numba does not offer."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

Words = NDArray[np.uint64]  # bits, packed 64 to a word, lowest first
Record = Any  # one element of a structured array, with its fields as attributes

OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def step[Function: Callable[..., Any]](function: Function) -> Function:
    """Part of a GA. It allocates nothing, and so is spared numba's reference counting."""
    return cast(Function, register_jitable(_nrt=False, **OPTIONS)(function))


def inner_step[Function: Callable[..., Any]](function: Function) -> Function:
    """A step inside a hot loop, where passing the arrays would cost more than the work."""
    return cast(Function, register_jitable(_nrt=False, forceinline=True, **OPTIONS)(function))


def allocator[Function: Callable[..., Any]](function: Function) -> Function:
    """Part of a GA that makes arrays."""
    return cast(Function, register_jitable(**OPTIONS)(function))


def _instruction(signature: Any, emit: Callable[..., Any]) -> Callable[..., int]:
    def typed(typing_context: Any, operand: Any) -> Any:
        return signature, lambda context, builder, _, operands: emit(builder, *operands)

    return cast(Callable[..., int], intrinsic(typed))


def _emit_read_flag(builder: Any, address: Any) -> Any:
    # Atomic, or the compiler would read it once before the loop.
    pointer = builder.inttoptr(address, ir.IntType(8).as_pointer())
    return builder.load_atomic(pointer, "monotonic", 1)


count_ones = _instruction(types.int64(types.uint64), lambda builder, word: builder.ctpop(word))
lowest_one = _instruction(
    types.int64(types.uint64), lambda builder, word: builder.cttz(word, ir.IntType(1)(0))
)
read_flag = _instruction(types.uint8(types.int64), _emit_read_flag)


def _type_call(typing_context: Any, function: Any, argument: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        prototype = ir.FunctionType(ir.DoubleType(), [ir.IntType(64)])
        return builder.call(builder.inttoptr(operands[0], prototype.as_pointer()), operands[1:])

    return types.float64(types.int64, types.uint64), emit


# Calls `double function(void *argument)`, given both as addresses.
call_address: Callable[[int, int], float] = intrinsic(_type_call)
