"""A sparse solve for PyTorch that is differentiable in the values of A and in b, on the CPU or the GPU.

Members that share their pattern are a `Batch`. Few or unlike ones are factored as one block-diagonal matrix.
"""

import math
import weakref
from typing import Any

import torch
from torch import Tensor

from ._batch import Batch
from ._factors import Factors
from ._library import TRIPLETS
from ._matrix import Matrix
from ._places import place_of

__all__ = ["Solver", "solve"]

_FEWEST_MEMBERS = 8  # fewer would leave most of a batch's lanes empty


class _Factored:
    """Factors with their pattern. While it lives, as it does in an autograd graph, nothing else takes them."""

    def __init__(self, factors: Factors | Batch, row: Tensor, col: Tensor) -> None:
        self.factors, self.row, self.col = factors, row, col


class _Solve(torch.autograd.Function):
    """x = A^-1 b or A^-H b. The gradient is a solve of the other kind, so it can be differentiated again."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, b: Tensor, a: _Factored, adjoint: bool) -> Tensor:
        x = a.factors.solve(b, "H" if adjoint else "N").detach()
        ctx.save_for_backward(values, x)
        ctx.a, ctx.adjoint = a, adjoint
        return x

    @staticmethod
    def backward(ctx: Any, by_x: Tensor) -> tuple[Tensor | None, Tensor, None, None]:
        (values, x), a = ctx.saved_tensors, ctx.a
        by_b = _Solve.apply(values, by_x, a, not ctx.adjoint)
        left, right = (x, by_b) if ctx.adjoint else (by_b, x)
        by_values = -(left[..., a.row, :] * right[..., a.col, :].conj()).sum(-1) if ctx.needs_input_grad[0] else None
        return by_values, by_b, None, None


def _triplets(a: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Rows, columns and values of the block-diagonal matrix that has the members of `a`, in the order of its values."""
    if getattr(a, "layout", None) not in (torch.sparse_coo, torch.sparse_csr, torch.sparse_csc) or a.dense_dim() > 0:
        raise TypeError("A has to be a sparse tensor of scalars, in the layout COO, CSR or CSC")
    if a.dim() < 2 or a.shape[-1] != a.shape[-2]:
        raise ValueError(f"can only factor square matrices, and A has the shape {tuple(a.shape)}")
    n = a.shape[-1]
    if a.layout == torch.sparse_coo:
        a = a.coalesce()
        *batch, row, col = a.indices()
        member = torch.zeros_like(row)
        for index, size in zip(batch, a.shape, strict=False):
            member = member * size + index
        return row + n * member, col + n * member, a.values()
    by_rows = a.layout == torch.sparse_csr
    starts, indices = (a.crow_indices(), a.col_indices()) if by_rows else (a.ccol_indices(), a.row_indices())
    major = torch.repeat_interleave(starts.diff().flatten().long(), output_size=indices.numel())
    minor = indices.flatten() + (major - major % max(n, 1))
    return (major, minor, a.values().flatten()) if by_rows else (minor, major, a.values().flatten())


def _solve_columns(values: Tensor, b: Tensor, a: _Factored, shape: tuple[int, ...]) -> Tensor:
    """b is as `torch.linalg.solve` takes it for an A of that shape. Its further leading dimensions become columns."""
    is_vector = b.dim() == 1 or b.shape == shape[:-1]
    columns = b.unsqueeze(-1) if is_vector else b
    extra = max(columns.dim() - len(shape), 0)
    lead, own = columns.shape[:extra], columns.shape[extra:-1]
    fits = zip(reversed(own[:-1]), reversed(shape[:-2]), strict=False)
    if own[-1:] != shape[-1:] or any(size not in (1, wanted) for size, wanted in fits):
        raise ValueError(f"b is of incompatible size: it has the shape {tuple(b.shape)}, and A has {shape}")
    first, last = tuple(range(extra)), tuple(range(-extra, 0))
    columns = columns.expand(*lead, *shape[:-1], columns.shape[-1]).movedim(first, last)
    flat = columns.reshape(*a.factors.shape[:-1], math.prod(columns.shape[len(shape) - 1 :]))
    x = _Solve.apply(values, flat, a, False).reshape(columns.shape).movedim(last, first)
    return x.squeeze(-1) if is_vector else x


def _promoted(values: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    dtype = torch.promote_types(torch.promote_types(values.dtype, b.dtype), torch.float32)
    return values.to(dtype), b.to(dtype)


def _suits_batch(count: int, options: dict[str, Any]) -> bool:
    """The hints of `Factors` describe the block-diagonal matrix."""
    return count >= _FEWEST_MEMBERS and options.keys().isdisjoint({"coordinates", "null_space"})


def _shared_pattern(row: Tensor, col: Tensor, count: int, n: int) -> Tensor | None:
    """The first member's rows and columns, if all members of the block-diagonal matrix have them."""
    if len(row) % count:
        return None
    offsets = n * torch.arange(count, device=row.device)
    own = torch.stack([row, col]).reshape(2, count, len(row) // count) - offsets[:, None]
    return own[:, 0] if (own == own[:, :1]).all() and (own < n).all() else None


def _matrix(n: int, row: Tensor, col: Tensor, values: Tensor) -> Matrix:
    return Matrix(place_of(values), n, TRIPLETS, row, col, values.detach())


def solve(A: Tensor, b: Tensor, **options: Any) -> Tensor:
    """Solves A x = b with the shapes of `torch.linalg.solve`, for a sparse A of the shape (..., n, n).

    The backward pass reuses the factors, and A's gradient has A's pattern. The options are those of `Factors`.
    """
    row, col, values = _triplets(A)
    values, b = _promoted(values, b)
    count, n = math.prod(A.shape[:-2]), A.shape[-1]
    if _suits_batch(count, options) and (shared := _shared_pattern(row, col, count, n)) is not None:
        (row, col), values = shared, values.reshape(count, shared.shape[1])
        a = _Factored(Batch(_matrix(n, row, col, values[0]), values.detach(), strict=True, **options), row, col)
    else:
        a = _Factored(Factors(_matrix(count * n, row, col, values), **options), row, col)
    return _solve_columns(values, b, a, tuple(A.shape))


class Solver:
    """Solves with many matrices of one pattern, and keeps its analysis from call to call.

    Entry k of the n x n matrix is in row[k] and col[k]; duplicates are summed. The options are those of `Factors`.
    """

    def __init__(self, row: Tensor, col: Tensor, n: int, **options: Any) -> None:
        row, col = torch.as_tensor(row), torch.as_tensor(col)
        if row.dim() != 1 or row.shape != col.shape or row.is_floating_point() or col.is_floating_point():
            raise ValueError("row and col have to be lists of integers, of one length")
        self._indices, self._n, self._options = torch.stack([row, col]).long(), n, options
        if ((self._indices < 0) | (self._indices >= n)).any():
            raise ValueError(f"an index is outside 0 to {n - 1}")
        self._idle: list[Factors] = []
        self._idle_batches: list[tuple[torch.device, Batch]] = []

    def __call__(self, values: Tensor, b: Tensor) -> Tensor:
        """As `solve`, for values of the shape (..., nnz)."""
        if values.shape[-1:] != self._indices.shape[1:]:
            raise ValueError(f"the values have the shape {tuple(values.shape)}, for {self._indices.shape[1]} entries")
        shape, count = (*values.shape[:-1], self._n, self._n), math.prod(values.shape[:-1])
        indices = self._indices = self._indices.to(values.device)
        values, b = _promoted(values, b)
        if _suits_batch(count, self._options):
            values = values.reshape(count, values.shape[-1])
            return _solve_columns(values, b, self._factor_batch(indices, values), shape)
        if count != 1:
            offsets = self._n * torch.arange(count, device=values.device)
            indices = (indices[:, None, :] + offsets[:, None]).flatten(1)
        values = values.flatten()
        return _solve_columns(values, b, self._factor(count * self._n, indices, values), shape)

    def _factor(self, n: int, indices: Tensor, values: Tensor) -> _Factored:
        row, col = indices
        matrix = _matrix(n, row, col, values)
        try:
            factors = self._idle.pop()
        except IndexError:
            factors = Factors(matrix, **self._options)
        else:
            factors.refactor(matrix)
        a = _Factored(factors, row, col)
        weakref.finalize(a, self._idle.append, factors)
        return a

    def _factor_batch(self, indices: Tensor, values: Tensor) -> _Factored:
        """A batch has its own copy of the pattern, which stays on one device."""
        row, col = indices
        try:
            device, batch = self._idle_batches.pop()
        except IndexError:
            device = None
        if device == values.device:
            batch.refactor(values.detach())
        else:
            batch = Batch(_matrix(self._n, row, col, values[0]), values.detach(), strict=True, **self._options)
        a = _Factored(batch, row, col)
        weakref.finalize(a, self._idle_batches.append, (values.device, batch))
        return a
