"""What the factors offer beyond SciPy's."""

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as sla
from numpy.testing import assert_allclose
from samples import DTYPES, assert_solves, dense, laplacian, operated, unsymmetric

import panellu


def test_refactor_keeps_the_analysis_and_drops_the_triangles():
    a, b = laplacian(7), dense((49,))
    lu = panellu.splu(a)
    before = lu.U
    lu.refactor(4 * a)
    assert_solves(4 * a, lu.solve(b), b)
    assert_allclose(lu.U.toarray(), 4 * before.toarray())
    assert (lu.results["analyses"], lu.results["factorizations"]) == (1, 2)
    other = unsymmetric(dtype=np.complex64)
    lu.refactor(other)
    assert_solves(other, lu.solve(b[:40].astype(np.float32)), b[:40])


def test_a_failed_refactor_leaves_no_stale_factors():
    a = laplacian(3)
    lu = panellu.splu(a)
    assert lu.L.shape == (9, 9)
    with pytest.raises(ValueError, match="not finite"):
        lu.refactor(a * np.nan)
    for use in lambda: lu.solve(np.ones(9)), lambda: lu.L:
        with pytest.raises(ValueError, match="no factors"):
            use()


def test_options_can_be_changed():
    lu = panellu.splu(laplacian(3), check=False, threads=1)
    lu.solve(np.ones(9))
    assert np.isnan(lu.results["backward_error"]) and lu.results["threads"] == 1
    lu.set(check=None)
    lu.solve(np.ones(9))
    assert lu.results["backward_error"] <= 1e-14


@pytest.mark.parametrize("dtype", DTYPES)
def test_cholesky_ldlt_and_inertia(dtype):
    half, b = unsymmetric(dtype=dtype), dense((40,), dtype)
    indefinite = half + half.conj().T
    definite = sp.csc_array(indefinite + 40 * sp.eye(40, dtype=dtype))
    for factor, a in (panellu.cholesky, definite), (panellu.ldlt, indefinite):
        factors, eigenvalues = factor(a), np.linalg.eigvalsh(a.toarray())
        assert factors.results["factorization"] == factor.__name__
        assert factors.inertia() == ((eigenvalues > 0).sum(), (eigenvalues < 0).sum(), 0)
        assert_solves(a, factors.solve(b), b)
    with pytest.raises(ValueError, match="definite"):
        panellu.cholesky(indefinite)
    with pytest.raises(ValueError, match="symmetric|Hermitian"):
        panellu.ldlt(half)


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
@pytest.mark.parametrize("scale", [1e-200, -1, 1e200])
def test_determinant_and_condition(dtype, scale):
    a = scale * unsymmetric(41, dtype)
    lu, exact = panellu.splu(a), np.linalg.cond(a.toarray(), 1).real
    assert_allclose(lu.slogdet(), np.linalg.slogdet(a.toarray()), rtol=1e-12)
    assert exact / 3 <= lu.condition() <= exact * (1 + 1e-12)


def test_null_space():
    piece = laplacian(5, neumann=True)
    a = sp.diags(np.arange(1.0, 51)) @ sp.block_diag([piece, piece])
    factors = panellu.Factors(a)
    for trans in "NH":
        basis = factors.null_space(trans)
        assert basis.shape == (50, 2) and np.linalg.matrix_rank(basis) == 2
        assert_allclose(operated(a, trans) @ basis, 0, atol=1e-11)
    with pytest.warns(panellu.NearSingularWarning):
        assert factors.slogdet() == (0, -np.inf)
    assert panellu.ldlt(piece).inertia() == (24, 0, 1)
    assert panellu.splu(laplacian(3)).null_space().shape == (9, 0)


def test_given_null_space_and_coordinates():
    a, b = laplacian(6, neumann=True), dense((36,))
    x = panellu.spsolve(a, b, null_space=np.ones(36), coordinates=np.argwhere(np.ones((6, 6))))
    assert_allclose(x, np.linalg.pinv(a.toarray()) @ b, atol=1e-12)
    with pytest.raises(ValueError, match="coordinates"):
        panellu.splu(laplacian(6), coordinates=np.ones((36, 4)))


@pytest.mark.parametrize("of_a, of_b", [(float, float), (float, complex), (complex, complex)])
@pytest.mark.parametrize("trans", "NTH")
def test_schur_complement(of_a, of_b, trans):
    a, b = sp.csc_array(unsymmetric(dtype=of_a) + 20 * sp.eye(40)), dense((40, 2), of_b)
    kept = [31, 2, 17]
    schur = panellu.Schur(a, kept)
    s = schur.complement()
    assert_allclose(np.linalg.inv(s), np.linalg.inv(a.toarray())[np.ix_(kept, kept)], atol=1e-14)
    x2 = np.linalg.solve(operated(s, trans), schur.forward(b, trans))
    assert_solves(operated(a, trans), schur.backward(b, x2, trans), b)


def test_schur_refuses_bad_unknowns():
    with pytest.raises(TypeError, match="integers"):
        panellu.Schur(laplacian(2), [True, False, False, True])
    with pytest.raises(ValueError, match="twice"):
        panellu.Schur(laplacian(2), [1, 1])


def test_inverse_preconditions():
    a, b = unsymmetric(), dense((40,), complex)
    inverse = panellu.splu(a.astype(np.float32), check="off").inverse()
    steps = []
    x, info = sla.gmres(a.astype(complex), b, M=inverse, callback=steps.append, callback_type="pr_norm")
    assert info == 0 and len(steps) <= 2
    assert_allclose(a @ x, b, atol=1e-4)
    assert_allclose(inverse.H @ a.T.toarray(), np.eye(40), atol=1e-5)


@pytest.mark.parametrize("neumann, sigma, check", [(False, 1.7, "on"), (True, -1e-3, "off")])
def test_inverse_shifts_and_inverts(neumann, sigma, check):
    a = laplacian(60, 1, neumann)
    inverse = panellu.Factors(a - sigma * sp.eye(60), check=check).inverse()
    found = sla.eigsh(a, 3, sigma=sigma, OPinv=inverse, return_eigenvectors=False)
    nearest = sorted(np.linalg.eigvalsh(a.toarray()), key=lambda value: abs(value - sigma))[:3]
    assert_allclose(np.sort(found), np.sort(nearest), atol=1e-10)
