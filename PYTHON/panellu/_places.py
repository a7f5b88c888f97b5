"""Where a caller's array lives: in NumPy, CuPy or PyTorch. The last two are never imported, only recognized."""

import sys
from contextlib import AbstractContextManager
from ctypes import c_char
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._library import DEVICE, HOST, TYPES, Dense

Array: TypeAlias = Any  # of any of the three libraries
DType: TypeAlias = np.dtype[Any]


class Place:
    """NumPy's arrays, and the base of the others."""

    memory = HOST

    def adopt(self, array: object) -> Array:
        """As a dense array of this library."""
        return np.asarray(array)

    def dtype(self, array: Array) -> DType:
        dtype: DType = array.dtype
        return dtype

    def packed(self, array: Array, dtype: DType) -> Array:
        """By columns and without gaps; the array itself if it is so already."""
        array = np.asarray(array, dtype, "F")
        return array if array.flags.aligned else array.copy("F")

    def empty(self, shape: tuple[int, ...], dtype: DType) -> Array:
        return np.empty(shape, dtype, "F")

    def address(self, array: Array) -> int:
        return _native.address(array)

    def is_same(self, other: "Place") -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def view(self, packed: Array, dtype: DType) -> Dense:
        """The caller has to keep the array alive."""
        shape = packed.shape
        return Dense(shape[0], shape[1] if len(shape) > 1 else 1, self.address(packed), 0, TYPES[dtype], self.memory)


class Gpu(Place):
    memory = DEVICE
    ordinal: int

    def make_current(self) -> AbstractContextManager[object]:
        raise NotImplementedError

    def stream(self) -> tuple[object, int]:
        """The calling thread's stream, as the object that keeps it alive and as a cudaStream_t."""
        raise NotImplementedError


class CuPy(Gpu):
    def __init__(self, ordinal: int) -> None:
        self.cupy = sys.modules["cupy"]
        self.ordinal = ordinal

    def adopt(self, array: Array) -> Array:
        return array if isinstance(array, self.cupy.ndarray) else array.toarray()

    def packed(self, array: Array, dtype: DType) -> Array:
        with self.make_current():
            return array.astype(dtype, order="F", copy=False)

    def empty(self, shape: tuple[int, ...], dtype: DType) -> Array:
        with self.make_current():
            return self.cupy.empty(shape, dtype, "F")

    def address(self, array: Array) -> int:
        return int(array.data.ptr)

    def make_current(self) -> Any:
        return self.cupy.cuda.Device(self.ordinal)

    def stream(self) -> tuple[object, int]:
        stream = self.cupy.cuda.get_current_stream()
        return stream, stream.ptr


class Torch(Place):
    def __init__(self, device: Any) -> None:
        self.torch = sys.modules["torch"]
        self.device = device

    def detached(self, tensor: Array) -> Array:
        if tensor.requires_grad and self.torch.is_grad_enabled():
            raise RuntimeError("the gradient would be lost here: use panellu.torch.solve, or detach the tensor")
        return tensor.detach()

    def adopt(self, array: Array) -> Array:
        return self.detached(array).to_dense()

    def dtype(self, array: Array) -> DType:
        return np.dtype(str(array.dtype).removeprefix("torch."))

    def packed(self, array: Array, dtype: DType) -> Array:
        array = array.detach().to(getattr(self.torch, dtype.name))
        return array.resolve_conj().resolve_neg().t().contiguous().t()

    def empty(self, shape: tuple[int, ...], dtype: DType) -> Array:
        return self.torch.empty(shape[::-1], dtype=getattr(self.torch, dtype.name), device=self.device).t()

    def address(self, array: Array) -> int:
        return int(array.data_ptr())


class TorchGpu(Torch, Gpu):
    def __init__(self, device: Any) -> None:
        super().__init__(device)
        self.ordinal = device.index

    def make_current(self) -> Any:
        return self.torch.cuda.device(self.device)

    def stream(self) -> tuple[object, int]:
        stream = self.torch.cuda.current_stream(self.device)
        return stream, stream.cuda_stream


NUMPY = Place()


def _is_a(array: object, module: str, name: str) -> bool:
    return isinstance(array, getattr(sys.modules.get(module), name, ()))


def place_of(array: Array) -> Place:
    """Of a dense or a sparse array."""
    if type(array) is np.ndarray:
        return NUMPY
    if _is_a(array, "torch", "Tensor"):
        if array.device.type not in ("cpu", "cuda"):
            raise TypeError(f"a tensor has to be on the CPU or a CUDA device, not on {array.device}")
        return TorchGpu(array.device) if array.is_cuda else Torch(array.device)
    if _is_a(array, "cupy", "ndarray"):
        return CuPy(array.device.id)
    if (sparse := sys.modules.get("cupyx.scipy.sparse")) and sparse.issparse(array):
        return CuPy(array.data.device.id)
    return NUMPY


def scalar_type(dtype: DType) -> DType:
    """The one of the library's four types that holds this one, by SciPy's rule."""
    if dtype in TYPES:
        return dtype
    if dtype.kind not in "biufc" or np.promote_types(dtype, np.float32) not in TYPES:
        raise TypeError(f"PanelLU works in float32, float64, complex64 or complex128, none of which holds {dtype}")
    return np.promote_types(dtype, np.float32)


def borrowed(address: int | None, count: int, dtype: Any) -> Array:
    """The library's own memory on the host, which has to be copied before its handle is used again."""
    if count == 0 or address is None:
        return np.empty(0, dtype)
    return np.frombuffer((c_char * (count * np.dtype(dtype).itemsize)).from_address(address), dtype)
