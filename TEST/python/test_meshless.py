"""Operators, Poisson's equation and maps, against polynomials that they should get exactly."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import panellu
from panellu import meshless


def square(side=15):
    points = np.argwhere(np.ones((side, side))) / (side - 1)
    normals = (points == 1) * 1.0 - (points == 0)
    inside = ~normals.any(axis=1)
    points[inside] += np.random.default_rng(0).uniform(-0.2, 0.2, (inside.sum(), 2)) / side
    normals[~inside] /= np.linalg.norm(normals[~inside], axis=1, keepdims=True)
    return points, normals, ~inside


POINTS, NORMALS, EDGE = square()
X, Y = POINTS.T
U = X**2 + 3 * X * Y + 2 * Y**2
FLUX = (2 * X + 3 * Y) * NORMALS[:, 0] + (3 * X + 4 * Y) * NORMALS[:, 1]


@pytest.mark.parametrize("options", [{}, {"method": "dcpse", "order": 2, "threads": 1}])
@pytest.mark.parametrize("order", "CF")
def test_operators(options, order):
    points = POINTS.copy(order)
    dx, dy = meshless.gradient(points, **options)
    assert_allclose([dx @ U, dy @ U], [2 * X + 3 * Y, 3 * X + 4 * Y], atol=1e-8)
    assert_allclose(meshless.laplacian(points, **options) @ U, 6, atol=1e-7)
    assert_allclose(meshless.derivative(points, (1, 1), **options) @ U, 3, atol=1e-7)


def test_on_a_line_and_on_a_circle():
    line = np.arange(20)
    assert_allclose(meshless.derivative(line, [2]) @ line**2, 2)
    angle = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    circle = np.column_stack([np.cos(angle), np.sin(angle)])
    assert_allclose(meshless.laplacian(circle, surface=circle) @ circle, -circle, atol=1e-3)


@pytest.mark.parametrize("dtype, tolerance", [(np.float64, 1e-8), (np.float32, 1e-3)])
def test_poisson_with_mixed_conditions(dtype, tolerance):
    dirichlet, robin = X == 0, np.flatnonzero(X == 1)
    value = np.select([X == 0, X == 1], [U, 2 * U + 3 * FLUX], FLUX)
    conditions = {"dirichlet": dirichlet, "neumann": EDGE & (X > 0) & (X < 1), "robin": robin}
    u = meshless.poisson(POINTS.astype(dtype), -6, value, normals=NORMALS, alpha=2, beta=3, **conditions)
    assert_allclose(u, U, atol=tolerance)


def test_poisson_with_fluxes_alone():
    assert_allclose(meshless.poisson(POINTS, -6, FLUX, neumann=EDGE, normals=NORMALS), U - U.mean(), atol=1e-8)


def test_poisson_refuses():
    with pytest.raises(panellu.InaccurateError):
        meshless.poisson(POINTS, np.sin(60 * X) * np.sin(50 * Y), dirichlet=EDGE)
    with pytest.raises(ValueError, match="normal"):
        meshless.poisson(POINTS, 1, neumann=EDGE)
    with pytest.raises(ValueError, match="point 3 has two"):
        meshless.poisson(POINTS, 1, dirichlet=EDGE, neumann=[3])
    with pytest.raises(ValueError, match="no point"):
        meshless.poisson(POINTS, 1)
    with pytest.raises(TypeError, match="complex"):
        meshless.poisson(POINTS, 1j, dirichlet=EDGE)


def test_maps():
    targets = np.random.default_rng(1).random((70, 2))
    assert_allclose(meshless.Map(POINTS, targets)(POINTS), targets, atol=1e-10)
    conservative = meshless.Map(POINTS, targets, constraint="conservative", bounded=True)
    assert conservative(U).min() >= 0 and conservative(U).sum() == pytest.approx(U.sum())
    with pytest.raises(ValueError, match="225 rows"):
        conservative(U[1:])
