"""Arrays on the GPU: CuPy's, and the streams and copies of both libraries."""

import json

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from samples import DTYPES, assert_solves, dense, laplacian, operated, unsymmetric

import panellu

if not panellu.gpu_available():
    pytest.skip("needs a GPU", allow_module_level=True)


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def on_device(cupy, a):
    """Made from its arrays, so that CuPy compiles no kernels to convert it."""
    kind = getattr(pytest.importorskip("cupyx.scipy.sparse"), f"{a.format}_matrix")
    if a.format == "coo":
        return kind((cupy.array(a.data), (cupy.array(a.row), cupy.array(a.col))), a.shape)
    return kind((cupy.array(a.data), cupy.array(a.indices), cupy.array(a.indptr)), a.shape)


def test_a_batch_of_cupy(cupy):
    a, b = unsymmetric().tocsr(), dense((9, 40, 2), np.complex128)
    values = np.outer(np.arange(9), a.data)
    batch = panellu.Batch(on_device(cupy, a), cupy.array(values), strict=False)
    x = batch.solve(cupy.array(b), "T").get()
    assert batch.results["device"] == "gpu" and batch.statuses[0] == "singular" and np.isnan(x[0]).all()
    for k in range(1, 9):
        assert_solves(k * a.T, x[k], b[k])


@pytest.mark.parametrize("format", ["csr", "csc", "coo"])
@pytest.mark.parametrize("dtype", DTYPES)
def test_cupy_in_and_out(cupy, format, dtype):
    a, b = unsymmetric(dtype=dtype).asformat(format), dense((40, 3), dtype)
    lu = panellu.splu(on_device(cupy, a))
    assert lu.results["device"] == "gpu"
    for trans, given in zip("NTH", [b, b.copy("F"), b[:, 0]], strict=True):
        assert_solves(operated(a, trans), lu.solve(cupy.array(given), trans).get(), given)
    assert_solves(a, lu.solve(b), b)


def test_cupy_conversions(cupy):
    a, b = unsymmetric(), dense((40, 2), complex)
    for given in a, on_device(cupy, a), cupy.array(a.toarray()):
        assert_solves(a, panellu.spsolve(given, cupy.array(b)).get(), b)
    with pytest.warns(UserWarning, match="singular"):
        assert np.isnan(panellu.spsolve(on_device(cupy, 0 * a), cupy.ones(40)).get()).all()


def test_cupy_derived_results(cupy):
    a, singular = laplacian(6), laplacian(6, neumann=True)
    factors = panellu.cholesky(on_device(cupy, a))
    assert factors.inertia() == (36, 0, 0)
    assert_allclose(factors.slogdet(), np.linalg.slogdet(a.toarray()))
    assert_allclose((factors.L @ factors.U).toarray()[np.ix_(factors.perm_r, factors.perm_c)], a.toarray(), atol=1e-14)
    assert_allclose(panellu.Factors(on_device(cupy, singular)).null_space().get(), np.ones((36, 1)))
    s = panellu.Schur(on_device(cupy, a), [0, 1]).complement().get()
    assert_allclose(np.linalg.inv(s), np.linalg.inv(a.toarray())[:2, :2])


def test_cupy_stream(cupy):
    """The inputs are right only after a delay on the caller's stream, for which no other stream waits."""
    code = 'extern "C" __global__ void delay() { for (long long t = clock64(); clock64() - t < 200000000;); }'
    delay, a, b = cupy.RawKernel(code, "delay"), laplacian(20), dense((400,))
    matrix, given = on_device(cupy, a), cupy.array(b)
    lu = panellu.splu(matrix)
    for scale in 2, 4, 8:
        with cupy.cuda.Stream(non_blocking=True) as stream:
            delay((1,), (1,), ())
            matrix.data *= 2
            lu.refactor(matrix)
            delay((1,), (1,), ())
            given *= 2
            assert_solves(scale * a, lu.solve(given).get(stream), scale * b)


def tensor_of(torch, a):
    a = sp.csr_array(a)
    return torch.sparse_csr_tensor(a.indptr, a.indices, a.data, a.shape, device="cuda")


def test_torch_stream(torch):
    """As CuPy's. An unchecked solve only queues its work."""
    a, b = laplacian(20), dense((400,))
    lu, given = panellu.splu(tensor_of(torch, a), check="off"), torch.tensor(b, device="cuda")
    lu.solve(2 * given)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        lu.solve(2 * given)
        torch.cuda._sleep(1_000_000_000)
        x = lu.solve(3 * given)
        assert not torch.cuda.current_stream().query()
        assert_allclose(a @ x.numpy(force=True), 3 * b, atol=1e-10)


def test_nothing_large_passes_through_the_host(torch, tmp_path):
    a = laplacian(200)
    matrix, b = tensor_of(torch, a), torch.ones(40000, 2, dtype=torch.float64, device="cuda")
    lu = panellu.splu(matrix)
    lu.solve(b)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        lu.refactor(matrix)
        x = lu.solve(b).cpu()
    profile.export_chrome_trace(str(tmp_path / "trace.json"))
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    copies = [event for event in events if event.get("cat") == "gpu_memcpy" and "DtoD" not in event["name"]]
    assert [event["args"]["bytes"] for event in copies if event["args"]["bytes"] > 4096] == [x.nbytes]
    assert_solves(a, x.numpy(), np.ones((40000, 2)))


def test_device_memory_comes_back(torch):
    matrix, free = tensor_of(torch, laplacian(20, 3)), []
    for _ in range(6):
        panellu.spsolve(matrix, torch.ones(8000, device="cuda"))
        free.append(torch.cuda.mem_get_info()[0])
    assert free[-1] >= free[1]
