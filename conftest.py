"""Settings for speed, and examples that run as a reader pastes them: with `ns` alone."""

import gc
import inspect
import os

import pytest

import netsieve as ns

# pytest's workers inherit this. BLAS's idle threads would spin on the other workers' cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(50_000)  # by default, searching for garbage takes a tenth of the suite's time


def public_names():
    """Return the full names of the public functions, and of the public classes and their bases."""
    members = [getattr(ns, name) for name in ns.__all__]
    for module in list(filter(inspect.ismodule, members)):
        members += [member for _, member in inspect.getmembers(module, inspect.isfunction)]
    members += [base for member in filter(inspect.isclass, members) for base in member.__mro__]
    return {f"{member.__module__}.{member.__name__}" for member in filter(callable, members)}


def pytest_collection_modifyitems(items):
    """Hide the names of its own module from each public example."""
    examples = [item for item in items if isinstance(item, pytest.DoctestItem)]
    public = public_names() if examples else set()
    for item in examples:
        if {item.name, item.name.rpartition(".")[0]} & public:
            item.dtest.globs = {"__name__": "__main__", "ns": ns}
