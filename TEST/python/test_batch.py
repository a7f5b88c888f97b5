"""Many matrices of one pattern."""

import numpy as np
import pytest
from samples import DTYPES, assert_solves, dense, laplacian, operated, unsymmetric

import panellu

COUNT = 11


def varied(a):
    return (a.data * (1 + 0.1 * dense((COUNT, a.nnz), seed=3))).astype(a.dtype)


def member(a, values):
    a = a.copy()
    a.data = values
    return a


@pytest.mark.parametrize("format", ["csr", "csc", "coo"])
@pytest.mark.parametrize("dtype", DTYPES)
def test_each_member_is_solved(format, dtype):
    a = unsymmetric(dtype=dtype).asformat(format)
    values, wide = varied(a), np.result_type(dtype, np.complex64)
    batch = panellu.Batch(a, np.asfortranarray(values))
    assert (batch.shape, batch.dtype) == ((COUNT, 40, 40), dtype)
    sides = dense((COUNT, 80, 3), wide)[:, ::2], dense((COUNT, 40), dtype), dense((40,), wide)
    for trans, b in zip("NTH", sides, strict=True):
        x = batch.solve(b, trans)
        for k in range(COUNT):
            assert_solves(operated(member(a, values[k]), trans), x[k], b[k] if b.ndim > 1 else b)
    assert set(batch.statuses) == {"ok"} and batch.backward_errors.max() <= batch.results["tolerance"]


def test_failures_raise_or_stay_with_their_members():
    a = laplacian(5, neumann=True)
    values = np.outer(np.ones(COUNT), a.data) + np.outer(np.arange(COUNT) - 2, a.data > 0) / 9
    values[6, 3], b = np.nan, dense((COUNT, 25))
    with pytest.raises(ValueError, match="member 6"):
        panellu.Batch(a, values)
    with pytest.raises(panellu.SingularError, match="member 2"):
        panellu.Batch(a, values[:5]).solve(b[:5])
    batch = panellu.Batch(a, values, strict=False)
    x = batch.solve(b)
    failed = batch.statuses != "ok"
    assert batch.statuses[failed].tolist() == ["singular", "bad_argument"]
    assert np.isnan(x[failed]).all() and np.isfinite(x[~failed]).all()

    values[failed] = values[0]
    batch.refactor(values, failed)
    again = batch.solve(b, members=[0, 2])
    assert np.array_equal(again[0], x[0]) and np.isnan(again[1]).all()
    assert_solves(member(a, values[0]), again[2], b[2])
    negative = [(np.linalg.eigvalsh(member(a, row).toarray()) < 0).sum() for row in values]
    assert batch.inertia().negative.tolist() == negative and max(negative) > 0
    assert batch.results["analyses"] == 1


def test_the_pattern_is_copied():
    a = unsymmetric()
    kept, values, b = a.copy(), varied(a), dense((40,))
    batch = panellu.Batch(a, values)
    a.indices[:] = 0
    batch.refactor(2 * values[:3])
    assert_solves(member(kept, 2 * values[2]), batch.solve(b)[2], b)


def test_nothing_to_solve():
    a = unsymmetric()
    assert panellu.Batch(a, np.zeros((0, a.nnz))).solve(np.zeros((0, 40))).shape == (0, 40)
    assert panellu.Batch(a, varied(a)).solve(np.zeros((COUNT, 40, 0))).shape == (COUNT, 40, 0)
    assert panellu.Batch(a[:0, :0], np.zeros((3, 0))).solve(np.zeros(0)).shape == (3, 0)


def test_bad_input_is_named():
    a = unsymmetric()
    batch = panellu.Batch(a, varied(a).astype(np.float32), strict=False)
    for pattern in a.toarray(), a.todia():
        with pytest.raises(TypeError, match="CSR, CSC or COO"):
            panellu.Batch(pattern, varied(a))
    with pytest.raises(ValueError, match="shape"):
        batch.refactor(a.data)
    with pytest.raises(ValueError, match="11 rows of float32"):
        batch.refactor(varied(a), [0])
    with pytest.raises(ValueError, match="incompatible"):
        batch.solve(np.ones((40, COUNT), np.float32))
    with pytest.raises(TypeError, match="Cannot cast"):
        batch.solve(np.ones(40))
    with pytest.raises(IndexError):
        batch.solve(np.ones(40, np.float32), members=[COUNT])
    a.indices[0] = 99
    with pytest.raises(ValueError, match="99"):
        panellu.Batch(a, varied(a), strict=False)
