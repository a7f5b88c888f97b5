"""Derivatives, Poisson's equation and field maps on point clouds, from NumPy's arrays.

Points have a row each, and 1 to 8 columns. Options are the library's, such as `method`, `order` and `device`.
"""

from collections.abc import Mapping, Sequence
from ctypes import c_int, pointer
from functools import partial
from threading import Lock
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from . import _library as c
from ._handle import Handle, Option, Solver
from ._library import lib
from ._places import NUMPY, borrowed
from ._system import check_rows

__all__ = ["Map", "derivative", "gradient", "laplacian", "poisson"]

Reals: TypeAlias = NDArray[np.float64]

_DOUBLE = np.dtype(np.float64)
_BY_AXIS = 1


def _reals(array: ArrayLike, shape: tuple[int, ...] | None = None) -> Reals:
    """By columns, and spread to the shape if there is one."""
    reals = np.asarray(array).astype(_DOUBLE, casting="same_kind", copy=False)
    packed: Reals = NUMPY.packed(reals if shape is None else np.broadcast_to(reals, shape), _DOUBLE)
    return packed


class _Points:
    """Single precision is passed on, since it sets how far the library trusts the coordinates."""

    def __init__(self, given: ArrayLike) -> None:
        array = np.asarray(given)
        if array.ndim not in (1, 2):
            raise ValueError(f"points need a row each, and these have the shape {array.shape}")
        self.array = NUMPY.packed(array, array.dtype) if array.dtype == np.float32 else _reals(array)
        self.count, self.dimension = len(array), array.shape[1] if array.ndim == 2 else 1
        address = NUMPY.address(self.array)
        self.view = c.Points(self.count, self.dimension, address, _BY_AXIS, type=c.TYPES[self.array.dtype])


def _placement(options: Mapping[str, Option]) -> dict[str, Option]:
    return {name: value for name, value in options.items() if name in ("device", "threads")}


class _Cloud(Handle, prefix="plu_cloud_"):
    pass


class _Operator(Handle, prefix="plu_operator_"):
    def __init__(self, points: _Points, factor: float, term: c.Term, options: Mapping[str, Option]) -> None:
        cloud, placement = _Cloud(), _placement(options)
        cloud.set(placement)
        cloud.call(lib.plu_cloud_set_points, points.view)
        super().__init__(cloud.pointer)
        self.set({name: value for name, value in options.items() if name not in placement})
        self.call(lib.plu_operator_add, factor, term)

    def matrix(self, output: int) -> csr_array:
        stencils = c.Stencils()
        self.call(lib.plu_operator_stencils, output, 0, c.HOST, stencils)
        n, pairs = stencils.rows, stencils.pairs
        weights, neighbors = borrowed(stencils.weight, pairs, _DOUBLE), borrowed(stencils.neighbor, pairs, np.int32)
        others = csr_array((weights, neighbors, borrowed(stencils.start, n + 1, np.int64)), shape=(n, n))
        return others + csr_array((borrowed(stencils.diagonal, n, _DOUBLE), np.arange(n), np.arange(n + 1)), (n, n))


def _matrices(
    points: _Points, term: c.Term, outputs: int, surface: ArrayLike | None, options: Mapping[str, Option]
) -> list[csr_array]:
    operator = _Operator(points, 1, term, options)
    if surface is not None:
        normals = _reals(surface, (points.count, points.dimension))
        operator.call(lib.plu_operator_set_surface, NUMPY.view(normals, _DOUBLE))
    operator.call(lib.plu_operator_build)
    return [operator.matrix(output) for output in range(outputs)]


def derivative(
    points: ArrayLike, counts: Sequence[int], *, surface: ArrayLike | None = None, **options: Option
) -> csr_array:
    """The matrix that differentiates counts[a] times along each axis a: (1, 1) gives d2/dxdy.

    `surface` has the unit normals of a surface on which the points lie; derivatives are then along it.
    """
    cloud = _Points(points)
    if len(counts) != cloud.dimension or len(counts) > c.MAX_DIMENSION:
        raise ValueError(f"there are {len(counts)} counts for points of {cloud.dimension} dimensions")
    return _matrices(cloud, c.Term(c.DERIVATIVE, (c_int * c.MAX_DIMENSION)(*counts)), 1, surface, options)[0]


def laplacian(points: ArrayLike, *, surface: ArrayLike | None = None, **options: Option) -> csr_array:
    """The matrix of the Laplacian, without boundary conditions. `surface` is as in `derivative`."""
    return _matrices(_Points(points), c.Term(c.LAPLACIAN), 1, surface, options)[0]


def gradient(points: ArrayLike, *, surface: ArrayLike | None = None, **options: Option) -> list[csr_array]:
    """The matrices of the first derivatives, one for each axis. `surface` is as in `derivative`."""
    cloud = _Points(points)
    return _matrices(cloud, c.Term(c.GRADIENT), cloud.dimension, surface, options)


def _kinds(count: int, selections: Mapping[int, Any]) -> NDArray[np.int32]:
    kinds = np.full(count, c.INTERIOR, np.int32)
    for kind, selection in selections.items():
        if selection is None:
            continue
        if kinds[selection].any():
            raise ValueError(f"point {np.arange(count)[selection][kinds[selection] > 0][0]} has two conditions")
        kinds[selection] = kind
    if not kinds.any():
        raise ValueError("no point has a boundary condition: give dirichlet, neumann or robin")
    return kinds


def poisson(
    points: ArrayLike,
    f: ArrayLike,
    value: ArrayLike = 0,
    *,
    dirichlet: ArrayLike | None = None,
    neumann: ArrayLike | None = None,
    robin: ArrayLike | None = None,
    normals: ArrayLike | None = None,
    alpha: ArrayLike = 1,
    beta: ArrayLike = 1,
    **options: Option,
) -> Reals:
    """Solves -Laplace u = f, and raises `InaccurateError` if the estimated error is above `error_tolerance`.

    `dirichlet`, `neumann` and `robin` are masks or lists of points, at which `value` is u, du/dn and
    alpha u + beta du/dn. The last two need f as well, and `normals`, which point outward and have length 1.
    Each field has a row for every point, or is one number. With Neumann points alone, u gets the mean 0.
    """
    cloud = _Points(points)
    n = cloud.count
    kinds = _kinds(n, {c.DIRICHLET: dirichlet, c.NEUMANN: neumann, c.ROBIN: robin})
    source, alpha, beta = _reals(f, (n,)), _reals(alpha, (n,)), _reals(beta, (n,))
    boundary = c.Boundary(n, NUMPY.address(kinds))
    boundary.alpha, boundary.beta = pointer(NUMPY.view(alpha, _DOUBLE)), pointer(NUMPY.view(beta, _DOUBLE))
    if normals is not None:
        normals = _reals(normals, cloud.array.shape)
        boundary.normal = pointer(NUMPY.view(normals, _DOUBLE))

    operator, solver = _Operator(cloud, -1, c.Term(c.LAPLACIAN), options), Solver(_placement(options))
    operator.call(lib.plu_operator_set_boundary, boundary)
    source = np.where(kinds == c.DIRICHLET, 0, source)
    operator.call(lib.plu_operator_set_source, NUMPY.view(source, _DOUBLE))
    if not np.any((kinds == c.DIRICHLET) | (kinds == c.ROBIN) & (alpha != 0)):
        operator.call(lib.plu_operator_fix_mean, 0)
    operator.call(lib.plu_operator_build)
    operator.call(lib.plu_operator_factor, solver.pointer)
    u: Reals = np.where(kinds == c.INTERIOR, source, _reals(value, (n,)))
    operator.call(lib.plu_operator_solve, solver.pointer, NUMPY.view(u, _DOUBLE), NUMPY.view(u, _DOUBLE))
    return u


class _Map(Handle, prefix="plu_map_"):
    pass


class Map:
    """Takes fields from one cloud to another by radial basis functions. It factors once, and threads may share it."""

    def __init__(self, sources: ArrayLike, targets: ArrayLike, **options: Option) -> None:
        given, wanted = _Points(sources), _Points(targets)
        self.shape = wanted.count, given.count
        self._points = given.array.copy(), wanted.array.copy()
        self._options: dict[str, Any] = options
        self._handle, self._lock = _Map(), Lock()
        self._handle.set(options)
        self._handle.call(lib.plu_map_factor, given.view, wanted.view)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the points, and loading it factors again."""
        return partial(type(self), **self._options), self._points

    def __call__(self, field: ArrayLike) -> Reals:
        """The values at the targets, for one or more columns of values at the sources."""
        given = _reals(field)
        check_rows("the field", given, self.shape[1])
        mapped: Reals = NUMPY.empty((self.shape[0], *given.shape[1:]), _DOUBLE)
        with self._lock:
            self._handle.call(lib.plu_map_apply, NUMPY.view(given, _DOUBLE), NUMPY.view(mapped, _DOUBLE))
        return mapped
