"""Words in kernels: casts, and the processor's instructions for sets of bits."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from ..core.jit import instruction, kernel

# An unsigned index needs no check for negative values. Mixed with a signed number it gives a float.
signed: Any = np.int64
unsigned: Any = np.uint64


@kernel(forceinline=True)
def scatter(key: int) -> int:
    """Return the Fibonacci hash of a key, whose high bits are the best mixed.

    The product is unsigned because the compiler assumes that signed ones never overflow.
    """
    return signed(unsigned(key) * unsigned(0x9E3779B97F4A7C15))


@instruction(lambda word: (int(word) % 2**64).bit_count())
def bit_count(context: Any, word: Any) -> Any:
    """Return the number of set bits."""
    return types.int64(types.int64), lambda _, builder, __, words: builder.ctpop(words[0])


@instruction(lambda word: (int(word) & -int(word) or 2**64).bit_length() - 1)
def lowest_bit(context: Any, word: Any) -> Any:
    """Return the position of the lowest set bit; 64 if there is none."""
    defined = ir.IntType(1)(0)
    return types.int64(types.int64), lambda _, builder, __, words: builder.cttz(words[0], defined)
