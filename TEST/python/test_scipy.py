"""splu, spsolve and factorized in the place of SciPy's."""

from contextlib import suppress

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as sla
from numpy.testing import assert_allclose, assert_array_equal
from samples import DTYPES, assert_solves, dense, laplacian, operated, unsymmetric

import panellu
from panellu._export import Triangles


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("trans", "NTH")
def test_solve_in_every_layout(dtype, trans):
    a, wide = unsymmetric(dtype=dtype), dense((80, 6), dtype)
    unaligned = np.frombuffer(b"." + wide[:40, 0].tobytes(), dtype, offset=1)
    swapped = wide[:40].astype(wide.dtype.newbyteorder())
    lu = panellu.splu(a)
    for b in wide[:40], wide[:40].copy("F"), wide[::-2, ::2], wide[:40, 0], wide[:40, :1], wide[:40, :0], unaligned:
        x = lu.solve(b, trans)
        assert x.dtype == dtype
        assert_solves(operated(a, trans), x, b)
    assert_array_equal(lu.solve(swapped, trans), lu.solve(wide[:40], trans))


@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("format", ["csr", "csc", "coo", "bsr", "dia", "dok", "lil"])
def test_every_format(format, kind):
    a, b = unsymmetric(), dense((40,))
    given = getattr(sp, f"{format}_{kind}")(a)
    for x in panellu.spsolve(given, b), panellu.splu(given).solve(b), panellu.factorized(given)(b):
        assert_solves(a, x, b)


def test_dense_matrices_and_lists():
    for a in [[0, 2], [4, 1]], np.array([[0, 2], [4, 1]]), sp.csr_matrix([[0, 2], [4, 1]]).todense():
        assert_array_equal(panellu.spsolve(a, [2, 5]), [1, 1])
    assert panellu.spsolve(sp.csr_array((0, 0)), np.zeros(0)).shape == (0,)


@pytest.mark.parametrize("starts", [np.int32, np.int64])
@pytest.mark.parametrize("indices", [np.int32, np.int64])
def test_unsorted_duplicates_are_summed_and_left_alone(starts, indices):
    a = sp.csr_array(([1.0, 2, 3, 4], [1, 0, 0, 1], [0, 3, 4]))
    a.indptr, a.indices, b = a.indptr.astype(starts), a.indices.astype(indices), np.array([6.0, 4])
    arrays = a.data, a.indices, a.indptr, b
    before = [array.tobytes() for array in arrays]
    assert_array_equal(panellu.spsolve(a, b), [1, 1])
    assert [array.tobytes() for array in arrays] == before


@pytest.mark.parametrize("of_a", [bool, np.int8, np.int64, *DTYPES])
@pytest.mark.parametrize("of_b", [np.int64, *DTYPES])
def test_spsolve_has_scipys_types(of_a, of_b):
    a, b = sp.csr_array(np.triu(np.ones((5, 5))).astype(of_a)), (9 * dense((5,), of_b)).astype(of_b)
    x, expected = panellu.spsolve(a, b), sla.spsolve(a, b)
    assert x.dtype == expected.dtype
    assert_allclose(x, expected, atol=100 * np.finfo(x.dtype).eps)


@pytest.mark.parametrize("real, wide", [(np.float32, np.complex64), (np.float64, np.complex128)])
@pytest.mark.parametrize("trans", "NTH")
def test_complex_b_on_real_factors(real, wide, trans):
    a, b = unsymmetric(dtype=real), dense((40, 3), wide)
    x = panellu.splu(a).solve(b, trans)
    assert x.dtype == wide
    assert_solves(operated(a, trans), x, b)


def test_precision_is_not_lost_in_silence():
    with pytest.raises(TypeError, match="Cannot cast"):
        panellu.splu(unsymmetric(dtype=np.float32)).solve(np.ones(40))
    with pytest.raises(TypeError, match="none of which holds"):
        panellu.splu(unsymmetric().astype(np.longdouble))


@pytest.mark.parametrize("kind", [sp.csr_matrix, sp.csc_array])
def test_sparse_b(kind, monkeypatch):
    monkeypatch.setattr(panellu._factors, "_DENSE_ENTRIES", 3 * 80)
    a, b = kind(sp.block_diag([unsymmetric(), unsymmetric()])), sp.coo_array(sp.eye(80, 7))
    x = panellu.spsolve(a, b)
    assert type(x) is kind and x.nnz <= 40 * 7
    assert_solves(a, x.toarray(), b.toarray())
    assert_solves(a.T, panellu.splu(a).solve(b, "T").toarray(), b.toarray())
    for column in b.tocsc()[:, [0]], b.toarray()[:, :1]:
        assert_solves(a, panellu.spsolve(a, column), b.toarray()[:, 0])


def badly_scaled(dtype):
    return sp.diags(np.logspace(-5, 5, 40)) @ unsymmetric(dtype=dtype) @ sp.diags(np.logspace(3, -3, 40))


def saddle(dtype):
    block = unsymmetric(dtype=dtype)
    return sp.bmat([[None, block], [block.conj().T, 1e-3 * sp.eye(40)]])


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("make", [badly_scaled, saddle, lambda dtype: 3 * laplacian(9)])
def test_triangles_and_permutations(make, dtype):
    a = sp.csc_array(make(dtype).astype(dtype))
    lu, n = panellu.splu(a), a.shape[0]
    rows = sp.csc_array((np.ones(n), (lu.perm_r, np.arange(n))))
    columns = sp.csc_array((np.ones(n), (np.arange(n), lu.perm_c)))
    error, size = (rows @ a @ columns - lu.L @ lu.U).toarray(), (abs(lu.L) @ abs(lu.U)).toarray()
    if lu.results["factorization"] == "ldlt":  # 2 x 2 pivots have only a normwise bound
        size = size.max()
    assert np.all(abs(error) <= 50 * np.finfo(dtype).eps * size)
    assert sp.triu(lu.L, 1).nnz == sp.tril(lu.U, -1).nnz == 0 and np.all(lu.L.diagonal() == 1)
    assert (lu.L.format, lu.U.format, lu.L.dtype, lu.U.dtype, lu.shape) == ("csc", "csc", dtype, dtype, (n, n))
    assert lu.L.nnz + lu.U.nnz <= lu.nnz <= 2 * n * n


def miss(a, lu):
    """Of L U from A, in units of A's rounding."""
    permuted = sp.csr_array(a)[np.argsort(lu.perm_r)][:, np.argsort(lu.perm_c)]
    return abs(permuted - lu.L @ lu.U).max() / abs(a).max() / np.finfo(a.dtype).eps


@pytest.mark.parametrize("dtype", DTYPES)
def test_triangles_are_as_good_as_partial_pivotings(dtype):
    """The diagonal is weak, but passes the library's threshold."""
    a = sp.csc_array(sp.diags([1, 0.003, -1.3, 0.7], [-1, 0, 1, 4], (60, 60)).astype(dtype))
    lu, b = panellu.splu(a), dense((60,), dtype)
    assert miss(a, lu) <= 4
    assert lu.L.nnz + lu.U.nnz <= lu.nnz
    assert_solves(a, lu.solve(b), b)


@pytest.mark.parametrize("symmetric", [False, True])
def test_triangles_under_wild_entries(symmetric):
    """Scales can hide growth from the library. A matrix that has changed since is never the one that is factored."""
    rng, n = np.random.default_rng(0), 40
    for _ in range(30):
        a = sp.csc_array(sp.random(n, n, 0.1, random_state=rng) + sp.eye(n, format="csr")[rng.permutation(n)])
        a.data = rng.standard_normal(a.nnz) * 10 ** rng.uniform(-7, 0, a.nnz)
        a = sp.csc_array(a + a.T) if symmetric else a
        assert miss(a, panellu.splu(a)) <= 32
        changed = a.copy()
        lu = panellu.splu(changed)
        changed.data *= 2
        with suppress(panellu.InaccurateError):
            assert miss(a, lu) <= 1e6


def test_growth_that_cannot_be_mended_is_refused(monkeypatch):
    a = sp.csc_array([[1e-9, 1], [1, 1]])
    grown = Triangles(sp.csc_array([[1, 0], [1e9, 1]]), sp.csc_array([[1e-9, 1], [0, 1 - 1e9]]), [0, 1], [0, 1])
    monkeypatch.setattr(panellu._factors, "export", lambda solver, dtype: grown)
    lu = panellu.splu(a)
    a.data *= 2
    with pytest.raises(panellu.InaccurateError, match="has changed"):
        miss(a, lu)


def test_results_multiply_as_scipys_do():
    a, b = unsymmetric().tocsc(), dense((40, 2)).view(np.matrix)
    ours, theirs = panellu.splu(a, check=np.True_), sla.splu(a)
    assert (type(ours.L), type(ours.U), type(ours.solve(b))) == (type(theirs.L), type(theirs.U), type(theirs.solve(b)))
    assert_allclose(ours.solve(b), theirs.solve(b), atol=1e-10)


def test_superlus_arguments():
    shuffle = np.random.default_rng(0).permutation(64)
    a = laplacian(8)[shuffle][:, shuffle]
    assert np.any(panellu.splu(a, "COLAMD", 0.5, 1, 1).perm_c != np.arange(64))
    natural = (
        {"permc_spec": "NATURAL"},
        {"options": {"ColPerm": "NATURAL", "SymmetricMode": True}},
        {"options": {"ColPerm": 0}},
    )
    for arguments in natural:
        lu = panellu.splu(a, **arguments)
        assert_array_equal(lu.perm_c, np.arange(64))
        assert_allclose(lu.L.toarray() * np.sqrt(lu.U.diagonal()), np.linalg.cholesky(a.toarray()), atol=1e-14)
    pivoted = panellu.splu(saddle(np.float64), "NATURAL")
    assert sp.triu(pivoted.L, 1).nnz == sp.tril(pivoted.U, -1).nnz == 0
    with pytest.raises(ValueError, match="permc_spec"):
        panellu.spsolve(a, np.ones(64), "BEST")
    with pytest.raises(ValueError, match="pivot_threshold"):
        panellu.splu(a, diag_pivot_thresh=2)


def test_structurally_singular():
    a = sp.csc_array([[1.0, 2], [0, 0]])
    with pytest.raises(RuntimeError, match="Factor is exactly singular: .*row 1"):
        panellu.splu(a)
    with pytest.warns(sla.MatrixRankWarning, match="row 1"):
        assert np.isnan(panellu.spsolve(a, [1, 1])).all()


def test_a_zero_pivot_raises_as_in_scipy():
    a = sp.csc_array([[1.0, 2], [2, 4]])
    for factor in sla.splu, panellu.splu, panellu.factorized:
        with pytest.raises(RuntimeError, match="Factor is exactly singular"):
            factor(a)
    assert_allclose(panellu.splu(a, null_space=[2, -1]).solve([5, 10]), [1, 2])


def test_singular_by_its_values():
    a = laplacian(6, neumann=True)
    b = a @ dense((36,))
    with pytest.warns(panellu.NearSingularWarning, match="one of many") as caught:
        assert_allclose(a @ panellu.spsolve(a, b), b, atol=1e-12)
    assert [warning.filename for warning in caught] == [__file__]
    with pytest.warns(sla.MatrixRankWarning, match="not in its range"):
        assert np.isnan(panellu.spsolve(a, b + 1)).all()
    with pytest.raises(np.linalg.LinAlgError, match="not in its range"):
        panellu.Factors(a).solve(b + 1)


def damaged(**members):
    a = sp.csr_array([[1.0, 2], [0, 3]])
    vars(a).update({name: np.array(value) for name, value in members.items()})
    return a


@pytest.mark.parametrize(
    "a, b, cause",
    [
        (np.ones((2, 3)), [1, 1], "square"),
        (np.ones(2), [1, 1], "square"),
        (damaged(), [1, 1, 1], "mismatch"),
        (damaged(), 1, "mismatch"),
        (damaged(), np.ones((2, 2, 2)), "too deep"),
        (damaged(), [1, np.nan], "not finite"),
        (damaged(data=[1, np.inf, 1]), [1, 1], "not finite"),
        (damaged(indices=[0, 1]), [1, 1], "do not agree"),
        (damaged(indptr=[0, 3]), [1, 1], "do not agree"),
        (damaged(indptr=[0, 2, 900]), [1, 1], "900"),
        (damaged(indices=[0, 7, 1]), [1, 1], "7"),
    ],
)
def test_bad_input_is_named(a, b, cause):
    with pytest.raises(ValueError, match=cause):
        panellu.spsolve(a, b)


def test_failures_carry_the_librarys_message():
    a, b = unsymmetric(), dense((40,))
    with pytest.raises(ValueError, match="tolerance"):
        panellu.splu(a, tolerence=1)
    with pytest.raises(ValueError, match="trans"):
        panellu.splu(a).solve(b, "C")
    with pytest.raises(panellu.InaccurateError, match="backward error"):
        panellu.spsolve(a, b, tolerance=1e-30)
    with pytest.raises(MemoryError if panellu.gpu_available() else panellu.DeviceError, match="GPU"):
        panellu.splu(a, device="gpu", device_memory_limit=1000)
