"""Long work on threads, in forks and on Dask; Ctrl-C; read-only installs; memory caps."""

import signal
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from threading import get_ident

import pytest
from joblib import parallel_config

from netsieve.core.parallel import run_tasks

posix = pytest.mark.skipif(sys.platform != "linux", reason="uses fork, signals or RLIMIT_AS")

WORK = """
import netsieve as ns

def work(n_jobs=None):
    graph = ns.datasets.drosophila()
    scores = ns.NoisySBM([1], 0.1, ns.Normal(3, 1), reciprocity=0.5).sample(40, rng=0).scores
    fit = ns.infer_graph(scores, directed=True, rng=0, n_jobs=n_jobs)
    tables = [
        fit.edges(),
        ns.motif_test(fit, samples=99, rng=0, n_jobs=n_jobs),
        ns.motif_test(graph, samples=99, rng=0, n_jobs=n_jobs),
        ns.RBCM.fit(graph).motif_zscores("sampling", samples=200, rng=0, n_jobs=n_jobs),
    ]
    return [table.to_csv() for table in tables]
"""


def python(code, **options):
    """Run code in a new process, and return what it prints."""
    command = [sys.executable, "-c", WORK + textwrap.dedent(code)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=240, **options)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout.split()


def test_calls_from_several_threads_agree():
    names = {}
    exec(WORK, names)
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(names["work"], [1, 2, 2]))
    assert results[0] == results[1] == results[2]


@posix
def test_calls_after_a_fork_agree():
    code = """
        import multiprocessing
        first = work(2)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply(work, [2]) == first)
    """
    assert python(code) == ["True"]


def test_dask_gives_the_local_result_even_if_a_worker_dies(tmp_path):
    pytest.importorskip("distributed")
    code = f"""
        import os, pathlib
        from distributed import Client, LocalCluster
        from joblib import parallel_config

        flag, parent = pathlib.Path({str(tmp_path / "died")!r}), os.getpid()

        def fatal(graph):
            if os.getpid() != parent and graph.n_edges % 50 == 0 and not flag.exists():
                flag.touch()
                os._exit(1)
            return graph.n_edges

        null = ns.RBCM.fit(ns.datasets.drosophila())
        local = work(), null.summarize(fatal, rng=0).to_csv()
        options = dict(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
        with LocalCluster(**options) as cluster, Client(cluster), parallel_config("dask"):
            print((work(), null.summarize(fatal, rng=0).to_csv()) == local, flag.exists())
    """
    assert python(code) == ["True", "True"]


@posix
@pytest.mark.parametrize(
    "call",
    [
        "ns.motif_test(graph, samples=size)",
        "ns.RBCM.fit(graph).motif_zscores('sampling', samples=size)",
    ],
)
def test_ctrl_c_ends_work_that_would_take_hours(call):
    code = f"""
import netsieve as ns
graph = ns.datasets.drosophila()
for size in (9, 2_000_000):
    print(flush=True)
    {call}
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    listen = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with subprocess.Popen([sys.executable, "-c", listen + code], **pipes) as process:
        process.stdout.readline(), process.stdout.readline()
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        try:
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()


def test_kernels_compile_where_no_cache_can_be_written():
    code = """
        from numba.core import caching

        def refuse(self):
            raise PermissionError

        caching._CacheLocator.ensure_cache_path = refuse
        print(ns.motif_counts([[0, 1, 1], [0, 0, 1], [0, 0, 0]])["M5"])
    """
    assert python(code) == ["1"]


@posix
def test_work_past_a_memory_cap_is_refused_with_its_size():
    code = """
        import resource, numpy as np, psutil, scipy.sparse
        null = ns.RBCM.fit(scipy.sparse.eye_array(20_000, k=1, format="csr"))
        calls = [
            null.expected_adjacency,
            lambda: ns.infer_graph(np.broadcast_to(0.0, (8000, 8000))),
            lambda: ns.ggm_scores(np.zeros((20, 9000))),
        ]
        ns.infer_graph, ns.ggm_scores
        cap = psutil.Process().memory_info().vms + 10**9
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        for call in calls:
            try:
                call()
            except ns.TooLargeError as error:
                print("GB of memory" in str(error))
    """
    assert python(code) == ["True"] * 3


@pytest.mark.parametrize("backend", ["loky", "multiprocessing"])
def test_process_backends_run_closures(backend):
    code = f"""
        from joblib import parallel_config
        from netsieve.core.parallel import run_tasks

        with parallel_config({backend!r}, n_jobs=2):
            print(*run_tasks(lambda k: k * k, range(4)))
    """
    assert python(code) == ["0", "1", "4", "9"]


@pytest.mark.parametrize("count", [2, 8])
def test_local_tasks_write_into_shared_memory_under_a_process_backend(count):
    done = []
    with parallel_config("loky", n_jobs=2):
        list(run_tasks(done.append, range(count), local=True))
    assert sorted(done) == list(range(count))


def test_the_configured_number_of_workers_is_used():
    with parallel_config(n_jobs=1):
        assert set(run_tasks(lambda _: get_ident(), range(8))) == {get_ident()}
