#!/usr/bin/env python3
"""Times panellu.spsolve beside SciPy's in one run, and what a call from Python costs beyond the library's own time.

    PYTHONPATH=build/python python_scipy.py [NAME]...

A NAME is one of systems.py, such as tet_47 or a Matrix Market file. Each time is the best of the runs in a second.
On a busy machine, OMP_NUM_THREADS=1 makes the systems' times those of the processor.
"""

import os
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp
import scipy.sparse.linalg as sla
from systems import build

import panellu


def best_seconds(clock: Callable[[], float], *calls: Callable[[], object]) -> list[float]:
    """The calls take turns, so that they meet the same machine."""
    best, end = [np.inf] * len(calls), time.perf_counter() + 1
    while time.perf_counter() < end:
        for k, call in enumerate(calls):
            start = clock()
            call()
            best[k] = min(best[k], clock() - start)
    return best


def compare(name: str) -> None:
    matrix = build(name)[0]
    a = sp.csc_array(matrix, dtype=np.result_type(matrix.dtype, np.float64))
    b = a @ np.random.default_rng(0).uniform(1, 2, a.shape[0])
    clock = time.thread_time if os.environ.get("OMP_NUM_THREADS") == "1" else time.perf_counter
    ours, theirs = best_seconds(clock, partial(panellu.spsolve, a, b), partial(sla.spsolve, a, b))
    print(f"| {Path(name).name} | {a.shape[0]} | {1e3 * theirs:.2f} | {1e3 * ours:.2f} | {theirs / ours:.2f} |")


def print_overheads() -> None:
    """On a 2 x 2 system, the whole of a call less the seconds that the library reports for it."""
    a, b = sp.csc_array([[2.0, 1], [0, 2]]), np.ones(2)
    lu = panellu.splu(a)
    calls: dict[str, tuple[Callable[[], object], Callable[[], float]]] = {
        "solve": (partial(lu.solve, b), lambda: lu.results["solve_seconds"]),
        "refactor": (partial(lu.refactor, a), lambda: lu.results["factor_seconds"]),
        "spsolve": (partial(panellu.spsolve, a, b), partial(library_seconds, a, b)),
    }
    for name, (call, inside) in calls.items():
        (whole,) = best_seconds(time.perf_counter, call)
        own = min((call(), inside())[1] for _ in range(1000))
        print(f"{name}: {1e6 * whole:.1f} us, of which {1e6 * (whole - own):.1f} are not the library's")


def library_seconds(a: sp.csc_array, b: object) -> float:
    lu = panellu.splu(a)
    lu.solve(b)
    return float(sum(lu.results[f"{phase}_seconds"] for phase in ("analyze", "factor", "solve")))


if __name__ == "__main__":
    warnings.simplefilter("ignore", sla.MatrixRankWarning)
    print_overheads()
    print("| System | n | SciPy, ms | PanelLU, ms | SciPy over PanelLU |\n|---|--:|--:|--:|--:|")
    for name in sys.argv[1:]:
        compare(name)
