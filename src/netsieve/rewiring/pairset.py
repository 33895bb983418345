"""The state of every pair of nodes, in one array of words that kernels read and write.

Small graphs get two bits per pair. Large ones get a hash table with linear probing, whose
entries are 4 * pair number + state. `mask` is 0 for the first form, else the table's size less 1.
"""

from typing import Any

import numpy as np

from ..core.jit import kernel
from ..core.types import Ints
from ..subgraphs.bits import scatter
from ..subgraphs.census import flip
from ..subgraphs.links import Links, Nodes, States
from ..subgraphs.prefetch import prefetch

_MAX_PACKED_WORDS = 2**21


def pair_table(links: Links) -> tuple[Ints, int]:
    """Return the table and the mask for a list of links."""
    packed = links.n_nodes**2 // 64 + 1
    hashed = 1 << (4 * links.tails.size + 8).bit_length()
    mask = 0 if packed <= max(hashed, _MAX_PACKED_WORDS) else hashed - 1
    table = np.zeros(mask + 1 if mask else packed, np.int64)
    _fill(table, mask, *links[:3])
    return table, mask


@kernel
def _fill(table: Any, mask: int, tails: Nodes, heads: Nodes, states: States) -> None:
    for e in range(tails.size):
        toggle(table, mask, np.int64(tails[e]), np.int64(heads[e]), np.int64(states[e]))


@kernel
def _number(i: int, j: int) -> int:
    high = max(i, j)
    return ((high * (high - 1)) >> 1) + min(i, j)


@kernel
def _home(pair: int, mask: int) -> int:
    return (scatter(pair) >> 32) & mask


@kernel(forceinline=True)
def _find(table: Any, mask: int, pair: int) -> int:
    slot = _home(pair, mask)
    while table[slot] != 0 and table[slot] >> 2 != pair:
        slot = (slot + 1) & mask
    return slot


@kernel(forceinline=True)
def expect(table: Any, mask: int, i: int, j: int) -> None:
    """Start loading the pair (i, j) into the cache."""
    pair = _number(i, j)
    prefetch(table, _home(pair, mask) if mask else pair >> 5)


@kernel(forceinline=True)
def state_of(table: Any, mask: int, i: int, j: int) -> int:
    """Return the state of the ordered pair (i, j) of distinct nodes."""
    pair = _number(i, j)
    if mask:
        state = table[_find(table, mask, pair)] & 3
    else:
        state = (table[np.uint64(pair >> 5)] >> (2 * (pair & 31))) & 3
    return state if i < j else flip(state)


@kernel(forceinline=True)
def toggle(table: Any, mask: int, i: int, j: int, links: int) -> None:
    """Add those of the `links` of (i, j) that are absent, and remove those that are present."""
    pair = _number(i, j)
    change = links if i < j else flip(links)
    if mask == 0:
        table[np.uint64(pair >> 5)] ^= change << (2 * (pair & 31))
        return
    hole = _find(table, mask, pair)
    entry = (table[hole] | (pair << 2)) ^ change
    if entry & 3 == 0:  # move later entries back, so that no search ends at the hole
        entry, slot = 0, (hole + 1) & mask
        while table[slot] != 0:
            if (slot - _home(table[slot] >> 2, mask)) & mask >= (slot - hole) & mask:
                table[hole], hole = table[slot], slot
            slot = (slot + 1) & mask
    table[hole] = entry
