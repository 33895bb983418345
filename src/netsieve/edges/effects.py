"""What a correlation and its z-score imply together. Their ratio gives the standard error."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.errors import InputError, option
from ..core.pieces import chunks

CORRELATIONS = ("correlation", "partial_correlation")
# The size of an edge is the first of these that its fit has.
EFFECTS = ("difference", "slope", "mean", "coefficient", "partial_correlation", "correlation")


def _information(r: NDArray[Any]) -> NDArray[Any]:
    """Return the z-score of a correlation, over the root of its number of rows."""
    return np.sqrt(-np.log1p(-np.minimum(r * r, 1 - np.finfo(r.dtype).eps)))


def correlation_interval(r: NDArray[Any], z: NDArray[Any], n: float) -> dict[str, NDArray[Any]]:
    """Return Fisher's 95% interval of correlations, from as many rows as their z-scores imply.

    A score of 0, which ties and rounding give, implies nothing: the typical `n` rows stand in.
    """
    r = r.astype(np.float64).clip(-1 + 1e-15, 1 - 1e-15)
    reach = _information(r) + 1.96 / np.sqrt(max(n - 3, 1))
    np.divide(1.96 * _information(r), np.abs(z), out=reach, where=z != 0)
    return {"lower": np.tanh(np.arctanh(r) - reach), "upper": np.tanh(np.arctanh(r) + reach)}


def check_min_effect(value: Any) -> float:
    """Return `min_effect` if it is a size that a correlation can pass."""
    if (
        isinstance(value, bool)
        or not isinstance(value, int | float | np.number)
        or not 0 <= value < 1
    ):
        raise InputError(
            option("min_effect"),
            f" is {value!r}, but must be the size of a correlation, from 0 up to under 1.",
        )
    return float(value)


def beyond(r: NDArray[Any], z: NDArray[Any], least: float) -> NDArray[Any]:
    """Return the z-scores against the null that a correlation lies between -`least` and `least`.

    They are those of the part of Fisher's z that lies outside. Anywhere in the null, neither tail
    is heavier than a standard normal one.
    """
    if not least:
        return z
    shrunk = np.empty_like(z)
    for out, size, scores in chunks(shrunk, r, z):
        size = np.abs(size)
        excess = np.maximum(size - least, 0) / (1 - size * least)
        out[:] = scores * _information(excess) / _information(np.maximum(size, least))
    return shrunk
