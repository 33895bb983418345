"""The moves of the chain that keeps types of links and constraints.

A link is a pair of stubs, one at each end. A stub never leaves its node and keeps its state, so
exchanging the mates of two stubs of one state keeps every degree in every type. The moves are:

- one exchange within a pool of stubs that share a group;
- two that reverse a 3-cycle;
- in small graphs, several at random, which join the parts that single ones leave apart.

Each is proposed as often as its reverse, and is refused unless the graph ends simple and with the
same number of links in each class.
"""

from typing import Any, NamedTuple

import numpy as np

from ..core.jit import kernel
from ..core.seeding import Stream, below, next_bits, uniform
from ..subgraphs.bits import signed, unsigned
from ..subgraphs.motifs import ABSENT, FLIP, MOTIF_OF
from .constraint import Bins, bin_of
from .pairset import state_of, toggle

MOST_EXCHANGES = 12
_SPARE = 13  # the counter for what is no triangle
# The motif, from the states of (i, j), (j, k) and (i, k).
_TRIANGLE = np.where(np.arange(4)[:, None] == ABSENT, _SPARE, MOTIF_OF[..., FLIP]).copy()
unmanaged = kernel(_nrt=False)  # without reference counts, passing many arrays is cheap


class Stubs(NamedTuple):
    """What never changes. Stubs are sorted by state, then group, then the order of the nodes."""

    node: Any
    state: Any  # with types, as seen from the stub's node
    plain: Any  # without types
    pool: Any  # (stubs, 4): start and size of the stub's pool, then of all stubs of its state
    starts: Any  # of each node in `by_node`
    by_node: Any
    groups: Any  # of each stub
    cell: Any  # empty if triangles are free


class Position(NamedTuple):
    """The current graph, and room to work in."""

    mate: Any
    table: Any
    triangles: Any  # their change since the start; a spare counter; the changes before a move
    lifted: Any  # the stubs whose link is out of `table`
    log: Any
    exchanges: Any
    saved: Any


class Settings(NamedTuple):
    """How moves are proposed and checked."""

    mask: int
    reciprocal: bool
    binned: bool
    reversals: int  # in 2^16 steps
    compounds: int


@unmanaged
def take_steps(
    stubs: Stubs, bins: Bins, now: Position, how: Settings, price: Any, steps: int, stream: Stream
) -> int:
    """Take steps, and return how many moved.

    A triangle outside the cell costs `price`. With None, the code for triangles is not compiled.
    """
    node, mate, mask, moved = stubs.node, now.mate, how.mask, 0
    for _ in range(steps):
        bits = signed(next_bits(stream) >> unsigned(1))
        s = unsigned((bits >> 17) * 2.0**-46 * node.size)
        if bits & 0xFFFF < how.reversals + how.compounds:
            if bits & 0xFFFF < how.reversals:
                count = _reversal(stubs, now, signed(s), stream)
            else:
                count = _compound(stubs, now, signed(s), stream)
            moved += count > 0 and attempt(stubs, bins, now, how, count, price, stream)
            continue
        t = unsigned(signed(stubs.pool[s, 0]) + below(stream, signed(stubs.pool[s, 1])))
        one, other = mate[s], mate[t]
        a, b, c, d = (
            signed(node[s]),
            signed(node[one]),
            signed(node[t]),
            signed(node[other]),
        )
        if (a == d) | (c == b) | (a == c) | (b == d):
            continue
        if how.binned:
            ab, cd = bin_of(bins, a, b), bin_of(bins, c, d)
            ad, cb = bin_of(bins, a, d), bin_of(bins, c, b)
            alike = stubs.groups[one] == stubs.groups[other]
            if not (((cb == ab) & (ad == cd)) | (alike & (ad == ab) & (cb == cd))):
                continue
        if not is_free(stubs, now, how, signed(s), signed(t)):
            continue
        if price is not None and not _triangles_allow(
            stubs, now, mask, signed(s), signed(t), price, stream
        ):
            continue
        swap(stubs, now, how, signed(s), signed(t))
        moved += 1
    return moved


@kernel(forceinline=True)
def is_free(stubs: Stubs, now: Position, how: Settings, s: int, t: int) -> bool:
    """Whether no link is in the way of exchanging the mates of two stubs, on four nodes."""
    a, b, c, d = _ends(stubs, now, s, t)
    taken = state_of(now.table, how.mask, a, d) | state_of(now.table, how.mask, c, b)
    return not taken & (3 if how.reciprocal else signed(stubs.plain[unsigned(s)]))


@kernel(forceinline=True)
def swap(stubs: Stubs, now: Position, how: Settings, s: int, t: int) -> None:
    """Exchange the mates of two stubs of one state."""
    a, b, c, d = _ends(stubs, now, s, t)
    mate, state = now.mate, signed(stubs.plain[unsigned(s)])
    one, other = mate[unsigned(s)], mate[unsigned(t)]
    mate[unsigned(s)], mate[unsigned(t)], mate[one], mate[other] = other, one, t, s
    toggle(now.table, how.mask, a, b, state)
    toggle(now.table, how.mask, c, d, state)
    toggle(now.table, how.mask, a, d, state)
    toggle(now.table, how.mask, c, b, state)


@kernel(forceinline=True)
def _ends(stubs: Stubs, now: Position, s: int, t: int) -> tuple[int, int, int, int]:
    node, one, other = stubs.node, now.mate[unsigned(s)], now.mate[unsigned(t)]
    return (
        signed(node[unsigned(s)]),
        signed(node[one]),
        signed(node[unsigned(t)]),
        signed(node[other]),
    )


@kernel(forceinline=True)
def outside(stubs: Stubs, now: Position) -> int:
    """Return how many triangles lie outside the cell."""
    total = 0
    for motif in range(stubs.cell.shape[1]):
        change = now.triangles[motif]
        total += max(stubs.cell[0, motif] - change, change - stubs.cell[1, motif], 0)
    return total


@kernel(forceinline=True)
def _reversal(stubs: Stubs, now: Position, s: int, stream: Stream) -> int:
    """Write the exchanges that reverse a 3-cycle through `s`; return 0 if none is found."""
    a, b = stubs.node[s], stubs.node[now.mate[s]]
    t = stubs.by_node[stubs.starts[b] + below(stream, stubs.starts[b + 1] - stubs.starts[b])]
    if stubs.state[t] != stubs.state[s] or stubs.state[now.mate[s]] == stubs.state[s]:
        return 0
    c = stubs.node[now.mate[t]]
    for k in range(stubs.starts[c], stubs.starts[c + 1]):
        u = stubs.by_node[k]
        if stubs.state[u] == stubs.state[s] and stubs.node[now.mate[u]] == a:
            now.exchanges[0, 0], now.exchanges[0, 1] = s, t
            now.exchanges[1, 0], now.exchanges[1, 1] = t, u
            return 2
    return 0


@kernel(forceinline=True)
def _compound(stubs: Stubs, now: Position, s: int, stream: Stream) -> int:
    """Write random exchanges, and return their number."""
    for k in range(MOST_EXCHANGES):
        now.exchanges[k, 0] = s
        now.exchanges[k, 1] = stubs.pool[s, 2] + below(stream, stubs.pool[s, 3])
        if k and uniform(stream) < 0.5:
            return k + 1
        s = below(stream, now.mate.size) if uniform(stream) < 0.5 else s
    return MOST_EXCHANGES


@unmanaged
def attempt(
    stubs: Stubs, bins: Bins, now: Position, how: Settings, count: int, price: Any, stream: Stream
) -> bool:
    """Make `count` exchanges at once, and undo them unless all is kept."""
    mate, log, before, size, change = now.mate, now.log, 0, 0, unsigned(0)
    if price is not None:
        before = _remember(stubs, now)
    for k in range(2 * count):
        s = now.exchanges[k >> 1, k & 1]
        if not now.lifted[s]:
            log[size, 0] = log[size + 1, 1] = s
            log[size, 1] = log[size + 1, 0] = mate[s]
            size += 2
            change -= _toggle(stubs, bins, now, how, s)
            if price is not None:
                _tally(stubs, now, how.mask, s, signed(mate[s]), -1, -1, -1)
    for k in range(count):
        s, t = now.exchanges[k, 0], now.exchanges[k, 1]
        one, other = mate[s], mate[t]
        if one != t:
            mate[s], mate[t], mate[one], mate[other] = other, one, t, s
    simple = True
    for k in range(size):
        s = log[k, 0]
        if simple and now.lifted[s]:
            i, j = signed(stubs.node[s]), signed(stubs.node[mate[s]])
            blocking = 3 if how.reciprocal else signed(stubs.plain[s])
            simple = i != j and not state_of(now.table, how.mask, i, j) & blocking
            if simple:
                change += _toggle(stubs, bins, now, how, s)
                if price is not None:
                    _tally(stubs, now, how.mask, s, signed(mate[s]), 1, -1, -1)
    allowed = simple and not change
    if price is not None:
        allowed = _settle(stubs, now, allowed, before, price, stream)
    if allowed:
        return _differs(stubs, now, size)
    for k in range(size):
        if not now.lifted[log[k, 0]]:
            _toggle(stubs, bins, now, how, log[k, 0])
    for k in range(size):
        mate[log[k, 0]] = log[k, 1]
    for k in range(0, size, 2):
        _toggle(stubs, bins, now, how, log[k, 0])
    return False


@kernel(forceinline=True)
def _differs(stubs: Stubs, now: Position, size: int) -> bool:
    """Whether some logged stub has a link that no logged stub had."""
    node, log = stubs.node, now.log
    for k in range(size):
        s, known = log[k, 0], False
        for old in range(size):
            same_end = node[log[old, 0]] == node[s] and stubs.state[log[old, 0]] == stubs.state[s]
            known |= same_end and node[log[old, 1]] == node[now.mate[s]]
        if not known:
            return True
    return False


@unmanaged
def _toggle(stubs: Stubs, bins: Bins, now: Position, how: Settings, s: int) -> np.uint64:
    """Lift the link of `s`, or put it down, and return a checksum of its class."""
    t = now.mate[s]
    i, j = signed(stubs.node[s]), signed(stubs.node[t])
    toggle(now.table, how.mask, i, j, signed(stubs.plain[s]))
    now.lifted[s] = now.lifted[t] = not now.lifted[s]
    return checksum(stubs, bins, s, signed(t))


@kernel(forceinline=True)
def checksum(stubs: Stubs, bins: Bins, s: int, t: int) -> np.uint64:
    """Return a word for the class of a link between two stubs.

    It is unsigned so that sums wrap around. The compiler assumes that signed ones never overflow.
    """
    one = signed(stubs.groups[s]) * 256 + stubs.state[s]
    other = signed(stubs.groups[t]) * 256 + stubs.state[t]
    length = bin_of(bins, signed(stubs.node[s]), signed(stubs.node[t]))
    return _mix(_mix(_mix(unsigned(one)) + _mix(unsigned(other))) + unsigned(length))


@unmanaged
def _triangles_allow(
    stubs: Stubs, now: Position, mask: int, s: int, t: int, price: float, stream: Stream
) -> bool:
    """Decide on a swap by its triangles, and record them if it is to be made."""
    one, other, nobody = signed(now.mate[s]), signed(now.mate[t]), -1
    a, b = signed(stubs.node[s]), signed(stubs.node[one])
    c, d = signed(stubs.node[t]), signed(stubs.node[other])
    before = _remember(stubs, now)
    _tally(stubs, now, mask, s, one, -1, nobody, nobody)
    _tally(stubs, now, mask, t, other, -1, nobody, nobody)
    _tally(stubs, now, mask, s, other, 1, b, c)
    _tally(stubs, now, mask, t, one, 1, a, d)
    return _settle(stubs, now, s != t, before, price, stream)


@kernel(forceinline=True)
def _remember(stubs: Stubs, now: Position) -> int:
    """Keep the triangles' counts for `_settle`, and return how far they lie outside the cell."""
    for motif in range(13):
        now.triangles[_SPARE + 1 + motif] = now.triangles[motif]
    return outside(stubs, now)


@kernel(forceinline=True)
def _settle(
    stubs: Stubs, now: Position, allowed: bool, before: int, price: float, stream: Stream
) -> bool:
    """Accept an allowed move by the Metropolis rule, or else restore the triangles' counts."""
    rise = outside(stubs, now) - before
    if allowed and (rise <= 0 or uniform(stream) < np.exp(-price * rise)):
        return True
    for motif in range(13):
        now.triangles[motif] = now.triangles[_SPARE + 1 + motif]
    return False


@unmanaged
def _tally(
    stubs: Stubs, now: Position, mask: int, s: int, t: int, sign: int, skip: int, also: int
) -> None:
    """Count the triangles that a link between two stubs closes, except with two nodes."""
    starts, a, b = stubs.starts, signed(stubs.node[s]), signed(stubs.node[t])
    near = s if starts[a + 1] - starts[a] <= starts[b + 1] - starts[b] else t
    i, state = signed(stubs.node[near]), stubs.plain[near]
    j = a + b - i
    for place in range(starts[i], starts[i + 1]):
        u = stubs.by_node[unsigned(place)]
        k = signed(stubs.node[now.mate[u]])
        counted = (k != j) & (k != skip) & (k != also) & (not now.lifted[u])
        third = state_of(now.table, mask, j, k if k != j else i) * counted
        now.triangles[_TRIANGLE[state, unsigned(third), stubs.plain[u]]] += sign


@kernel(forceinline=True)
def _mix(word: np.uint64) -> np.uint64:
    """Scramble a word, so that sums of such words are equal only if their terms are."""
    bits = (word + unsigned(1)) * unsigned(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> unsigned(31)) * unsigned(0xBF58476D1CE4E5B9)
    return bits ^ bits >> unsigned(29)
