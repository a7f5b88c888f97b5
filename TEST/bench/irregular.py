"""The irregular systems: on meshes and networks, none a stencil in a box. Each takes its number of nodes."""

from collections.abc import Callable
from itertools import combinations
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp
from grids import Array, Matrix, halton
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import ConvexHull, Delaunay, cKDTree

GENERAL, SYMMETRIC, DEFINITE = range(3)
System: TypeAlias = tuple[Matrix, int]  # A with both triangles, and which of those three it is


def coo(rows: ArrayLike, cols: ArrayLike, values: ArrayLike, shape: tuple[int, int]) -> Matrix:
    return sp.csr_matrix((np.ravel(values), (np.ravel(rows), np.ravel(cols))), shape)


def assemble(unknowns: Array, blocks: Array) -> Matrix:
    """Sums element matrices blocks[e] into the rows and columns unknowns[e]."""
    width, n = unknowns.shape[1], unknowns.max() + 1
    return coo(np.repeat(unknowns, width, axis=1), np.tile(unknowns, width), blocks, (n, n))


class Bracket:
    """Tetrahedra in an L-shaped block with a bore, graded towards the inner edge; nodes in no useful order."""

    def __init__(self, count: int) -> None:
        def inside(p: Array) -> Array:
            return ~((p[:, 0] > 0) & (p[:, 1] > 0)) & (np.hypot(p[:, 0] + 0.5, p[:, 2]) > 0.2)

        points = 2 * np.stack([halton(2 * count, base) for base in (2, 3, 5)], axis=1) - 1
        points[:, :2] *= np.abs(points[:, :2]).max(axis=1, keepdims=True) ** 0.6
        points[:, 2] *= 0.6
        self.points = points[inside(points)][:count]
        cells = np.sort(Delaunay(self.points).simplices, axis=1)
        self.cells = cells[inside(self.points[cells].mean(axis=1))]
        spans = self.points[self.cells[:, 1:]] - self.points[self.cells[:, :1]]
        self.volume = np.abs(np.linalg.det(spans))[:, None, None] / 6
        slopes = np.linalg.inv(spans).transpose(0, 2, 1)
        self.grad = np.concatenate([-slopes.sum(axis=1, keepdims=True), slopes], axis=1)
        self.dots = self.grad @ self.grad.transpose(0, 2, 1)
        self.wall = sp.diags(1.0 * (self.points[:, 1] < -0.9))

    def laplacian(self) -> Matrix:
        return assemble(self.cells, self.volume * self.dots)

    def mass(self) -> Matrix:
        return assemble(self.cells, self.volume * (1 + np.eye(4)) / 20)


def tet(count: int) -> System:
    """Diffusion with linear elements."""
    mesh = Bracket(count)
    return mesh.laplacian() + mesh.wall, DEFINITE


def solid(count: int) -> System:
    """Linear elasticity, 3 unknowns a node."""
    mesh = Bracket(count)
    outer = np.einsum("eia,ejb->eiajb", mesh.grad, mesh.grad)
    blocks = 1.5 * outer + outer.transpose(0, 1, 4, 3, 2) + np.einsum("eij,ab->eiajb", mesh.dots, np.eye(3))
    unknowns = (3 * mesh.cells[:, :, None] + np.arange(3)).reshape(-1, 12)
    return assemble(unknowns, mesh.volume * blocks.reshape(-1, 12, 12)) + sp.kron(mesh.wall, np.eye(3), "csr"), DEFINITE


def surface(count: int) -> System:
    """Smoothing on a closed triangle mesh, as in geometry processing."""
    z, angle = 2 * halton(count, 2) - 1, 2 * np.pi * halton(count, 3)
    points = np.stack([np.sqrt(1 - z * z) * np.cos(angle), np.sqrt(1 - z * z) * np.sin(angle), z], axis=1)
    cells = ConvexHull(points).simplices
    sides = points[cells[:, [2, 0, 1]]] - points[cells[:, [1, 2, 0]]]
    area = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)[:, None, None] / 2
    return assemble(cells, sides @ sides.transpose(0, 2, 1) / (4 * area) + area * np.eye(3) / 3), DEFINITE


def bordered(count: int) -> System:
    """The same surface with no mass term, and the mean fixed by a multiplier: one dense row and column."""
    a, _ = surface(count)
    weight = sp.csr_matrix(a.sum(axis=1))
    return sp.bmat([[a - sp.diags(weight.toarray().ravel()), weight], [weight.T, None]]), SYMMETRIC


def maxwell(count: int) -> System:
    """Curl-curl minus 100 times the mass, with edge elements: indefinite."""
    mesh = Bracket(count)
    i, j = np.array(list(combinations(range(4), 2))).T
    edges = np.unique(mesh.cells[:, i].astype(np.int64) * count + mesh.cells[:, j], return_inverse=True)[1]
    curl, moment = 2 * np.cross(mesh.grad[:, i], mesh.grad[:, j]), (1 + np.eye(4)) / 20

    def term(a: Array, b: Array, c: Array, d: Array) -> Array:
        return moment[a[:, None], c] * mesh.dots[:, b[:, None], d]

    mass = term(i, j, i, j) - term(i, j, j, i) - term(j, i, i, j) + term(j, i, j, i)
    return assemble(edges.reshape(-1, 6), mesh.volume * (curl @ curl.transpose(0, 2, 1) - 100 * mass)), SYMMETRIC


def flow(count: int) -> System:
    """Oseen's equations at viscosity 0.001, with stabilized linear elements."""
    mesh = Bracket(count)
    x, y, z = mesh.points[mesh.cells].mean(axis=1).T
    along = (mesh.grad @ np.stack([y, -x, 0.3 * z * x], axis=1)[:, :, None]).transpose(0, 2, 1)
    momentum = 1e-3 * mesh.laplacian() + assemble(mesh.cells, mesh.volume * np.ones((4, 1)) * along / 4) + mesh.wall
    divergence = sp.hstack(
        [assemble(mesh.cells, mesh.volume * np.ones((4, 1)) * mesh.grad[:, None, :, axis] / 4) for axis in range(3)]
    )
    damping = assemble(mesh.cells, 0.05 * mesh.volume ** (5 / 3) * mesh.dots)
    return sp.bmat([[sp.block_diag([momentum] * 3), divergence.T], [divergence, -damping]]), GENERAL


def barrier(draw: Generator, count: int) -> Matrix:
    """The diagonal that an interior-point method adds near its end."""
    return sp.diags(10.0 ** (draw.choice([-7, 7], count, p=[0.7, 0.3]) + draw.uniform(-1, 1, count)))


def control(count: int) -> System:
    """The KKT system of a bounded control of diffusion: state, control, multiplier. The last block is empty."""
    mesh = Bracket(count)
    state, mass = mesh.laplacian() + mesh.wall, mesh.mass()
    cost = 1e-4 * mass + barrier(np.random.default_rng(1), count) / count
    return sp.bmat([[mass, None, state], [None, cost, -mass], [state, -mass, None]]), SYMMETRIC


def grid_lines(count: int, draw: Generator) -> Matrix:
    """The line-by-bus incidence of a transmission grid: a tree, some loops, a few long lines."""
    places = draw.random((count, 2))
    cells = Delaunay(places).simplices
    pairs = np.unique(np.sort(np.concatenate([cells[:, :2], cells[:, 1:], cells[:, ::2]]), axis=1), axis=0)
    length = np.linalg.norm(places[pairs[:, 0]] - places[pairs[:, 1]], axis=1)
    tree = minimum_spanning_tree(coo(pairs[:, 0], pairs[:, 1], length, (count, count))).tocoo()
    hubs = draw.choice(count, count // 100, replace=False)
    trunks = hubs[cKDTree(places[hubs]).query(places[hubs], 3)[1][:, ::2]]
    ends = np.concatenate([np.stack([tree.row, tree.col], axis=1), pairs[draw.random(len(pairs)) < 0.12], trunks])
    return coo(np.repeat(np.arange(len(ends)), 2), ends, np.tile([1.0, -1.0], len(ends)), (len(ends), count))


def flow_jacobian(lines: Matrix, draw: Generator) -> Matrix:
    """Derivatives of the lines' active and reactive flows by the buses' angles and voltages."""
    susceptance = 10.0 ** draw.uniform(0, 4, lines.shape[0])
    b, g = sp.diags(susceptance) @ lines, sp.diags(susceptance * draw.uniform(0.05, 0.5, len(susceptance))) @ lines
    return sp.bmat([[b, g], [-g, b]])


def power(count: int) -> System:
    """The Jacobian of a power flow."""
    draw = np.random.default_rng(2)
    lines = grid_lines(count, draw)
    return sp.block_diag([lines, lines]).T @ flow_jacobian(lines, draw) + 1e-2 * sp.identity(2 * count), GENERAL


def opf(count: int) -> System:
    """The KKT system of an optimal power flow near its solution. The last block is empty."""
    draw = np.random.default_rng(3)
    lines = grid_lines(count, draw)
    both = sp.block_diag([lines, lines])
    plants = sp.identity(2 * count, format="csc")[:, draw.random(2 * count) < 0.15]
    constraints = sp.bmat([[flow_jacobian(lines, draw), -sp.identity(both.shape[0]), None], [None, both.T, -plants]])
    hessian = sp.block_diag(
        [both.T @ both + 1e-2 * sp.identity(2 * count), barrier(draw, both.shape[0] + plants.shape[1])]
    )
    return sp.bmat([[hessian, constraints.T], [constraints, None]]), SYMMETRIC


def circuit(count: int) -> System:
    """Nodal analysis of logic: local nets with a long tail, one-way gains, supply rails, voltage sources."""
    draw = np.random.default_rng(4)

    def wires(size: int, reach: float) -> tuple[Array, Array]:
        a = draw.integers(count, size=size)
        return a, (a + np.ceil(reach * draw.pareto(1.3, size)).astype(np.int64)) % count

    (a, b), (gate, drain), fed = wires(3 * count // 2, 2), wires(count // 2, 8), draw.integers(count, size=count // 4)
    a, b = np.concatenate([a, fed]), np.concatenate([b, draw.integers(6, size=len(fed))])
    conductance = 10.0 ** draw.uniform(-9, 0, len(a))[:, None, None]
    nodal = assemble(np.stack([a, b], axis=1), conductance * np.array([[1, -1], [-1, 1]]))
    nodal.resize(count, count)
    gain, on = 10.0 ** draw.uniform(-7, -3, len(gate)), 2 + np.sign(draw.normal(size=len(gate)))
    nodal = (
        nodal + coo([drain, drain], [gate, drain], [gain, 0.4 * on * gain], (count, count)) + 1e-9 * sp.identity(count)
    )
    driven = np.concatenate([np.arange(6), 6 + draw.choice(count - 6, count // 100, replace=False)])
    sources = sp.identity(count, format="csr")[driven]
    return sp.bmat([[nodal, sources.T], [sources, None]]), GENERAL


def sweep(count: int) -> System:
    """Upwind transport through the tetrahedra of count / 6 nodes: triangular but for small cycles."""
    mesh = Bracket(count // 6)
    x, y, z = mesh.points[mesh.cells].mean(axis=1).T
    wind = np.stack([1 + 0.3 * y, 0.5 - 0.3 * z, 0.2 + 0.3 * x], axis=1)
    outflow = (-3 * mesh.volume * mesh.grad @ wind[:, :, None]).ravel()
    faces = mesh.cells[:, [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]]].reshape(-1, 3)
    order = np.lexsort(faces.T)
    shared = np.flatnonzero((faces[order[1:]] == faces[order[:-1]]).all(axis=1))
    mine, other = np.concatenate([order[shared], order[shared + 1]]), np.concatenate([order[shared + 1], order[shared]])
    inflow, n = outflow[mine] < 0, len(mesh.cells)
    loss = np.maximum(outflow, 0).reshape(-1, 4).sum(axis=1) + mesh.volume.ravel()
    return coo(mine[inflow] // 4, other[inflow] // 4, outflow[mine[inflow]], (n, n)) + sp.diags(loss), GENERAL


def process(count: int) -> System:
    """A chemical flowsheet: units of 40 equations in a chain with recycles. No symmetry, and no diagonal."""
    draw = np.random.default_rng(5)
    rows = np.repeat(np.arange(count), 5)
    feed = draw.choice([0, 1, -25], len(rows), p=[0.7, 0.298, 0.002])
    cols = ((rows // 40 - feed) * 40 + draw.integers(40, size=len(rows))) % count
    others = coo(rows, cols, draw.uniform(-0.4, 0.4, len(rows)), (count, count))
    units = [sp.diags(10.0 ** draw.uniform(-4, 4, count)) for _ in range(2)]
    return (units[0] @ (others + sp.identity(count)) @ units[1]).tocsr()[draw.permutation(count)], GENERAL


FAMILIES: dict[str, Callable[[int], System]] = {
    family.__name__: family
    for family in (tet, solid, surface, bordered, maxwell, flow, control, opf, power, circuit, sweep, process)
}
