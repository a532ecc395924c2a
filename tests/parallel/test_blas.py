import numpy  # noqa: F401  (it loads the BLAS that is to be limited)
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from oakgall.parallel import one_blas_thread


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_limit_holds_until_the_last_caller_leaves(monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    with threadpool_limits(2, "blas"):
        if 2 not in (before := threads()):
            pytest.skip("This BLAS has no threads to limit.")
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert threads() == {1}
        assert threads() == before
