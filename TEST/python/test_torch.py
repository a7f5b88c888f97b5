"""PyTorch's tensors, and the differentiable solve."""

import subprocess
import sys

import numpy as np
import pytest
from samples import assert_solves, dense, operated, unsymmetric

import panellu

torch = pytest.importorskip("torch")
pytest.importorskip("panellu.torch")
LAYOUTS = [torch.sparse_csr, torch.sparse_csc, torch.sparse_coo]


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not (torch.cuda.is_available() and panellu.gpu_available()):
        pytest.skip("needs a GPU")
    return request.param


def members(batch, device, dtype=np.float64, n=6):
    """Dense matrices whose patterns differ, with equally many entries."""
    first = unsymmetric(n, dtype).toarray()
    stack = np.array([(k + 1) * np.roll(first, k, axis=0) for k in range(int(np.prod(batch)))], dtype)
    return torch.tensor(stack.reshape(*batch, n, n), device=device)


def random(shape, device, dtype=np.float64):
    return torch.tensor(dense(shape, dtype, seed=5), device=device)


@pytest.mark.parametrize("layout", [*LAYOUTS, torch.strided])
@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
def test_splu_takes_tensors(device, layout, dtype):
    a = members((), device, dtype, 40)
    b = random((80, 3), device, np.result_type(dtype, np.complex64))[::2].conj()
    lu = panellu.splu(a if layout == torch.strided else a.to_sparse(layout=layout))
    assert lu.results["device"] == {"cpu": "cpu", "cuda": "gpu"}[device]
    for trans, given in zip("NTH", [b, b[:, 0], b.imag], strict=True):
        x = lu.solve(given, trans)
        assert x.device == b.device
        assert_solves(operated(a.numpy(force=True), trans), x.numpy(force=True), given.numpy(force=True))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "batch, shape",
    [((), (6,)), ((), (6, 2)), ((), (4, 3, 6, 2)), ((3,), (3, 6)), ((9,), (6,)), ((2, 3), (4, 1, 3, 6, 2))],
)
def test_shapes_are_those_of_the_dense_solve(device, layout, batch, shape):
    a, b = members(batch, device), random(shape, device)
    torch.testing.assert_close(panellu.torch.solve(a.to_sparse(layout=layout), b), torch.linalg.solve(a, b))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("batch", [(), (2,)])
def test_the_gradient_of_a_sparse_leaf(device, layout, batch):
    a, b = members(batch, device, np.complex128), random((*batch, 6), device)
    sparse = a.to_sparse(layout=layout).requires_grad_()
    (gradient,) = torch.autograd.grad(panellu.torch.solve(sparse, b).abs().sum(), sparse)
    torch.linalg.solve(a.requires_grad_(), b.to(a.dtype)).abs().sum().backward()
    assert gradient.layout == layout
    torch.testing.assert_close(gradient.to_dense(), a.grad * (a != 0))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(6,), (2, 5, 6), (3, 1, 5, 6, 2)])
def test_members_of_one_pattern_are_a_batch(device, layout, shape):
    a = members((), device, np.complex128) * (3 + random((2, 5, 6, 6), device) / 4)
    sparse, b = a.to_sparse(layout=layout).requires_grad_(), random(shape, device, np.complex128)
    x, expected = panellu.torch.solve(sparse, b), torch.linalg.solve(a.requires_grad_(), b)
    torch.testing.assert_close(x, expected)
    (gradient,) = torch.autograd.grad(x.abs().sum(), sparse)
    expected.abs().sum().backward()
    torch.testing.assert_close(gradient.to_dense(), a.grad * (a != 0))
    a = a.detach()
    a[1, 2, 0] *= torch.nan ** (a[1, 2, 0] != 0)
    with pytest.raises(ValueError, match="member 7"):
        panellu.torch.solve(a.to_sparse(layout=layout), b)


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
@pytest.mark.parametrize("batch", [(), (2,), (3, 3)])
def test_first_and_second_derivatives(device, dtype, batch):
    solver = panellu.torch.Solver([0, 1, 2, 0, 2, 2], [1, 2, 0, 0, 0, 1], 3)  # with a duplicate
    values = (3 + random((*batch, 6), device, dtype)).requires_grad_()
    b = random((*batch, 3, 2), device, dtype).requires_grad_()
    assert torch.autograd.gradcheck(solver, (values, b), fast_mode=True)
    assert torch.autograd.gradgradcheck(solver, (values, b), fast_mode=True)


def test_factors_and_analysis_are_reused(device):
    a, b = members((), device).to_sparse(), random((6,), device)
    solver, values = panellu.torch.Solver(*a.indices(), 6), a.values().clone().requires_grad_()
    for step in 1, 2, 3:
        solver(step * values, b).sum().backward()
        solver(step * values.expand(8, -1), b).sum().backward()
    for factors in *solver._idle, solver._idle_batches[0][1]:
        assert (factors.results["analyses"], factors.results["factorizations"]) == (1, 3)
    assert len(solver._idle) == len(solver._idle_batches) == 1


def test_a_later_call_leaves_the_factors_of_a_live_graph(device):
    a, b = members((), device), random((6,), device).requires_grad_()
    solver = panellu.torch.Solver(*a.nonzero().T, 6)
    first, second = solver(a[a != 0], b), solver(2 * a[a != 0], b)
    expected = torch.linalg.solve(a.T, torch.ones_like(b))
    torch.testing.assert_close(torch.autograd.grad(first.sum(), b)[0], expected)
    torch.testing.assert_close(torch.autograd.grad(second.sum(), b)[0], expected / 2)


def test_bad_input_is_named(device):
    a, b = members((2,), device), random((6,), device)
    with pytest.raises(TypeError, match="sparse tensor"):
        panellu.torch.solve(a, b)
    with pytest.raises(ValueError, match="incompatible"):
        panellu.torch.solve(a.to_sparse(), b.expand(3, 6))
    with pytest.raises(ValueError, match="outside"):
        panellu.torch.Solver([0, 2], [0, 1], 2)
    with pytest.raises(TypeError, match="bfloat16"):
        panellu.splu(a[0].bfloat16())
    for pair in (a[0].clone().requires_grad_(), b), (a[0], b.clone().requires_grad_()):
        with pytest.raises(RuntimeError, match="gradient would be lost"):
            panellu.spsolve(*pair)
    a[1, 0] = 0
    with pytest.raises(panellu.SingularError, match="row 6"):
        panellu.torch.solve(a.to_sparse(), b)


@pytest.mark.parametrize("modules", ["torch, panellu", "panellu, torch"])
def test_both_openmp_runtimes_work(modules):
    script = f"""import {modules}, scipy.sparse as sp
line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (20, 20))
a = sp.kronsum(sp.kronsum(line, line), line)
for _ in range(2):
    x = torch.tensor(panellu.spsolve(a, a @ torch.ones(8000).numpy(), threads=2)).repeat(100)
    assert (x - 1).abs().max() < 1e-12"""
    assert subprocess.run([sys.executable, "-c", script], timeout=300, check=False).returncode == 0
