"""The exception or warning for each status of the library. All derive from what SciPy raises in the same place."""

import inspect
import warnings

from numpy.linalg import LinAlgError
from scipy.linalg import LinAlgWarning
from scipy.sparse.linalg import MatrixRankWarning

from . import _native
from ._library import CANCELLED, ERR_ARG, ERR_DEVICE, ERR_FILE, ERR_NOMEM, INACCURATE, NEAR_SINGULAR, SINGULAR


class SingularError(RuntimeError, LinAlgError):
    """There is no meaningful solution."""


class InaccurateError(RuntimeError):
    """The best result that could be found misses its tolerance."""


class DeviceError(RuntimeError):
    """The GPU is absent or has failed."""


class NearSingularWarning(MatrixRankWarning, LinAlgWarning):
    """The matrix is singular to working precision. A solution that comes with this warning does solve the system."""


_ERRORS: dict[int, type[Exception]] = {
    INACCURATE: InaccurateError,
    SINGULAR: SingularError,
    ERR_ARG: ValueError,
    ERR_FILE: OSError,
    ERR_NOMEM: MemoryError,
    ERR_DEVICE: DeviceError,
}


def warn(message: str, category: type[Warning]) -> None:
    """Warns at the line that called the package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def report(status: int, message: str) -> None:
    if status == NEAR_SINGULAR:
        return warn(message, NearSingularWarning)
    if status == CANCELLED:
        _native.reraise()
    raise _ERRORS.get(status, RuntimeError)(message)
