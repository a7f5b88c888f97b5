"""The C library's types and functions, as SRC/include declares them. ctypes releases the GIL for each call."""

from ctypes import CDLL, POINTER, Structure, c_char_p, c_double, c_int, c_int64, c_void_p
from typing import Any

import numpy as np

from . import _native

OK, NEAR_SINGULAR, INACCURATE, SINGULAR, ERR_ARG, ERR_FILE, ERR_NOMEM, ERR_DEVICE, CANCELLED = range(9)
CSR, CSC, TRIPLETS = range(3)
HOST, DEVICE = range(2)
DERIVATIVE, LAPLACIAN, GRADIENT = range(3)
INTERIOR, DIRICHLET, NEUMANN, ROBIN = range(4)
MAX_DIMENSION = 8
TYPES: dict[np.dtype[Any], int] = {np.dtype(name): code for code, name in enumerate("dfDF")}
INDEX_TYPES: dict[np.dtype[Any], int] = {np.dtype(np.int32): 0, np.dtype(np.int64): 1}
TRANSPOSES = {"N": 0, "T": 1, "H": 2, "n": 0, "t": 1, "h": 2}


def _fields(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    return [(name, kind) for kind, names in groups for name in names.split()]


class Sparse(Structure):
    _fields_ = _fields(
        (c_int64, "rows cols nnz"), (c_void_p, "row col values"), (c_int, "format type symmetry index_type base memory")
    )


class Dense(Structure):
    _fields_ = _fields((c_int64, "rows cols"), (c_void_p, "values"), (c_int64, "ld"), (c_int, "type memory"))


class Members(Structure):
    _fields_ = _fields((c_int64, "count"), (c_void_p, "chosen statuses backward_errors"))


class Export(Structure):
    _fields_ = _fields((Sparse, "l u"), (c_void_p, "row_order col_order row_scale col_scale"))


class Points(Structure):
    _fields_ = _fields(
        (c_int64, "count"),
        (c_int, "dimension"),
        (c_void_p, "coordinates"),
        (c_int, "layout"),
        (c_int64, "ld ghosts"),
        (c_int, "type memory"),
    )


class Term(Structure):
    _fields_ = _fields(
        (c_int, "kind"), (c_int * MAX_DIMENSION, "derivative"), (c_void_p, "coefficient"), (c_int, "output input")
    )


class Boundary(Structure):
    _fields_ = _fields(
        (c_int64, "count"),
        (c_void_p, "kind"),
        (c_int, "memory"),
        (POINTER(Dense), "normal alpha beta"),
        (c_int, "component"),
    )


class Stencils(Structure):
    _fields_ = _fields((c_int64, "rows pairs"), (c_void_p, "start neighbor weight diagonal scale"))


lib = CDLL(_native.__file__)


def _declare(result: Any, names: str, *arguments: Any) -> None:
    for name in names.split():
        function = getattr(lib, f"plu_{name}")
        function.restype, function.argtypes = result, arguments


_handle, _status, _dense, _count = c_void_p, c_int, POINTER(Dense), POINTER(c_int64)

_declare(c_char_p, "version")
_declare(c_int, "gpu_available")
_declare(c_char_p, "result_at", c_int, POINTER(c_int), c_void_p)
_declare(_status, "create cloud_create map_create", POINTER(_handle))
_declare(None, "destroy cloud_destroy operator_destroy map_destroy", _handle)
_declare(c_char_p, "message cloud_message operator_message map_message", _handle)
_declare(_status, "set cloud_set operator_set map_set", _handle, c_char_p, c_char_p)
_declare(_status, "get", _handle, c_char_p, POINTER(c_double))
_declare(_status, "get_text", _handle, c_char_p, POINTER(c_char_p))
_declare(_status, "set_stream", _handle, c_void_p)
_declare(_status, "set_progress", _handle, c_void_p, c_void_p)
_declare(_status, "set_schur", _handle, c_int64, c_void_p, c_int, c_int)
_declare(_status, "set_null_space", _handle, _dense, _dense)
_declare(_status, "set_coordinates schur", _handle, _dense)
_declare(_status, "factor", _handle, POINTER(Sparse))
_declare(_status, "solve schur_forward", _handle, c_int, _dense, _dense)
_declare(_status, "schur_backward", _handle, c_int, _dense, _dense, _dense)
_declare(_status, "backward_error", _handle, c_int, _dense, _dense, POINTER(c_double))
_declare(_status, "condition", _handle, POINTER(c_double))
_declare(_status, "determinant", _handle, POINTER(c_double), _count)
_declare(_status, "inertia", _handle, _count, _count, _count)
_declare(c_char_p, "status_name", c_int)
_declare(_status, "factor_batch", _handle, POINTER(Members), POINTER(Sparse), c_int64)
_declare(_status, "solve_batch", _handle, POINTER(Members), c_int, _dense, c_int64, _dense, c_int64)
_declare(_status, "inertia_batch", _handle, POINTER(Members), c_void_p, c_void_p, c_void_p)
_declare(_status, "rank_deficiency", _handle, _count)
_declare(_status, "get_null_space", _handle, c_int, _dense)
_declare(_status, "get_factors", _handle, POINTER(POINTER(Export)))
_declare(_status, "cloud_set_points", _handle, POINTER(Points))
_declare(_status, "operator_create", _handle, POINTER(_handle))
_declare(_status, "operator_add", _handle, c_double, POINTER(Term))
_declare(_status, "operator_set_boundary", _handle, POINTER(Boundary))
_declare(_status, "operator_set_source operator_set_surface", _handle, _dense)
_declare(_status, "operator_fix_mean", _handle, c_int)
_declare(_status, "operator_build", _handle)
_declare(_status, "operator_stencils", _handle, c_int, c_int, c_int, POINTER(Stencils))
_declare(_status, "operator_factor", _handle, _handle)
_declare(_status, "operator_solve", _handle, _handle, _dense, _dense)
_declare(_status, "map_factor", _handle, POINTER(Points), POINTER(Points))
_declare(_status, "map_apply", _handle, _dense, _dense)
