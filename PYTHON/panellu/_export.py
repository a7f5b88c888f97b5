"""The library's factors in SciPy's form, which has no scales: Pr A Pc = L U."""

from ctypes import POINTER
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array, tril, triu
from scipy.sparse.linalg import splu

from ._errors import InaccurateError
from ._handle import Solver
from ._library import CSC, Export, Sparse, lib
from ._places import NUMPY, Array, DType, borrowed

# Older versions of SciPy give a csc_matrix, whose * is another product than a csc_array's.
_TRIANGLE = type(splu(csc_array([[1.0]])).L)


class Triangles(NamedTuple):
    L: csc_array
    U: csc_array
    perm_r: Array
    perm_c: Array

    def largest_term(self) -> float:
        """Of the sums that make L U, which misses A by about eps times this."""
        if self.L.nnz == 0:
            return 0
        return float(np.max(abs(self.L).max(axis=0).toarray().ravel() * abs(self.U).max(axis=1).toarray().ravel()))

    def check_growth(self) -> None:
        """Holds them to the library's bound for exact factors, eps^(2/3), but without its scales. A product with random
        signs stands for the size of A."""
        signs = np.random.default_rng(0).choice([-1, 1], (self.L.shape[0], 4))
        if self.largest_term() * np.finfo(self.L.dtype).eps ** (1 / 3) > abs(self.L @ (self.U @ signs)).max(initial=0):
            raise InaccurateError(
                "L and U have grown too large to stand for A, which cannot be factored again because it has changed or "
                "is not SciPy's or NumPy's; factor it with matching='off' and pivoting='search'"
            )


def _rescaled(view: Sparse, dtype: DType, major: Array, minor: Array) -> Any:
    """A copy, with each entry times the factor of its compressed line and over the divisor of its index."""
    by_columns = view.format == CSC
    index_type = np.int32 if view.nnz < 2**31 else np.int64
    starts = borrowed(view.col if by_columns else view.row, view.rows + 1, np.int64).astype(index_type)
    indices = borrowed(view.row if by_columns else view.col, view.nnz, np.int64).astype(index_type)
    values = borrowed(view.values, view.nnz, dtype) * (np.repeat(major, np.diff(starts)) / minor[indices])
    arrays = values.astype(dtype, copy=False), indices, starts
    return _TRIANGLE((csc_array if by_columns else csr_array)(arrays, shape=(view.rows, view.cols)))


def _in_natural_order(t: Triangles, col_order: Array) -> Triangles:
    """The library postorders even the natural order. Undoing that leaves triangles, unless pivoting moved columns."""
    lower, upper = (triangle[t.perm_c][:, t.perm_c].sorted_indices() for triangle in (t.L, t.U))
    if triu(lower, 1).nnz or tril(upper, -1).nnz:
        return t
    return Triangles(lower, upper, col_order[t.perm_r].astype(np.int32), np.sort(t.perm_c))


def export(solver: Solver, dtype: DType) -> Triangles:
    """R A C = L U after the permutations, so A = (R^-1 L R) (R^-1 U C^-1), and L keeps its unit diagonal."""
    found = POINTER(Export)()
    solver.run(NUMPY, lib.plu_get_factors, found)
    factors, n = found.contents, found.contents.l.rows
    row_order, col_order = borrowed(factors.row_order, n, np.int64), borrowed(factors.col_order, n, np.int64)
    r = borrowed(factors.row_scale, n, np.float64)[row_order]
    c = borrowed(factors.col_scale, n, np.float64)[col_order]
    perm_r, perm_c = (np.argsort(order).astype(np.int32) for order in (row_order, col_order))
    triangles = Triangles(_rescaled(factors.l, dtype, r, r), _rescaled(factors.u, dtype, 1 / r, c), perm_r, perm_c)
    return _in_natural_order(triangles, col_order) if solver.text(b"ordering") == "natural" else triangles
