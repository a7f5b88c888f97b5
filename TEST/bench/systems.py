#!/usr/bin/env python3
"""systems.py FOLDER NAME...: writes each system as a .csr file for the drivers in peers/, unless it is there.

A NAME is a grid with its points per side (cd3d_64), an irregular family with its nodes in thousands (tet_300), or a
Matrix Market file. A .csr file holds four int64: n, nnz, 1 if complex or else 0, and 0 if general, 1 if symmetric or
2 if positive definite. Then come int32 row starts, sorted int32 columns from 0, and float64 or complex128 values.
Both triangles are stored.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import grids
import irregular
import numpy as np
import scipy.io
import scipy.sparse as sp
from irregular import GENERAL, SYMMETRIC, System


def build(name: str) -> System:
    family, _, size = name.partition("_")
    if Path(name).is_file():
        a = sp.csr_matrix(scipy.io.mmread(name))
        if a.shape[0] != a.shape[1]:
            sys.exit(f"{name} is not square")
        return a, GENERAL if (a != a.T).nnz else SYMMETRIC
    if family in grids.FAMILIES and size.isdecimal():
        return grids.FAMILIES[family](int(size)), GENERAL
    if family in irregular.FAMILIES and size.replace(".", "", 1).isdecimal():
        a, kind = irregular.FAMILIES[family](round(1000 * float(size)))
        return (a if kind == GENERAL else (a + a.T) / 2), kind
    families = ", ".join([*grids.FAMILIES, *irregular.FAMILIES])
    sys.exit(f"{name} is neither a file nor FAMILY_SIZE, with one of the families {families}")


def write(folder: Path, name: str) -> None:
    """A file gets its name only when it is whole. A Matrix Market file is read each time, since it may have changed."""
    path = folder / f"{Path(name).name}.csr"
    if path.exists() and not Path(name).is_file():
        return
    matrix, kind = build(name)
    a = sp.csr_matrix(matrix, dtype=np.result_type(matrix.dtype, np.float64))
    a.sum_duplicates()
    header = np.array([a.shape[0], a.nnz, np.iscomplexobj(a.data), kind], np.int64)
    unfinished = path.with_suffix(".part")
    with unfinished.open("wb") as file:
        for array in header, a.indptr.astype(np.int32), a.indices.astype(np.int32), a.data:
            array.tofile(file)
    unfinished.rename(path)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(write, Path(sys.argv[1])), dict.fromkeys(sys.argv[2:])))
