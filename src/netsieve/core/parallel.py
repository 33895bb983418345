"""Parallel runs of independent tasks, on threads or on the joblib backend that the user chose."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context, copy_context
from functools import partial
from numbers import Integral
from typing import Any

from joblib import Parallel, delayed, wrap_non_picklable_objects
from joblib.parallel import get_active_backend

from .checks import argument
from .errors import InputError
from .progress import report


class _Sealed:
    """A value that Dask neither unpacks nor scatters.

    Scattered data is lost with the worker that holds it. joblib scatters only what it can refer
    to weakly, which ``__slots__`` rules out.
    """

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value


def _unseal(sealed: _Sealed) -> Any:
    return sealed.value


def _call(function: Callable[[Any], Any], task: _Sealed) -> Any:
    return function(task.value)


def _in_context(context: Context, function: Callable[[Any], Any], task: Any) -> Any:
    return context.copy().run(function, task)


def _shared(function: Callable[[Any], Any], backend: Any) -> Any:
    """Return `function` in the form in which the backend's workers get it."""
    if client := getattr(backend, "client", None):
        # Each worker fetches the result once, and the scheduler can make it again.
        return client.submit(_unseal, _Sealed(function), pure=False)
    if getattr(backend, "uses_threads", False):  # so that tasks can report their own progress
        return partial(_in_context, copy_context(), function)
    return wrap_non_picklable_objects(function, keep_wrapper=False)  # closures, for multiprocessing


def _side_by_side[Task, Result](
    function: Callable[[Task], Result], first: Task, second: Task
) -> list[Result]:
    """Run two tasks at once. joblib polls every 10 ms, which is half of a small fit."""
    pool = ThreadPoolExecutor(1)
    other = pool.submit(function, second)
    pool.shutdown(wait=False)
    return [function(first), other.result()]


def run_tasks[Task, Result](
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    n_jobs: int | None = None,
    label: str | None = None,
    local: bool = False,
) -> Iterator[Result]:
    """Yield ``function(task)`` for each task, in order.

    Parameters
    ----------
    function : callable
        Holds what the tasks share, and is sent to each Dask worker once. It must leave that and
        its task unchanged, and should spend its time in kernels, which release the GIL.
    tasks : sequence
        Its split must not depend on `n_jobs`.
    n_jobs : int, optional
        Number of workers: by default that of joblib's `parallel_config`, or else all cores.
        Starting threads costs about 10 ms, so callers pass 1 for short work.
    label : str, optional
        Name of the work in progress reports. Without it, none are sent.
    local : bool, default False
        Whether to use threads whatever the backend, for tasks that are too short to send away.
        These may also write into what they share.
    """
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(
            argument("n_jobs"),
            f" is {n_jobs!r}, but must be a number of threads, or -1 for all cores.",
        )
    if n_jobs is None:  # with a preference for threads, joblib would hide the configured number
        n_jobs = get_active_backend()[1] or -1
    results: Iterable[Result]
    if n_jobs == 1 or len(tasks) < 2:
        results = map(function, tasks)
    else:
        needs = {"prefer": "threads", "require": "sharedmem" if local else None}
        backend = get_active_backend(**needs)[0]
        shared = _shared(function, backend)
        if len(tasks) == 2 and getattr(backend, "uses_threads", False):
            results = _side_by_side(shared, *tasks)
        else:
            form = "generator" if backend.supports_return_generator else "list"
            # Memory maps are read-only, for which kernels would compile again, or not at all.
            pool = Parallel(n_jobs=n_jobs, return_as=form, max_nbytes=None, **needs)
            results = pool(delayed(_call)(shared, _Sealed(task)) for task in tasks)
    for done, result in enumerate(results, start=1):
        if label is not None:
            report(label, done, len(tasks))
        yield result
