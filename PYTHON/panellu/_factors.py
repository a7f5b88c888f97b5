"""The factors of a whole matrix, and all that can be asked of them."""

import math
from contextlib import suppress
from ctypes import c_double, c_int64
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import LinearOperator

from ._errors import InaccurateError, SingularError
from ._export import Triangles, export
from ._handle import Option
from ._library import CSC, CSR, lib
from ._matrix import Matrix
from ._places import NUMPY, Array, DType, place_of, scalar_type
from ._system import System, check_rows, transpose_code

_DENSE_ENTRIES = 1 << 22  # of a sparse b, at a time
_PARTIAL_PIVOTING: dict[str, Any] = {
    "factorization": "lu",
    "matching": "off",
    "pivoting": "search",
    "pivot_threshold": 1,
}
_HARMLESS_GROWTH = 2  # what a diagonally dominant matrix can have


class Factors(System):
    """The LU, Cholesky or LDL^T factors of a square matrix, with the members of SciPy's `SuperLU`.

    A is a sparse or dense array of SciPy, NumPy, CuPy or PyTorch. `coordinates` has a row for each unknown, and speeds
    up the ordering. The columns of `null_space` span that of A and of A^H; solves then project b onto the range.
    The options are the library's, such as `device="gpu"`.
    """

    def __init__(self, A: Any, *, coordinates: Array = None, null_space: Array = None, **options: Option) -> None:
        super().__init__(options)
        self._settings = {"coordinates": coordinates, "null_space": null_space, **options}
        if coordinates is not None:
            self._give("coordinates", coordinates, lib.plu_set_coordinates)
        if null_space is not None:
            self._give("null_space", null_space, lib.plu_set_null_space, None)
        self.refactor(A)

    def _give(self, name: str, given: Array, function: Any, *rest: object) -> None:
        place = place_of(given)
        array = place.adopt(given)
        check_rows(name, array, len(array))
        dtype = scalar_type(place.dtype(array))
        array = place.packed(array, dtype)
        self._run(place, function, place.view(array, dtype), *rest)
        if place is NUMPY:
            self._settings[name] = array.copy()

    def _factor(self, a: Matrix, dtype: DType) -> None:
        self._triangles: Triangles | None = None
        self._source = a if a.place is NUMPY else None
        super()._factor(a, dtype)

    def set(self, **options: Option) -> None:
        super().set(**options)
        self._settings.update(options)

    def solve(self, rhs: Array, trans: str = "N") -> Array:
        """Solves with A, or for "T" and "H" with its transpose and its conjugate transpose, and checks the solution.

        It is an array like `rhs`, on the same device. SciPy's sparse matrices give a sparse one.
        """
        if type(rhs) is not np.ndarray:
            if scipy.sparse.issparse(rhs):
                return self._solve_sparse(rhs, trans)
            if isinstance(rhs, np.matrix):
                return self.solve(np.asarray(rhs), trans).view(np.matrix)
        n = self.shape[0]
        place, b = self._operand("b", rhs, n)
        return self._apply(lib.plu_solve, transpose_code(trans), place, [b], n)

    def _solve_sparse(self, b: Any, trans: str) -> Any:
        if b.ndim != 2:
            return self.solve(b.toarray(), trans)
        b = b.tocsc()
        width = max(1, _DENSE_ENTRIES // max(1, b.shape[0]))
        blocks = (b[:, first : first + width].toarray("F") for first in range(0, max(1, b.shape[1]), width))
        return scipy.sparse.hstack([type(b)(self.solve(block, trans)) for block in blocks], format="csc")

    def inverse(self) -> LinearOperator:
        """A^-1, as a preconditioner or as the `OPinv` of `eigsh`. It follows `refactor`, and rounds its input to the
        precision of the factors."""
        plain, adjoint = partial(self._solve_rounded, trans="N"), partial(self._solve_rounded, trans="H")
        return LinearOperator(self.shape, plain, adjoint, matmat=plain, rmatmat=adjoint, dtype=self.dtype)

    def _solve_rounded(self, x: Array, trans: str) -> Array:
        dtype = np.promote_types(self.dtype, np.complex64) if np.iscomplexobj(x) else self.dtype
        return self.solve(x.astype(dtype, copy=False), trans)

    def slogdet(self) -> tuple[complex, float]:
        """The sign of the determinant and the natural logarithm of its modulus, as `numpy.linalg.slogdet` has them."""
        parts, exponent = (c_double * 2)(), c_int64()
        self._run(NUMPY, lib.plu_determinant, parts, exponent)
        mantissa = complex(*parts) if self.dtype.kind == "c" else parts[0]
        if mantissa == 0:
            return mantissa, -math.inf
        return mantissa / abs(mantissa), math.log(abs(mantissa)) + exponent.value * math.log(10)

    def condition(self) -> float:
        """An estimate, from below, of the condition number in the 1-norm."""
        estimate = c_double()
        self._run(NUMPY, lib.plu_condition, estimate)
        return estimate.value

    def null_space(self, trans: str = "N") -> Array:
        """Independent null vectors as columns, which are not orthogonal. "H" gives the left ones."""
        deficiency = c_int64()
        with self._lock:
            self._solver.run(NUMPY, lib.plu_rank_deficiency, deficiency)
            place = self._place
            basis = place.empty((self.shape[0], deficiency.value), self.dtype)
            self._solver.run(place, lib.plu_get_null_space, transpose_code(trans), place.view(basis, self.dtype))
        return basis

    @property
    def nnz(self) -> int:
        """The entries of L and U together, with both diagonals and the zeros that are stored.

        Until `L` or `U` is read, it counts the factors that solves use, which can be smaller.
        """
        with self._lock:
            stored = int(self._solver.number(b"factor_nnz"))
            stored += self.shape[0] if self._solver.text(b"factorization") == "lu" else stored
            return max(stored, self._triangles.L.nnz + self._triangles.U.nnz) if self._triangles else stored

    def _exported(self) -> Triangles:
        """All four at once, since a later solve may choose other pivots."""
        with self._lock:
            if self._triangles is None:
                self._triangles = self._with_least_growth(export(self._solver, self.dtype))
            return self._triangles

    def _with_least_growth(self, own: Triangles) -> Triangles:
        """The library's pivots suit a scaled A and solves that are refined, but L and U are used as they are. So if
        their entries have grown, and the caller has left the pivots to us, partial pivoting gets a try, as in SciPy."""
        if any(self._settings.get(name) is not None for name in _PARTIAL_PIVOTING):
            return own
        a, largest = self._factored_matrix(), own.largest_term()
        if a is None:
            own.check_growth()
        if a is None or largest <= _HARMLESS_GROWTH * abs(a.data).max(initial=0):
            return own
        with suppress(SingularError, InaccurateError):
            options = {name: self._settings[name] for name in ("ordering", "threads") if name in self._settings}
            other = Factors(a, device="cpu", **options, **_PARTIAL_PIVOTING)._exported()
            if other.largest_term() < largest:
                return other
        return own

    def _factored_matrix(self) -> Any:
        """A for SciPy, or None. Its arrays are the caller's own, so a residual has to vouch that they are unchanged.
        The caller holds the lock."""
        if self._source is None:
            return None
        _, n, format, row, col, values = self._source
        values = values.astype(self.dtype)
        if format == CSR:
            a = scipy.sparse.csr_array((values, col, row), self.shape)
        elif format == CSC:
            a = scipy.sparse.csc_array((values, row, col), self.shape)
        else:
            a = scipy.sparse.coo_array((values, (row, col)), self.shape)
        x = np.random.default_rng(0).uniform(1, 2, n).astype(self.dtype)
        b, error = a @ x, c_double()
        if not np.isfinite(b).all():
            return None
        self._solver.run(NUMPY, lib.plu_backward_error, 0, NUMPY.view(b, self.dtype), NUMPY.view(x, self.dtype), error)
        return a if error.value <= (8 + math.sqrt(n)) * np.finfo(self.dtype).eps else None

    def _view_of(self, permutation: Array) -> Array:
        """As in SciPy, the array's base keeps the factors alive."""
        interface = permutation.__array_interface__
        return np.asarray(SimpleNamespace(__array_interface__=interface, owners=(self, permutation)))

    @property
    def L(self) -> scipy.sparse.csc_array:
        """The lower triangle of Pr A Pc = L U, with its unit diagonal."""
        return self._exported().L

    @property
    def U(self) -> scipy.sparse.csc_array:
        """The upper triangle of Pr A Pc = L U."""
        return self._exported().U

    @property
    def perm_r(self) -> Array:
        """Row i of A is row perm_r[i] of L U."""
        return self._view_of(self._exported().perm_r)

    @property
    def perm_c(self) -> Array:
        """Column j of A is column perm_c[j] of L U."""
        return self._view_of(self._exported().perm_c)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds A, and loading it factors again."""
        with self._lock:
            if self._source is None:
                raise TypeError("only the factors of SciPy's and NumPy's arrays can be pickled")
            a = self._factored_matrix()
        if a is None:
            raise ValueError("the factors cannot be pickled, because A has been changed since it was factored")
        return partial(type(self), **self._settings), (a,)


def cholesky(A: Any, **options: Any) -> Factors:
    """The factors of a positive definite matrix, of which both triangles are given. Any other is refused."""
    return Factors(A, factorization="cholesky", **options)


def ldlt(A: Any, **options: Any) -> Factors:
    """The factors of a symmetric or Hermitian matrix, of which both triangles are given. Any other is refused."""
    return Factors(A, factorization="ldlt", **options)
