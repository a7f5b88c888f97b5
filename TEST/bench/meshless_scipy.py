#!/usr/bin/env python3
"""Times PanelLU's neighbour lists and its default map on the CPU beside SciPy's, on the same points, in one run.

    meshless_scipy.py build/lib/libpanellu.so [--share 0.1] [--cpu-time]

Both sides start from the array of points. Each time is the best of --runs.
"""

import argparse
import ctypes
import functools
import time
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import RBFInterpolator
from scipy.spatial import cKDTree
from scipy.stats import qmc

Array: TypeAlias = NDArray[np.float64]
Result = TypeVar("Result")
INT, LONG, POINTER = ctypes.c_int, ctypes.c_int64, ctypes.c_void_p


class Points(ctypes.Structure):
    _fields_ = (
        ("count", LONG),
        ("dimension", INT),
        ("coordinates", POINTER),
        ("layout", INT),
        ("ld", LONG),
        ("ghosts", LONG),
        ("type", INT),
        ("memory", INT),
    )


class Dense(ctypes.Structure):
    _fields_ = (("rows", LONG), ("cols", LONG), ("values", POINTER), ("ld", LONG), ("type", INT), ("memory", INT))


class Handle:
    """A plu_cloud or plu_map on the CPU."""

    def __init__(self, library: ctypes.CDLL, kind: str) -> None:
        self.library, self.kind, self.pointer = library, kind, POINTER()
        library[f"plu_{kind}_create"](ctypes.byref(self.pointer))
        self.call("set", b"device", b"cpu")

    def call(self, name: str, *arguments: object) -> None:
        if self.library[f"plu_{self.kind}_{name}"](self.pointer, *arguments):
            message = self.library[f"plu_{self.kind}_message"]
            message.restype = ctypes.c_char_p
            raise RuntimeError(message(self.pointer).decode())

    def close(self) -> None:
        self.library[f"plu_{self.kind}_destroy"](self.pointer)


def points(x: Array) -> object:
    return ctypes.byref(Points(len(x), x.shape[1], x.ctypes.data))


def column(values: Array) -> object:
    return ctypes.byref(Dense(len(values), 1, values.ctypes.data))


def our_pairs(library: ctypes.CDLL, x: Array, radius: float) -> int:
    cloud, pairs = Handle(library, "cloud"), ctypes.c_double()
    cloud.call("set_points", points(x))
    cloud.call("find_within", ctypes.c_double(radius), None)
    cloud.call("get", b"pairs", ctypes.byref(pairs))
    cloud.close()
    return int(pairs.value)


def our_map(library: ctypes.CDLL, sources: Array, values: Array, targets: Array) -> Array:
    mapping, mapped = Handle(library, "map"), np.empty(len(targets))
    mapping.call("factor", points(sources), points(targets))
    mapping.call("apply", column(values), column(mapped))
    mapping.close()
    return mapped


def scipy_map(sources: Array, values: Array, targets: Array) -> Array:
    return np.asarray(RBFInterpolator(sources, values, neighbors=50)(targets))


def best_time(options: argparse.Namespace, work: Callable[[], Result]) -> tuple[float, Result]:
    clock = time.process_time if options.cpu_time else time.perf_counter
    times = []
    for _ in range(options.runs):
        start = clock()
        result = work()
        times.append(clock() - start)
    return min(times), result


def halton(count: int) -> Array:
    return np.ascontiguousarray(qmc.Halton(3, scramble=False).fast_forward(1).random(count))


def compare_lists(library: ctypes.CDLL, options: argparse.Namespace) -> None:
    x, radius = halton(round(1e6 * options.share)), 0.02 / options.share ** (1 / 3)
    ours, pairs = best_time(options, lambda: our_pairs(library, x, radius))
    print(f"Sorted lists of {len(x)} points, {pairs} pairs: {ours:.3f} s")
    rivals: dict[str, tuple[Callable[[], Any], Callable[[Any], int]]] = {
        "query_ball_point, sorted, all cores": (
            lambda: cKDTree(x).query_ball_point(x, radius, return_sorted=True, workers=-1),
            lambda lists: sum(map(len, lists)) - len(x),
        ),
        "query_pairs, each pair once, unsorted": (
            lambda: cKDTree(x).query_pairs(radius, output_type="ndarray"),
            lambda half: 2 * len(half),
        ),
    }
    for name, (work, count) in rivals.items():
        theirs, found = best_time(options, work)
        print(f"  cKDTree.{name}: {count(found)} pairs, {theirs:.3f} s, {theirs / ours:.1f} times as long")


def compare_maps(library: ctypes.CDLL, options: argparse.Namespace) -> None:
    n = round(1e5 * options.share)
    for name, x in ("Halton", halton(2 * n)), ("random", np.random.default_rng(1).random((2 * n, 3))):
        exact = np.sin(2 * x[:, 0] + 1) * np.cos(3 * x[:, 1]) * np.exp(x[:, 2])
        ours, mapped = best_time(options, functools.partial(our_map, library, x[:n], exact[:n], x[n:]))
        print(f"Map from {n} to {n} {name} points: error {np.abs(mapped - exact[n:]).max():.2e}, {ours:.3f} s")
        theirs, mapped = best_time(options, functools.partial(scipy_map, x[:n], exact[:n], x[n:]))
        error = np.abs(mapped - exact[n:]).max()
        print(f"  RBFInterpolator, 50 neighbours: error {error:.2e}, {theirs:.3f} s, {theirs / ours:.1f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", help="the path of libpanellu.so")
    parser.add_argument("--share", type=float, default=1, help="scales the numbers of points")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--cpu-time", action="store_true", help="add up the threads' times instead of the wall's")
    options = parser.parse_args()
    library = ctypes.CDLL(options.library)
    compare_lists(library, options)
    compare_maps(library, options)


if __name__ == "__main__":
    main()
