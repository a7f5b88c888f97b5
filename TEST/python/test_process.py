"""Life in an interpreter: threads, signals, processes and memory."""

import ctypes
import gc
import multiprocessing
import pickle
import signal
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal
from samples import assert_solves, dense, laplacian, unsymmetric

import panellu


@pytest.fixture(scope="module")
def large():
    """Its factorization has a few billion operations."""
    a = laplacian(32, 3)
    return a, panellu.splu(a, device="cpu", factorization="lu", threads=2)


def test_threads_share_factors():
    a = laplacian(30)
    lu = panellu.splu(a)

    def work(seed):
        b = dense((900, 3), seed=seed)
        if seed % 5 == 0:
            lu.refactor(a)
        assert_solves(a, lu.solve(b, "NT"[seed % 2]), b)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(100)))


def test_the_gil_is_released(large):
    """With so long an interval, this thread runs again only when the other one gives way or ends."""
    a, lu = large
    interval, thread = sys.getswitchinterval(), threading.Thread(target=lu.refactor, args=(a,))
    sys.setswitchinterval(1000)
    try:
        thread.start()
        overlapped = lu._lock.locked()
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert overlapped


def test_an_interrupt_cancels(large):
    """The handler acts only inside the library's call, and a failed factorization shows that it did not run on."""
    a, lu = large

    def interrupt(_, frame):
        if frame.f_code.co_name == "call":
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    def cancelled():
        signal.setitimer(signal.ITIMER_REAL, 0.002, 0.002)
        with pytest.raises(KeyboardInterrupt):
            while True:
                lu.refactor(a)
        try:
            lu.solve(np.ones(a.shape[0]))
        except ValueError as error:
            return "no factors" in str(error)
        return False

    handler = signal.signal(signal.SIGALRM, interrupt)
    try:
        assert any(cancelled() for _ in range(20))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
    lu.refactor(a)
    assert_solves(a, lu.solve(np.ones(a.shape[0])), np.ones(a.shape[0]))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(method):
    a, b = laplacian(16, 3), dense((4096,))
    lu = panellu.splu(a, device="cpu", threads=2)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert_array_equal(pool.apply_async(lu.solve, (b,)).get(100), lu.solve(b))
        with pytest.raises(panellu.SingularError, match="exactly singular"):
            pool.apply_async(panellu.splu, (np.zeros((2, 2)),)).get(100)


def test_a_child_solves_with_inherited_factors(large):
    a, lu = large
    b = np.ones(a.shape[0])
    lu.refactor(a)
    child = multiprocessing.get_context("fork").Process(target=lambda: assert_solves(a, lu.solve(b), b), daemon=True)
    child.start()
    child.join(100)
    assert child.exitcode == 0


@pytest.mark.parametrize("format", ["csr", "csc", "coo"])
def test_a_pickle_never_holds_another_matrix(format):
    a, b = unsymmetric().asformat(format), dense((40,))
    lu, values = panellu.splu(a, threads=1), a.data
    copy = pickle.loads(pickle.dumps(lu))
    assert_solves(a, copy.solve(b), b)
    assert copy.results["threads"] == 1
    values[0] *= 1 + 1e-9
    with pytest.raises(ValueError, match="changed"):
        pickle.dumps(lu)


def test_what_else_pickles():
    a, b, points = unsymmetric(), dense((40,)), np.linspace(0, 1, 40)
    assert_solves(a, pickle.loads(pickle.dumps(panellu.splu(a).inverse())) @ b, b)
    mapping = panellu.meshless.Map(points, points[1:] - 0.01, bounded=True)
    points[:] = 0
    assert_array_equal(pickle.loads(pickle.dumps(mapping))(b), mapping(b))
    with pytest.raises(TypeError, match="can be pickled"):
        pickle.dumps(panellu.Schur(a + 20 * sp.eye(40), [1]))


class MallocFigures(ctypes.Structure):
    _fields_ = [("figures", ctypes.c_size_t * 10)]


def allocated_bytes():
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = MallocFigures
    figures = mallinfo2().figures
    return figures[4] + figures[7]  # mapped, and in use on the heap


def use_everything(a, points):
    lu = panellu.splu(a)
    lu.solve(np.ones(40)), lu.L, lu.perm_r, lu.results, lu.inverse(), lu.null_space()
    panellu.Schur(a + 20 * sp.eye(40), [1]).complement()
    panellu.meshless.laplacian(points), panellu.meshless.Map(points, points)
    with pytest.raises(panellu.SingularError):
        panellu.splu(0 * a)


@pytest.mark.skipif(not hasattr(ctypes.CDLL(None), "mallinfo2"), reason="needs glibc's count of allocated bytes")
def test_nothing_leaks():
    """The smallest handle takes over 1,000 bytes."""
    a, points, counts = unsymmetric(), np.linspace(0, 1, 20), []
    for _ in range(2):
        for _ in range(100):
            use_everything(a, points)
        gc.collect()
        counts.append(allocated_bytes())
    assert counts[1] - counts[0] < 100 * 500


def test_factors_go_without_the_collector():
    lu = panellu.splu(unsymmetric())
    lu.L, lu.perm_c, lu.inverse()
    handle = weakref.ref(lu._solver)
    del lu
    assert handle() is None
