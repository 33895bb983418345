"""The one driver of Markov chains: two run side by side, and their l-values are averaged."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ..core.cancel import Scope
from ..core.parallel import run_tasks
from ..core.progress import report
from ..core.types import Floats

TOLERANCE = 0.08  # the chains agree when their l-values differ by less than this on average


class Chain(Protocol):
    """A chain that changes in place."""

    def step(self, keep: bool) -> None:
        """Run one round, short enough for Ctrl-C to wait. With `keep`, it counts in `lvalues`."""

    def lvalues(self) -> NDArray[Any]:
        """Return a new array of each pair's mean probability of no edge over the kept rounds."""


class Chains[C: Chain]:
    """Two chains with their own random streams, so that results do not depend on `n_jobs`.

    `label` and the `planned` number of rounds are for progress reports.
    """

    def __init__(self, chains: Sequence[C], label: str, planned: int, n_jobs: int | None) -> None:
        self.chains, self.label, self.planned, self.n_jobs = chains, label, planned, n_jobs
        self.done = 0

    def advance(self, rounds: int, keep: bool = False) -> None:
        """Run both chains for some rounds."""
        self.planned = max(self.planned, self.done + rounds)

        def run(chain: C) -> None:
            for _ in range(rounds):
                scope.check()
                chain.step(keep)
                if chain is self.chains[0]:
                    self.done += 1
                    report(self.label, self.done, self.planned)

        with Scope() as scope:
            list(run_tasks(run, self.chains, self.n_jobs, local=True))

    def average(
        self, rounds: int, doublings: int = 0, close: float = TOLERANCE
    ) -> tuple[Floats, float]:
        """Keep `rounds`, and return the mean l-values and the chains' `disagreement`.

        While that is above `close`, their length is doubled, at most `doublings` times.
        """
        for more in [rounds, *(rounds * 2**k for k in range(doublings))]:
            self.advance(more, keep=True)
            first, second = (chain.lvalues() for chain in self.chains)
            if (gap := disagreement(first, second)) <= close:
                break
        first += second
        first /= 2
        return first.clip(0, 1, out=first).astype(np.float64, copy=False), gap


def disagreement(first: NDArray[Any], second: NDArray[Any]) -> float:
    """Return the mean gap between two chains' l-values, where either takes a pair for an edge."""
    likely = np.minimum(first, second) < 0.5
    return float(np.abs(first[likely] - second[likely]).sum() / (likely.sum() + 3))


def disagreement_notes(gap: float) -> list[str]:
    """Return the note that a fit needs if its chains disagree."""
    text = (
        f"The chains still disagree (l-values differ by {gap:.3f}), so another seed may change "
        "the less certain edges."
    )
    return [text] * (gap > TOLERANCE)
