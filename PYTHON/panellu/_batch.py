"""The factors of many matrices with one pattern."""

from collections.abc import Callable
from threading import Lock
from typing import Any

import numpy as np

from ._handle import Option, Solver
from ._library import CANCELLED, ERR_ARG, INACCURATE, OK, TYPES, Dense, Members, lib
from ._matrix import Matrix, matrix_of
from ._places import NUMPY, Array, DType, Place, place_of, scalar_type
from ._system import Inertia, check_precision, transpose_code

_STATUS_NAMES = np.array([lib.plu_status_name(status).decode() for status in range(CANCELLED + 1)])


def _pattern_of(given: Any) -> Matrix:
    """A copy. Only some formats list their entries in an order that the caller can see."""
    layout = str(getattr(given, "layout", getattr(given, "format", "")))
    is_listed = layout[-3:] in ("csr", "csc", "coo") and (layout != "torch.sparse_coo" or given.is_coalesced())
    if not isinstance(given, Matrix) and not is_listed:
        raise TypeError("the pattern has to be a sparse matrix in the format CSR, CSC or COO, and coalesced in PyTorch")
    a = matrix_of(given)
    return a._replace(row=a.row + 0, col=a.col + 0)


class Batch:
    """The factors of many matrices with the pattern of A. Row k of `values` stands for A's `data` in member k.

    A member that fails raises the exception that `Factors` would. With `strict=False` it does not: its solutions are
    NaN unless they are merely inaccurate, and `statuses` tells. `members` picks those that a call is about, by a mask
    or by their numbers; arrays still have a row for each of all. Threads may share a batch; their calls take turns.
    """

    shape: tuple[int, int, int]
    dtype: DType
    backward_errors: Array
    """Of each member's last solve."""

    def __init__(self, A: Any, values: Array, *, strict: bool = True, **options: Option) -> None:
        self._pattern, self._strict = _pattern_of(A), strict
        self._solver, self._lock = Solver(options), Lock()
        self._statuses = np.zeros(0, np.intc)
        self.backward_errors = np.zeros(0)
        self.refactor(values)

    def refactor(self, values: Array, members: Array = None) -> None:
        """Factors other values on the same analysis. With `members`, the others keep their factors."""
        place, a = place_of(values), self._pattern
        values = place.adopt(values)
        if not place.is_same(a.place):
            raise TypeError("the values have to be an array of the pattern's library, and on its device")
        if len(values.shape) != 2 or values.shape[1] != len(a.values):
            raise ValueError(f"the values have the shape {tuple(values.shape)}, and need (members, {len(a.values)})")
        count, nnz = values.shape
        dtype = scalar_type(place.dtype(values))
        packed = place.packed(values.T, dtype)
        view, _arrays = a._replace(values=packed[:, 0] if count else a.values).packed(dtype)
        view.values = place.address(packed)
        with self._lock:
            if members is None:
                self.shape, self.dtype = (count, a.n, a.n), dtype
                self._statuses, self.backward_errors = np.zeros(count, np.intc), np.full(count, np.nan)
            elif (count, dtype) != (self.shape[0], self.dtype):
                raise ValueError(f"to refactor some members, the values need {self.shape[0]} rows of {self.dtype}")
            self._run(place, self._marks(members), lib.plu_factor_batch, view, nnz)

    def solve(self, rhs: Array, trans: str = "N", members: Array = None) -> Array:
        """As `Factors.solve`, for a b of the shape (members, n) or (members, n, columns), or (n,) for all alike.

        The solutions of members that are left out are NaN.
        """
        place, op = place_of(rhs), transpose_code(trans)
        b = place.adopt(rhs)
        with self._lock:
            count, n, _ = self.shape
            shape = tuple(b.shape)
            if shape != (n,) and (shape[:2] != (count, n) or len(shape) > 3):
                raise ValueError(f"b is of incompatible size: it has the shape {shape}, and A has {self.shape}")
            check_precision(rhs, place.dtype(b), self.dtype)
            rows = b.swapaxes(1, 2) if len(shape) == 3 else b[..., None, :]
            marks = self._marks(members)
            if self.dtype.kind == "f" and place.dtype(b).kind == "c":
                x = self._solve_in_parts(place, marks, op, rows)
            else:
                x = self._solve_rows(place, marks, op, rows)
        return x.swapaxes(1, 2) if len(shape) == 3 else x[:, 0]

    def _solve_rows(self, place: Place, marks: Array, op: int, rows: Array) -> Array:
        """The right-hand sides are the rows of each member's matrix, or of one matrix for all."""
        (count, n, _), cols, dtype = self.shape, rows.shape[-2], self.dtype
        is_shared = len(rows.shape) == 2
        b = place.packed(rows.reshape(cols if is_shared else count * cols, n).T, dtype)
        x = place.empty((n, count * cols), dtype)
        given, wanted = (Dense(n, cols, place.address(array), 0, TYPES[dtype], place.memory) for array in (b, x))
        self._run(place, marks, lib.plu_solve_batch, op, given, 0 if is_shared else n * cols, wanted, n * cols)
        x = x.T.reshape(count, cols, n)
        unsolved = np.flatnonzero((self._statuses > INACCURATE) | ~marks)
        if len(unsolved):
            x[unsolved.tolist()] = np.nan
        return x

    def _solve_in_parts(self, place: Place, marks: Array, op: int, rows: Array) -> Array:
        """Real factors take the real and the imaginary parts as further columns."""
        *lead, cols, n = rows.shape
        parts = place.empty((n, 2 * cols * int(np.prod(lead))), self.dtype).T.reshape(*lead, 2 * cols, n)
        parts[..., :cols, :], parts[..., cols:, :] = rows.real, rows.imag
        x = self._solve_rows(place, marks, op, parts)
        return x[:, :cols] + 1j * x[:, cols:]

    def inertia(self, members: Array = None) -> Inertia:
        """Three arrays of counts, for real symmetric or Hermitian members. Those that are left out have zeros."""
        with self._lock:
            counts = np.zeros((3, self.shape[0]), np.int64)
            self._run(NUMPY, self._marks(members), lib.plu_inertia_batch, *map(NUMPY.address, counts))
        return Inertia(*counts)

    def set(self, **options: Option) -> None:
        """Changes options. Those that shape the factors act at the next `refactor`, which then has to be of all."""
        with self._lock:
            self._solver.set(options)

    @property
    def statuses(self) -> Array:
        """Of each member's last call, by name: "ok", "near_singular", "inaccurate", "singular" or "bad_argument"."""
        with self._lock:
            return _STATUS_NAMES[self._statuses]

    @property
    def results(self) -> dict[str, Any]:
        """The library's results by key. `refactorizations` counts the members that needed pivots of their own."""
        with self._lock:
            return self._solver.results()

    def _marks(self, members: Array) -> Array:
        marks = np.full(self.shape[0], members is None)
        if members is not None:
            marks[members.tolist() if hasattr(members, "tolist") else members] = True
        return marks

    def _run(self, place: Place, marks: Array, function: Callable[..., int], *arguments: object) -> None:
        """The caller holds the lock."""

        def call(solver: Any, *rest: object) -> int:
            status = function(solver, *rest)
            is_of_members = OK < status <= ERR_ARG and lib.plu_message(solver).startswith(b"member ")
            return OK if is_of_members and not self._strict else status

        arrays = marks, self._statuses, self.backward_errors
        self._solver.run(place, call, Members(len(marks), *map(NUMPY.address, arrays)), *arguments)
