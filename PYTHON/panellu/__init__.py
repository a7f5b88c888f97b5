"""PanelLU: a sparse direct solver for the GPU and the CPU.

`splu`, `spsolve` and `factorized` replace those of `scipy.sparse.linalg`. The module `panellu.meshless` works on point
clouds, and `panellu.torch`, which is imported by name, has a differentiable solve.
"""

from . import meshless
from ._batch import Batch
from ._errors import DeviceError, InaccurateError, NearSingularWarning, SingularError
from ._factors import Factors, cholesky, ldlt
from ._library import lib as _lib
from ._schur import Schur
from ._scipy import factorized, splu, spsolve
from ._system import Inertia

__version__: str = _lib.plu_version().decode()
__all__ = [
    "Batch",
    "DeviceError",
    "Factors",
    "InaccurateError",
    "Inertia",
    "NearSingularWarning",
    "Schur",
    "SingularError",
    "cholesky",
    "factorized",
    "gpu_available",
    "ldlt",
    "meshless",
    "splu",
    "spsolve",
]


def gpu_available() -> bool:
    """Whether this build can use a GPU on this machine."""
    return bool(_lib.plu_gpu_available())
