"""The grids: the PDE systems of PanelLU's gallery, by formula. Each takes its points per side, m."""

from collections.abc import Callable
from functools import reduce
from itertools import product
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.spatial import cKDTree

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = sp.spmatrix


def band(m: int, lower: float, diagonal: float, upper: float) -> Matrix:
    return sp.diags([float(lower), float(diagonal), float(upper)], [-1, 0, 1], shape=(m, m))


def kron(factors: list[Matrix]) -> Matrix:
    return reduce(lambda a, b: sp.kron(a, b, format="csr"), factors)


def axis_sum(operators: list[Matrix]) -> Matrix:
    """Each 1D operator applied along its own axis, summed."""
    eyes = [sp.identity(op.shape[0]) for op in operators]
    return sum(kron(eyes[:k] + [op] + eyes[k + 1 :]) for k, op in enumerate(operators))


def convection_diffusion(m: int, dim: int) -> Matrix:
    return axis_sum([band(m, -1 - 0.3 / k, 2, -1 + 0.3 / k) for k in range(1, dim + 1)])


def helmholtz(m: int) -> Matrix:
    """Ten points a wavelength, 2% damping: complex and indefinite."""
    shift = (2 * np.pi / 10) ** 2 * (1 + 0.02j)
    return axis_sum([band(m, -1, 2, -1)] * 3) - shift * sp.identity(m**3)


def elasticity(m: int) -> Matrix:
    """Trilinear elements, lambda 1.5, mu 1, clamped; 3 unknowns a node, full 3x3 blocks."""
    mass, stiff, mixed = band(m, 1 / 6, 2 / 3, 1 / 6), band(m, -1, 2, -1), band(m, -0.5, 0, 0.5)

    def grad(a: int, b: int) -> Matrix:
        return kron([stiff if k == a == b else mixed if k == a else mixed.T if k == b else mass for k in range(3)])

    pattern = sp.coo_matrix(kron([mass] * 3))
    rows, cols, values = [], [], []
    for a, b in product(range(3), repeat=2):
        block = 1.5 * grad(a, b) + grad(b, a) + (a == b) * sum(grad(k, k) for k in range(3))
        rows.append(3 * pattern.row + a)
        cols.append(3 * pattern.col + b)
        values.append(np.asarray(sp.csr_matrix(block)[pattern.row, pattern.col]).ravel())
    return sp.csr_matrix((np.concatenate(values), (np.concatenate(rows), np.concatenate(cols))))


def stokes(m: int) -> Matrix:
    """Staggered grid, no-slip walls, last pressure dropped; the pressure block is empty."""
    faces, cells = band(m - 1, -1, 2, -1), sp.lil_matrix(band(m, -1, 2, -1))
    cells[0, 0] = cells[-1, -1] = 3
    step, eye = sp.diags([1.0, -1.0], [0, -1], shape=(m, m - 1)), sp.identity(m)
    velocity = sp.block_diag([axis_sum([faces, cells]), axis_sum([cells, faces])])
    divergence = sp.hstack([kron([step, eye]), kron([eye, step])]).tocsr()[:-1]
    return sp.bmat([[velocity, divergence.T], [divergence, None]])


def halton(count: int, base: int) -> Array:
    index, value, scale = np.arange(1, count + 1), np.zeros(count), 1.0
    while index.any():
        scale /= base
        value += scale * (index % base)
        index //= base
    return value


def cloud(m: int, dim: int, radius: float) -> Matrix:
    """Meshless minus-Laplacian on a jittered unit lattice; wall points get identity rows.

    Weights are Gaussian-windowed and exact on quadratics over all points within `radius`.
    """
    points = np.indices((m,) * dim).reshape(dim, -1).T.astype(float)
    n, inner = len(points), ((points > 0) & (points < m - 1)).all(axis=1)
    jitter = np.stack([halton(n, base) for base in (2, 3, 5)[:dim]], axis=1) - 0.5
    points[inner] += 0.4 * jitter[inner]
    powers = np.array([p for p in product(range(3), repeat=dim) if 1 <= sum(p) <= 2])
    target = 2.0 * (powers.max(axis=1) == 2)
    tree, matrix = cKDTree(points), sp.diags(1.0 * ~inner, format="csr")
    for rows in np.array_split(np.flatnonzero(inner), 1 + n // 40000):
        distance, near = tree.query(points[rows], 24 * dim, distance_upper_bound=radius)
        found = np.isfinite(distance) & (distance > 0)
        near = np.where(found, near, rows[:, None])
        offset = points[near] - points[rows, None]
        basis = np.stack([(offset**p).prod(axis=2) for p in powers], axis=2)
        windowed = basis * np.exp(-(offset**2).sum(axis=2, keepdims=True))
        moments = windowed.transpose(0, 2, 1) @ basis
        weight = (windowed @ np.linalg.solve(moments, target[None, :, None]))[..., 0]
        off = sp.csr_matrix((-weight[found], (rows[np.nonzero(found)[0]], near[found])), (n, n))
        matrix = matrix + off + sp.csr_matrix((weight.sum(axis=1), (rows, rows)), (n, n))
    return matrix


FAMILIES: dict[str, Callable[[int], Matrix]] = {
    "cd2d": lambda m: convection_diffusion(m, 2),
    "cd3d": lambda m: convection_diffusion(m, 3),
    "elast3d": elasticity,
    "helm3d": helmholtz,
    "stokes2d": stokes,
    "cloud2d": lambda m: cloud(m, 2, 3.1),
    "cloud3d": lambda m: cloud(m, 3, 2.3),
}
