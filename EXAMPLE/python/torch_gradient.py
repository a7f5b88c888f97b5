"""Checks the gradient of a solve, then finds a rod's conductivities from its temperatures. Takes a GPU if it can."""

import torch

import panellu.torch

device = "cuda" if torch.cuda.is_available() and panellu.gpu_available() else "cpu"
n = 12
node = torch.arange(n, device=device)
rod = panellu.torch.Solver(torch.cat([node, node[1:], node[:-1]]), torch.cat([node, node[:-1], node[1:]]), n)


def temperatures(conductivity: torch.Tensor, sources: torch.Tensor) -> torch.Tensor:
    """The n + 1 pieces of the rod join n nodes to each other and to two cold ends."""
    diagonal, beside = conductivity[:-1] + conductivity[1:], -conductivity[1:-1]
    return rod(torch.cat([diagonal, beside, beside]), sources)


torch.manual_seed(0)
true = 1 + torch.rand(n + 1, dtype=torch.float64, device=device)
sources = torch.randn(n, 4, dtype=torch.float64, device=device)
assert torch.autograd.gradcheck(temperatures, (true.clone().requires_grad_(), sources.clone().requires_grad_()))
print(f"the gradient agrees with finite differences on {device}")

measured = temperatures(true, sources)
logarithm = torch.zeros_like(true, requires_grad=True)
optimizer = torch.optim.LBFGS([logarithm], max_iter=200, tolerance_change=1e-14, line_search_fn="strong_wolfe")


def misfit() -> torch.Tensor:
    optimizer.zero_grad()
    loss = (temperatures(logarithm.exp(), sources) - measured).square().sum()
    loss.backward()
    return loss.detach()


optimizer.step(misfit)
error = (logarithm.detach().exp() - true).abs().max().item()
print(f"the conductivities are found to {error:.0e}")
assert error < 1e-4
