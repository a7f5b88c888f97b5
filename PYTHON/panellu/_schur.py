"""The Schur complement, and the two halves of a solve around it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._handle import Option
from ._library import INDEX_TYPES, lib
from ._places import NUMPY, Array
from ._system import System, transpose_code


class Schur(System):
    """Factors A but for some unknowns. With 2 for those, in the order given, and 1 for the rest, the complement is
    S = A22 - A21 A11^-1 A12. Only A11 has to be regular, and `inertia` is that of A11."""

    def __init__(self, A: Any, unknowns: ArrayLike, **options: Option) -> None:
        super().__init__(options)
        kept = np.asarray(unknowns)
        if kept.ndim != 1 or kept.dtype.kind not in "iu":
            raise TypeError(f"the unknowns have to be a list of integers, not {kept.dtype} of the shape {kept.shape}")
        kept = NUMPY.packed(kept, np.dtype(np.int64))
        self._count = len(kept)
        self._solver.call(lib.plu_set_schur, self._count, NUMPY.address(kept), INDEX_TYPES[kept.dtype], 0)
        self.refactor(A)

    def complement(self) -> Array:
        """S as a dense array, in the library and on the device that A came in."""
        place, dtype = self._place, self.dtype
        s = place.empty((self._count, self._count), dtype)
        self._run(place, lib.plu_schur, place.view(s, dtype))
        return s

    def forward(self, b: Array, trans: str = "N") -> Array:
        """The right side g of S x2 = g, from the b of A x = b."""
        place, b = self._operand("b", b, self.shape[0])
        return self._apply(lib.plu_schur_forward, transpose_code(trans), place, [b], self._count)

    def backward(self, b: Array, x2: Array, trans: str = "N") -> Array:
        """All of x, from b and the solution of S x2 = g."""
        place, b = self._operand("b", b, self.shape[0])
        other, x2 = self._operand("x2", x2, self._count)
        if not place.is_same(other):
            raise TypeError("b and x2 have to be arrays of one library, on one device")
        return self._apply(lib.plu_schur_backward, transpose_code(trans), place, [b, x2], self.shape[0])
