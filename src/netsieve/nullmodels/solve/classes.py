"""Classes of nodes with equal constraints. Such nodes have equal parameters."""

from typing import Any

import numpy as np

from ...core.jit import kernel
from ...core.types import Floats, Index
from ...subgraphs.bits import scatter


def merge_nodes(sequences: Floats) -> tuple[Index, Index]:
    """Return the class of each column, and the first column of each class."""
    n = sequences.shape[1]
    classes, first = np.empty(n, np.intp), np.empty(n, np.intp)
    slots = np.zeros(1 << (2 * n).bit_length(), np.int32)
    count = _merge(np.ascontiguousarray(sequences).view(np.int64), slots, classes, first)
    return classes, first[:count].copy()


@kernel
def _merge(bits: Any, slots: Any, classes: Any, first: Any) -> int:
    count, mask = 0, slots.size - 1
    for i in range(classes.size):
        key = 0
        for row in range(bits.shape[0]):
            key = scatter(key ^ bits[row, i] ^ (bits[row, i] >> 32))
            key ^= key >> 29
        slot = (key >> 20) & mask
        while slots[slot]:
            same = True
            for row in range(bits.shape[0]):
                same &= bits[row, i] == bits[row, first[slots[slot] - 1]]
            if same:
                break
            slot = (slot + 1) & mask
        if slots[slot] == 0:
            first[count] = i
            count += 1
            slots[slot] = count
        classes[i] = slots[slot] - 1
    return count
