from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import netsieve as ns
from netsieve.core.blas import one_blas_thread


@pytest.fixture(autouse=True)
def two_blas_threads():
    with threadpool_limits(2, "blas"):
        yield


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_limit_is_lifted_when_the_first_thread_to_ask_leaves_first():
    before, first, second = threads(), one_blas_thread(), one_blas_thread()
    with ThreadPoolExecutor(1) as other:
        first.__enter__()
        other.submit(second.__enter__).result()
        assert threads() <= {1}
        first.__exit__(None, None, None)
        other.submit(second.__exit__, None, None, None).result()
    assert threads() == before


def test_fits_leave_blas_as_they_found_it():
    tables = np.random.default_rng(0).normal(size=(4, 30, 8))
    with ThreadPoolExecutor(2) as pool:
        before = threads()
        list(pool.map(ns.infer_ggm, tables))
        with pytest.raises(ns.InputError):
            ns.infer_ggm(tables[0, :2])
        assert threads() == before
