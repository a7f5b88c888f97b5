"""The library's handles: their lives, options and statuses, and the device and stream on which a solver is called."""

from collections.abc import Callable, Mapping
from ctypes import c_char_p, c_double, c_int, c_void_p
from itertools import count
from typing import Any, NoReturn, TypeAlias

import numpy as np

from . import _native
from ._errors import report
from ._library import lib
from ._places import Gpu, Place

Option: TypeAlias = str | int | float | bool | None

_CHECK_SIGNALS = _native.callback()


def _spelled(value: Option) -> bytes | None:
    if isinstance(value, bool | np.bool_):
        return b"on" if value else b"off"
    return None if value is None else str(value).encode()


class Handle:
    """It serves one thread at a time. A subclass names the prefix of its functions."""

    pointer: c_void_p
    _create: Any
    _destroy: Any
    _message: Any
    _set: Any

    def __init_subclass__(cls, prefix: str) -> None:
        for name in "create", "destroy", "message", "set":
            setattr(cls, f"_{name}", getattr(lib, prefix + name))

    def __init__(self, *parents: c_void_p) -> None:
        self.pointer = c_void_p()
        status = self._create(*parents, self.pointer)
        if status:
            self.report(status)

    def __del__(self) -> None:
        self._destroy(getattr(self, "pointer", None))

    def __reduce__(self) -> NoReturn:
        raise TypeError("of PanelLU's objects only Factors and Map can be pickled: send the arguments instead")

    def report(self, status: int) -> None:
        report(status, self._message(self.pointer).decode(errors="replace"))

    def call(self, function: Callable[..., int], *arguments: object) -> None:
        status = function(self.pointer, *arguments)
        if status:
            self.report(status)

    def set(self, options: Mapping[str, Option]) -> None:
        for name, value in options.items():
            self.call(self._set, name.encode(), _spelled(value))


class Solver(Handle, prefix="plu_"):
    gpu: Gpu | None = None  # of the last array that was on one
    stream: object = None  # the library waits for it when it is given another

    def __init__(self, options: Mapping[str, Option]) -> None:
        super().__init__()
        lib.plu_set_progress(self.pointer, _CHECK_SIGNALS, None)
        if options:
            self.set(options)

    def run(self, place: Place, function: Callable[..., int], *arguments: object) -> None:
        """A call with arrays in that place."""
        if isinstance(place, Gpu):
            if self.gpu is not None and self.gpu.ordinal != place.ordinal:
                raise ValueError(f"the factors work on GPU {self.gpu.ordinal}, but an array is on GPU {place.ordinal}")
            self.gpu = place
        if self.gpu is None:
            return self.call(function, *arguments)
        with self.gpu.make_current():
            stream, address = self.gpu.stream()
            self.call(lib.plu_set_stream, address)
            self.stream = stream
            self.call(function, *arguments)

    def number(self, key: bytes) -> float:
        value = c_double()
        self.call(lib.plu_get, key, value)
        return value.value

    def text(self, key: bytes) -> str:
        text = c_char_p()
        self.call(lib.plu_get_text, key, text)
        return (text.value or b"").decode(errors="replace")

    def results(self) -> dict[str, Any]:
        results: dict[str, Any] = {}
        is_text = c_int()
        for index in count():
            key = lib.plu_result_at(index, is_text, None)
            if key is None:
                break
            results[key.decode()] = self.text(key) if is_text.value else self.number(key)
        return results
