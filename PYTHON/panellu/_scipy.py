"""SciPy's three functions, with its arguments and its conventions for results and singular matrices."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import MatrixRankWarning

from ._errors import SingularError, warn
from ._factors import Factors
from ._handle import Option
from ._matrix import matrix_of
from ._places import Array, place_of, scalar_type

_ORDERINGS = ["NATURAL", "MMD_ATA", "MMD_AT_PLUS_A", "COLAMD"]  # which SuperLU also takes by number


def _translated(permc_spec: str | int | None, diag_pivot_thresh: float | None) -> dict[str, Option]:
    options: dict[str, Option] = {}
    if permc_spec is not None:
        name = permc_spec.upper() if isinstance(permc_spec, str) else dict(enumerate(_ORDERINGS)).get(permc_spec)
        if name not in _ORDERINGS:
            raise ValueError(f"permc_spec must be one of {', '.join(_ORDERINGS)}, not {permc_spec!r}")
        options["ordering"] = "natural" if name == "NATURAL" else "auto"
    if diag_pivot_thresh is not None:
        options["pivot_threshold"] = diag_pivot_thresh
    return options


def splu(
    A: Any,
    permc_spec: str | None = None,
    diag_pivot_thresh: float | None = None,
    relax: int | None = None,
    panel_size: int | None = None,
    options: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Factors:
    """Factors a square matrix, as `scipy.sparse.linalg.splu` does. Further keywords are those of `Factors`.

    `permc_spec="NATURAL"` and `diag_pivot_thresh` are followed, also as `ColPerm` and `DiagPivotThresh` in `options`.
    The other arguments tune SuperLU, and have no effect.
    """
    if options:
        permc_spec = options.get("ColPerm", permc_spec)
        diag_pivot_thresh = options.get("DiagPivotThresh", diag_pivot_thresh)
    factors = Factors(A, **(_translated(permc_spec, diag_pivot_thresh) | settings))
    number = factors._solver.number
    if number(b"smallest_pivot") == 0 and number(b"rank_deficiency") > 0 and settings.get("null_space") is None:
        raise SingularError("Factor is exactly singular: a pivot is zero; panellu.Factors takes such a matrix")
    return factors


def factorized(A: Any, **settings: Any) -> Callable[..., Array]:
    """A function that solves with A, as `scipy.sparse.linalg.factorized` gives. Keywords are those of `Factors`."""
    return splu(A, **settings).solve


def spsolve(A: Any, b: Array, permc_spec: str | None = None, use_umfpack: bool = True, **settings: Any) -> Array:
    """Solves A x = b, as `scipy.sparse.linalg.spsolve` does. Further keywords are those of `Factors`.

    A b of one column gives a vector, and a sparse b of several a sparse x. Where there is no solution for a dense b,
    x is NaN and there is a `MatrixRankWarning`. `use_umfpack` has no effect.
    """
    a, place = matrix_of(A), place_of(b)
    is_sparse = type(b) is not np.ndarray and scipy.sparse.issparse(b)
    if is_sparse and b.shape[1:] in ((), (1,)):
        b, is_sparse = b.toarray(), False
    if not is_sparse:
        b = place.adopt(b)
    if b.shape[:1] != (a.n,):
        raise ValueError(f"matrix - rhs dimension mismatch ({(a.n, a.n)} - {tuple(b.shape)})")
    if b.shape[1:] == (1,):
        b = b[:, 0]

    dtype = own = a.dtype
    if place.dtype(b) != own:
        dtype = scalar_type(np.promote_types(own, place.dtype(b)))
        a = a._replace(values=a.place.packed(a.values, dtype if own.kind == "c" else np.finfo(dtype).dtype))
    if permc_spec is not None:
        settings = _translated(permc_spec, None) | settings
    if is_sparse:
        x = Factors(a, **settings).solve(b)
        like_a = scipy.sparse.issparse(A) and A.format in ("csr", "csc")
        return (type(A) if like_a else scipy.sparse.csc_array)(x)
    try:
        return Factors(a, **settings).solve(b)
    except SingularError as error:
        warn(f"Matrix is exactly singular: {error}".replace(" Factor is exactly singular:", ""), MatrixRankWarning)
    x = place.empty(tuple(b.shape), dtype)
    x[...] = np.nan
    return x
