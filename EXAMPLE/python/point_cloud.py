"""On scattered points in a disk: Poisson's equation, the gradient of its solution, and a map to other points."""

import numpy as np

from panellu import meshless

k, angle = np.arange(2000), np.linspace(0, 2 * np.pi, 160, endpoint=False)
inside, rim = 0.98 * np.sqrt(k / len(k)) * np.exp(2.39996j * k), np.exp(1j * angle)
z = np.concatenate([inside, rim])
points, on_rim = np.column_stack([z.real, z.imag]), abs(z) > 0.99

u = meshless.poisson(points, f=np.exp(z.real), value=-np.exp(z.real), dirichlet=on_rim)
dx, dy = meshless.gradient(points)
line = np.column_stack([np.linspace(-0.9, 0.9, 50), np.zeros(50)])
on_line = meshless.Map(points, line)(u)

errors = [abs(e).max() for e in (u + np.exp(z.real), dx @ u + np.exp(z.real), on_line + np.exp(line[:, 0]))]
print("errors of u, du/dx and u on a line: {:.0e}, {:.0e}, {:.0e}".format(*errors))
assert max(errors) < 1e-3
