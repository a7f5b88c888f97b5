"""What whole factors and those of a Schur complement share: a solver with its matrix, and the way of arrays to it."""

from collections.abc import Callable, Mapping
from ctypes import c_int64
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from ._errors import SingularError
from ._handle import Option, Solver
from ._library import TRANSPOSES, lib
from ._matrix import Matrix, matrix_of
from ._places import NUMPY, Array, DType, Place, place_of


class Inertia(NamedTuple):
    """How many eigenvalues are positive, negative, and zero to working precision."""

    positive: int
    negative: int
    zero: int


def transpose_code(trans: str) -> int:
    if trans not in TRANSPOSES:
        raise ValueError(f"trans must be N, T, or H, not {trans!r}")
    return TRANSPOSES[trans]


def check_rows(name: str, array: Array, rows: int) -> None:
    """The messages open with SciPy's words."""
    shape = array.shape
    if len(shape) > 2:
        raise ValueError(f"object too deep for desired array: {name} has the shape {tuple(shape)}")
    if not shape or shape[0] != rows:
        raise ValueError(f"{name} is of incompatible size: it has the shape {tuple(shape)}, and needs {rows} rows")


def check_precision(given: object, dtype: DType, of_factors: DType) -> None:
    """Refuses an array that would lose precision in the factors' type. Python's own numbers have none to lose."""
    wide = np.promote_types(of_factors, np.complex64)
    if not np.can_cast(dtype, wide, "safe" if hasattr(given, "dtype") else "same_kind"):
        raise TypeError(f"Cannot cast array data from {dtype} to {of_factors}, the type of the factors")


class System:
    """Threads may share it; their calls take turns."""

    shape: tuple[int, int]
    dtype: DType

    def __init__(self, options: Mapping[str, Option]) -> None:
        self._solver = Solver(options)
        self._lock = Lock()

    def _factor(self, a: Matrix, dtype: DType) -> None:
        """The caller holds the lock."""
        view, _arrays = a.packed(dtype)
        self.shape, self.dtype, self._place = (a.n, a.n), dtype, a.place
        try:
            self._solver.run(a.place, lib.plu_factor, view)
        except SingularError as error:
            raise SingularError(f"Factor is exactly singular: {error}") from None

    def refactor(self, A: Any) -> None:
        """Factors another matrix in place of this one. The analysis is kept if the index arrays hold what they did."""
        a = matrix_of(A)
        with self._lock:
            self._factor(a, a.dtype)

    def set(self, **options: Option) -> None:
        """Changes options. Those that shape the factors act at the next `refactor`."""
        with self._lock:
            self._solver.set(options)

    @property
    def results(self) -> dict[str, Any]:
        """The library's results by key, such as `backward_error` of the last solve, `device` and `factorization`."""
        with self._lock:
            return self._solver.results()

    def inertia(self) -> Inertia:
        """Of a real symmetric or Hermitian matrix."""
        counts = c_int64(), c_int64(), c_int64()
        self._run(NUMPY, lib.plu_inertia, *counts)
        return Inertia(*(count.value for count in counts))

    def _run(self, place: Place, function: Callable[..., int], *arguments: object) -> None:
        with self._lock:
            self._solver.run(place, function, *arguments)

    def _operand(self, name: str, given: object, rows: int) -> tuple[Place, Array]:
        """A dense array that loses no precision in the factors' type."""
        place = place_of(given)
        array = place.adopt(given)
        check_rows(name, array, rows)
        dtype = place.dtype(array)
        if dtype != self.dtype:
            check_precision(given, dtype, self.dtype)
        return place, array

    def _apply(self, function: Callable[..., int], op: int, place: Place, inputs: list[Array], rows: int) -> Array:
        """Calls a linear function that makes `rows` rows of each column of its inputs."""
        dtype = self.dtype
        arrays, views = [], []
        for array in inputs:
            if dtype.kind == "f" and place.dtype(array).kind == "c":
                return self._apply_in_parts(function, op, place, inputs, rows)
            arrays.append(place.packed(array, dtype))
            views.append(place.view(arrays[-1], dtype))
        result = place.empty((rows, *inputs[0].shape[1:]), dtype)
        with self._lock:
            self._solver.run(place, function, op, *views, place.view(result, dtype))
        return result

    def _apply_in_parts(
        self, function: Callable[..., int], op: int, place: Place, inputs: list[Array], rows: int
    ) -> Array:
        """Real factors take the real and the imaginary parts in turn."""
        inputs = [place.packed(array, np.promote_types(self.dtype, np.complex64)) for array in inputs]
        real = self._apply(function, op, place, [array.real for array in inputs], rows)
        return real + 1j * self._apply(function, op, place, [array.imag for array in inputs], rows)
