"""Heat in a cube by scikit-fem: a steady state, a sweep over conductivities on one analysis, and the slowest mode."""

import numpy as np
import skfem
from scipy.sparse.linalg import eigsh
from skfem.models import laplace, mass

import panellu

basis = skfem.Basis(skfem.MeshTet.init_tensor(*[np.linspace(0, 1, 9)] * 3), skfem.ElementTetP2())
stiffness, capacity, walls = laplace.assemble(basis), mass.assemble(basis), basis.get_dofs()
mode = np.prod(np.sin(np.pi * basis.doflocs), axis=0)
eigenvalue = 3 * np.pi**2

u = skfem.solve(*skfem.condense(stiffness, capacity @ (eigenvalue * mode), D=walls), solver=panellu.spsolve)
error = abs(u - mode).max()
print(f"steady state of {basis.N} unknowns: error {error:.1e}")
assert error < 1e-2

K, M, _, inner = skfem.condense(stiffness, capacity, D=walls)
factors = panellu.cholesky(M + K)
for conductivity in 0.01, 0.1, 1:
    factors.refactor(M + conductivity * K)
    peak = factors.solve(M @ mode[inner]).max()
    print(f"conductivity {conductivity}: an implicit step leaves {peak:.4f}")
    assert np.isclose(peak, 1 / (1 + conductivity * eigenvalue), rtol=1e-2)
assert factors.results["analyses"] == 1

shifted = panellu.ldlt(K - 40 * M)
(lowest,), _ = eigsh(K, 1, M, sigma=40, OPinv=shifted.inverse())
print(f"{shifted.inertia().negative} eigenvalue below 40: {lowest:.3f}, where the cube has {eigenvalue:.3f}")
assert shifted.inertia().negative == 1 and np.isclose(lowest, eigenvalue, rtol=1e-2)
