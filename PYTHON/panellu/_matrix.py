"""A caller's sparse matrix as the three arrays that the library reads. They are copied only to change their types."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from ._library import CSC, CSR, INDEX_TYPES, TRIPLETS, TYPES, Sparse
from ._places import NUMPY, Array, DType, Place, Torch, place_of, scalar_type

_SCIPY_FORMATS = {
    getattr(scipy.sparse, f"{name}_{kind}") for name in ("csr", "csc", "coo") for kind in ("array", "matrix")
}


class Matrix(NamedTuple):
    place: Place
    n: int
    format: int
    row: Array
    col: Array
    values: Array

    def packed(self, dtype: DType) -> tuple[Sparse, tuple[Array, ...]]:
        """A view, and the arrays that it needs alive. The library checks what they hold, but cannot see their ends."""
        place, n, format, row, col, values = self
        nnz = len(values)
        expected = (n + 1 if format == CSR else nnz,), (n + 1 if format == CSC else nnz,), (nnz,)
        if (row.shape, col.shape, values.shape) != expected:
            shapes = ", ".join(str(tuple(array.shape)) for array in (row, col, values))
            raise ValueError(f"the rows, columns and values of A have the shapes {shapes}, which do not agree")
        index = place.dtype(row)
        if index not in INDEX_TYPES or index != place.dtype(col):
            index = np.dtype(np.int64)
        row, col, values = arrays = place.packed(row, index), place.packed(col, index), place.packed(values, dtype)
        at = place.address
        view = Sparse(
            n, n, nnz, at(row), at(col), at(values), format, TYPES[dtype], 0, INDEX_TYPES[index], 0, place.memory
        )
        return view, arrays

    @property
    def dtype(self) -> DType:
        return scalar_type(self.place.dtype(self.values))


def _order(shape: tuple[int, ...]) -> int:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"can only factor square matrices, and A has the shape {tuple(shape)}")
    return int(shape[0])


def _of_scipy(a: Any, place: Place) -> Matrix:
    """CuPy's sparse matrices have the same members."""
    n, format = _order(a.shape), a.format
    if format == "csr":
        return Matrix(place, n, CSR, a.indptr, a.indices, a.data)
    if format == "csc":
        return Matrix(place, n, CSC, a.indices, a.indptr, a.data)
    a = a.tocoo()
    return Matrix(place, n, TRIPLETS, a.row, a.col, a.data)


def _of_torch(a: Any, place: Torch) -> Matrix:
    n, a = _order(a.shape), place.detached(a)
    if a.layout == place.torch.sparse_csr:
        return Matrix(place, n, CSR, a.crow_indices(), a.col_indices(), a.values())
    if a.layout == place.torch.sparse_csc:
        return Matrix(place, n, CSC, a.row_indices(), a.ccol_indices(), a.values())
    a = a.to_sparse_coo().coalesce()
    return Matrix(place, n, TRIPLETS, a.indices()[0], a.indices()[-1], a.values())


def matrix_of(a: Any) -> Matrix:
    if type(a) in _SCIPY_FORMATS:
        return _of_scipy(a, NUMPY)
    if isinstance(a, Matrix):
        return a
    place = place_of(a)
    if isinstance(place, Torch):
        return _of_torch(a, place)
    if hasattr(a, "tocoo"):
        return _of_scipy(a, place)
    a = place.adopt(a)
    n = _order(a.shape)
    row, col = a.nonzero()
    return Matrix(place, n, TRIPLETS, row, col, a[row, col])
