"""Matrices and checks that the tests share."""

import numpy as np
import scipy.sparse as sp

DTYPES = [np.float32, np.float64, np.complex64, np.complex128]


def dense(shape, dtype=np.float64, seed=0):
    parts = np.random.default_rng(seed).standard_normal((2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def unsymmetric(n=40, dtype=np.float64, seed=1):
    """Well conditioned, with its large entries off the diagonal."""
    rng = np.random.default_rng(seed)
    a = dense((n, n), dtype, seed) * (rng.random((n, n)) < 3 / n) + 8 * np.eye(n)
    return sp.csc_array(a[rng.permutation(n)].astype(dtype))


def laplacian(side, dimensions=2, neumann=False):
    line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side), "lil")
    if neumann:
        line[0, 0] = line[-1, -1] = 1
    a = line
    for _ in range(dimensions - 1):
        a = sp.kronsum(a, line)
    return sp.csr_array(a)


def operated(a, trans):
    return {"N": a, "T": a.T, "H": a.conj().T}[trans]


def assert_solves(a, x, b):
    assert x.shape == b.shape
    assert np.all(abs(b - a @ x) <= 100 * np.finfo(x.dtype).eps * (abs(a) @ abs(x) + abs(b)))
