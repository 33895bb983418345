"""The one way in which kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from numba import config
from numba.extending import intrinsic

from .compiler import Kernel


@cache
def _package_stamp() -> str:
    """Return a hash of the package's source."""
    root, digest = Path(__file__).parents[1], sha256()
    for path in sorted(root.rglob("*.py")):
        with suppress(OSError):  # such as an editor's lock file
            digest.update(path.relative_to(root).as_posix().encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile a serial function that releases the GIL, and cache it on disk.

    Use as ``@kernel`` or, with Numba's options, as ``@kernel(fastmath=True)``.
    Division by zero gives inf or NaN, as in NumPy.
    """
    if function is None:
        return partial(kernel, **options)
    if config.DISABLE_JIT:  # for a debugger or for coverage
        return np.errstate(all="ignore")(function)
    compiled = Kernel(function, {}, {"nogil": True, "error_model": "numpy"} | options)
    with suppress(RuntimeError):  # no folder is writable: compile in each process
        compiled.enable_caching()
        # Numba stamps a kernel with its own file only, though its callees and constants are
        # compiled into it. It has no public way to add to the stamp.
        index = compiled._cache._cache_file
        index._source_stamp = index._source_stamp, _package_stamp()
    return compiled


def instruction(meaning: Callable[..., Any]) -> Callable[[Any], Any]:
    """Return a decorator for Numba intrinsics. Without compilation, `meaning` runs instead."""
    return (lambda _: meaning) if config.DISABLE_JIT else intrinsic


# For kernels that allocate nothing. Without reference counts, calls between them are cheap.
# Sums may be reordered, but inf and NaN keep their meaning.
lean = kernel(_nrt=False, fastmath={"contract", "reassoc", "nsz", "arcp"})
# The same, compiled into its callers. A call would copy each array of a named tuple.
inlined = partial(lean, forceinline=True)
