"""Machine instructions that Numba has no name for. Only kernels can call them."""

from collections.abc import Callable
from typing import Any

from tallytree.kernels.jit import intrinsic


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    from tallytree.kernels.numba_internals import cgutils, ir, types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = cgutils.int32_t
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        builder.call(function, [address, word(0), word(3), word(1)])  # to read, into every cache, data
        return context.get_dummy_value()

    return types.void(array, types.intp), generate


def _compare_and_swap(typing: Any, array: Any, index: Any, expected: Any, new: Any) -> Any:
    from tallytree.kernels.numba_internals import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.extract_value(builder.cmpxchg(address, *arguments[2:], "monotonic"), 0)

    return array.dtype(array, types.intp, array.dtype, array.dtype), generate


def _trailing_zeros(typing: Any, word: Any) -> Any:
    from tallytree.kernels.numba_internals import cgutils

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return word(word), generate


# `trailing_zeros(word)` counts the zero bits below the lowest one.
trailing_zeros: Callable[[Any], Any] = intrinsic(
    _trailing_zeros, lambda word: (int(word) & -int(word)).bit_length() - 1
)
# `prefetch(array, index)` starts to load an item that is needed soon.
prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch, lambda array, index: None)
# `compare_and_swap(array, index, expected, new)` stores `new` if the item is `expected`, in one
# indivisible step, and returns what the item was.
compare_and_swap: Callable[[Any, Any, Any, Any], Any] = intrinsic(_compare_and_swap)
