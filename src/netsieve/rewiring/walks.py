"""Runs of the chain that keeps constraints: plain steps, matched swaps and excursions.

A single swap seldom keeps the number of links in every bin of length. But among many swaps, all
over the graph, it is easy to find two whose changes cancel. A round deals the links into couples
of near neighbours, and matches the couples whose swaps would change the numbers by the same amount
or by its opposite. Making a swap only reverses its own change, so the matching would be the same
from the new graph, and the round is reversible.

To keep triangles, runs may leave the cell at a price, and are undone unless they end inside it.
"""

from typing import Any, NamedTuple

import numpy as np

from ..core.seeding import Stream, below, next_bits, uniform
from ..core.types import Floats
from ..subgraphs.bits import signed, unsigned
from .constraint import Bins
from .moves import (
    Position,
    Settings,
    Stubs,
    attempt,
    checksum,
    is_free,
    outside,
    swap,
    take_steps,
    unmanaged,
)
from .pairset import toggle

_MOST_WAITING = 2**15


class Rounds(NamedTuple):
    """How far apart the links of a couple may lie, and room to work in."""

    spans: Floats  # shares of a pool, of which each round draws one
    reach: int  # the least span, in links
    leads: Any  # whether each stub is the end of its link that a swap would move
    leaders: Any  # those stubs, in order
    waiting: Any  # a hash table of couples without a match: their change, and their two stubs
    matches: Any  # the stubs of two couples; the second is -1 if the first changes nothing

    @classmethod
    def of(cls, links: int, spans: Floats, reach: int) -> Rounds:
        """Make room for so many links."""
        waiting = np.empty((min(1 << links.bit_length(), _MOST_WAITING), 3), np.int64)
        stubs = np.empty(2 * links, np.bool_), np.empty(links + 1, np.uint32)
        return cls(spans, reach, *stubs, waiting, np.empty((links // 2, 4), np.int64))


@unmanaged
def walk(
    stubs: Stubs,
    bins: Bins,
    now: Position,
    how: Settings,
    rounds: Any,
    price: Any,
    steps: int,
    stream: Stream,
) -> int:
    """Take steps, and return how many moved. A round counts as a step for each couple.

    `rounds` is None without bins, and `price` without triangles. Their code is then not compiled.
    """
    if rounds is not None:
        couples = now.mate.size // 4
        if steps >= couples:
            moved = 0
            for _ in range((steps + couples // 2) // couples):
                # Plain steps reach every graph, which matters where the links are few.
                if uniform(stream) > min(0.5, 50 / couples):
                    count = _match(stubs, bins, now, rounds, stream)
                    moved += _swap_matches(stubs, bins, now, how, rounds, count, price, stream)
                else:
                    moved += take_steps(stubs, bins, now, how, price, couples, stream)
            return moved
    return take_steps(stubs, bins, now, how, price, steps, stream)


@unmanaged
def _match(stubs: Stubs, bins: Bins, now: Position, rounds: Rounds, stream: Stream) -> int:
    """Deal the links into couples, write the matches that cancel, and return their number."""
    node, mate, leaders, waiting = stubs.node, now.mate, rounds.leaders, rounds.waiting
    size = count = start = stop = 0
    for s in range(mate.size):
        heads = signed(next_bits(stream)) < 0
        rounds.leads[s] = heads if s < mate[s] else not rounds.leads[mate[s]]
        leaders[size] = s
        size += rounds.leads[s]
    for slot in range(len(waiting)):
        waiting[slot, 0] = 0
    span = rounds.spans[below(stream, rounds.spans.size)]
    while start < size:
        pool = stubs.pool[leaders[start]]
        while stop < size and leaders[stop] < pool[0] + pool[1]:
            stop += 1
        gap = min(1 + below(stream, rounds.reach + int(span * pool[1] / 2)), (stop - start) // 2)
        for k in range(start, start + gap):
            s, t = signed(leaders[unsigned(k)]), signed(leaders[unsigned(k + gap)])
            one, other = signed(mate[s]), signed(mate[t])
            a, b, c, d = node[s], node[one], node[t], node[other]
            if (a == d) | (c == b) | (a == c) | (b == d):
                continue
            new = checksum(stubs, bins, s, other) + checksum(stubs, bins, t, one)
            old = checksum(stubs, bins, s, one) + checksum(stubs, bins, t, other)
            change = signed(new - old)
            slot, match = waiting[abs(change) >> 8 & len(waiting) - 1], rounds.matches[count]
            if change == 0:
                match[0], match[1], match[2], match[3] = s, t, -1, -1
                count += 1
            elif abs(slot[0]) == abs(change):
                match[0], match[1], match[2], match[3] = s, t, slot[1], slot[2]
                count += slot[0] != change
                slot[0] = 0
            else:
                slot[0], slot[1], slot[2] = change, s, t
        start += max(2 * gap, 1)
    return count


@unmanaged
def _swap_matches(
    stubs: Stubs,
    bins: Bins,
    now: Position,
    how: Settings,
    rounds: Rounds,
    count: int,
    price: Any,
    stream: Stream,
) -> int:
    """Attempt each match, from the first or from the last, since one may block another."""
    backward, moved = uniform(stream) < 0.5, 0
    for k in range(count):
        match = rounds.matches[count - 1 - k if backward else k]
        s, t, u, v = match[0], match[1], match[2], match[3]
        if price is not None:
            for place in range(4):
                now.exchanges[place >> 1, place & 1] = match[place]
            moved += (1 + (u >= 0)) * attempt(stubs, bins, now, how, 1 + (u >= 0), price, stream)
        elif is_free(stubs, now, how, s, t) and (u < 0 or is_free(stubs, now, how, u, v)):
            swap(stubs, now, how, s, t)
            if u < 0:
                moved += 1
            elif is_free(stubs, now, how, u, v):
                swap(stubs, now, how, u, v)
                moved += 2
            else:  # both would make the same link
                swap(stubs, now, how, s, t)
    return moved


@unmanaged
def excursion(
    stubs: Stubs,
    bins: Bins,
    now: Position,
    how: Settings,
    rounds: Any,
    price: float,
    steps: int,
    stream: Stream,
) -> int:
    """Take steps at a random multiple of `price`, and undo them unless they end inside the cell."""
    size = now.mate.size
    for s in range(size):
        now.saved[s] = now.mate[s]
    for motif in range(13):
        now.saved[size + motif] = now.triangles[motif]
    moved = walk(stubs, bins, now, how, rounds, price / uniform(stream), steps, stream)
    if outside(stubs, now) == 0:
        return moved
    for s in range(size):
        for mate in (signed(now.mate[s]), now.saved[s]):
            if s < mate:
                i, j = signed(stubs.node[s]), signed(stubs.node[mate])
                toggle(now.table, how.mask, i, j, signed(stubs.plain[s]))
        now.mate[s] = now.saved[s]
    for motif in range(13):
        now.triangles[motif] = now.saved[size + motif]
    return 0
