from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import netsieve as ns
from netsieve.core.blas import one_blas_thread


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_limit_lasts_until_its_last_user_leaves_in_any_order():
    with threadpool_limits(2):
        before, first, second = threads(), one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert threads() <= {1}
        second.__exit__(None, None, None)
        assert threads() == before


def test_fits_leave_blas_as_they_found_it():
    tables = np.random.default_rng(0).normal(size=(4, 30, 8))
    with threadpool_limits(2), ThreadPoolExecutor(2) as pool:
        before = threads()
        list(pool.map(ns.infer_ggm, tables))
        with pytest.raises(ns.InputError):
            ns.infer_ggm(tables[0, :2])
        assert threads() == before
