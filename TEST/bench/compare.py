#!/usr/bin/env python3
"""Measures the tables of DOC/performance.md, and prints them in Markdown. It needs NumPy, SciPy and a configured build.

The other solvers are found as CMake finds libraries, so name their prefixes in CMAKE_PREFIX_PATH. A ratio is the other
solver's figure over PanelLU's. If anything fails or is missing, the rest is still measured, and the exit status is 1.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from runs import ONE_THREAD, Runner, Unavailable, launcher
from tables import MEAN, Results, label_of, print_figures, print_ratios, print_table, ratio_cell, ratios_to_best, show

GRIDS = "cd2d_100 cd2d_1000 cd3d_64 cd3d_100 elast3d_40 helm3d_64 stokes2d_400 cloud2d_700 cloud3d_50"
CPU_GRIDS = "cd2d_1000 cd3d_48 elast3d_24 stokes2d_400 cloud2d_300 cloud3d_30"
MESHES = "tet_400 solid_100 surface_1000 maxwell_50 flow_60 control_100"
SYMMETRIC = "tet_400 solid_100 surface_1000 maxwell_50 control_100 opf_80"
CPU_SYMMETRIC = "tet_150 solid_40 surface_500 maxwell_25 control_30"
NETWORKS = "bordered_500 power_200 circuit_500 sweep_300 process_100"
BATCHES = {"power_5": 256, "opf_1": 256, "tet_2": 1024, "circuit_1": 4096}  # with their members
GPU_WARM_UP = ["cd3d_44", "helm3d_44", "tet_30", "maxwell_4"]  # real and complex LU, Cholesky, and LDL^T
CPU_WARM_UP = ["cd3d_10"]
PHASES = ["analysis", "first factorization", "refactor", "solve"]

Names = Sequence[str]


def keep_best(best: Results, results: Results) -> None:
    for name, figures in results.items():
        best[name] = {column: min(value, best.get(name, figures)[column]) for column, value in figures.items()}


def solved(results: Results) -> Results:
    """A CPU peer counts only where it solves the system without refinement."""
    return {name: figures for name, figures in results.items() if figures["backward error"] <= 1e-8}


def compare_with_cudss(run: Runner, names: Names) -> tuple[Results, Results]:
    programs = {"PanelLU": run.program("bench_peer_panellu"), "cuDSS": run.program("bench_peer_cudss")}
    files, warm_up = run.system_files(names), list(run.system_files(GPU_WARM_UP).values())
    results = {solver: run.drive([program, "-d"], warm_up, files) for solver, program in programs.items()}
    columns = [*PHASES, "solve32", "first solution", "device GB"]
    print_ratios("cuDSS over PanelLU", results["PanelLU"], [results["cuDSS"]], columns)
    print_figures(names, results, [*columns, "checked solve", "nnz(LU)", "flops", "backward error"])
    return results["PanelLU"], results["cuDSS"]


def beside_cudss(run: Runner, args: argparse.Namespace, names: Names) -> None:
    compare_with_cudss(run, names)


def symmetric(run: Runner, args: argparse.Namespace, names: Names) -> None:
    """The KKT systems of the family opf stand apart: cuDSS gets them wrong, and so does less work on them."""
    ours, theirs = compare_with_cudss(run, names)
    kkt = {name: figures for name, figures in ours.items() if name.startswith("opf_")}
    others = {name: figures for name, figures in ours.items() if name not in kkt}
    summary = {
        "refactor, cuDSS over PanelLU": ratios_to_best(ours, [theirs], "refactor"),
        "first factorization without opf, likewise": ratios_to_best(others, [theirs], "first factorization"),
        "first solution on opf, likewise": ratios_to_best(kkt, [theirs], "first solution"),
        "device memory, PanelLU over cuDSS": ratios_to_best(theirs, [ours], "device GB"),
    }
    rows = [
        [label, *(f"{ratio:.2f}" for ratio in (ratios[MEAN], min(ratios.values()), max(ratios.values())))]
        for label, ratios in summary.items()
        if ratios
    ]
    print_table(["Ratio", MEAN, "least", "greatest"], rows)


def batches(peer: str, run: Runner, args: argparse.Namespace, names: Names) -> None:
    """A system that is not among the table's own gets 256 members. The backward error is the first member's."""
    programs = {solver: run.program(f"bench_peer_{solver.lower()}") for solver in ("PanelLU", peer)}
    flags, warm_up = ["-d"] if peer == "cuDSS" else [], list(run.system_files(["cd2d_10"]).values())
    results: dict[str, Results] = {solver: {} for solver in programs}
    for name, file in run.system_files(names).items():
        for solver, program in [*programs.items()] * (args.rounds or (1 if flags else 2)):
            keep_best(
                results[solver], run.drive([program, *flags, "-b", BATCHES.get(name, 256)], warm_up, {name: file})
            )
    columns = ["refactor", "solve", *(["device GB"] if flags else [])]
    print_ratios(f"{peer} over PanelLU", results["PanelLU"], [results[peer]], columns)
    print_figures(names, results, ["analysis", *columns, "checked solve", "backward error"])


def ceilings(run: Runner, args: argparse.Namespace, names: Names) -> None:
    results, rows = run.bench(names, "--device", "gpu"), []
    for name, figures in results.items():
        tflops = 1e-9 * figures["flops"] / figures["refactor"]
        tbytes = 1e-9 * figures["factor bytes"] / figures["solve"]
        rows.append(
            [name, f"{show(tflops)} ({tflops / args.tflops:.1%})", f"{show(tbytes)} ({tbytes / args.tbytes:.1%})"]
        )
    print_table(["System", "Refactor, Tflop/s", "Solve, TB/s"], rows)
    print_figures(names[-1:], {"PanelLU": results}, [*PHASES, "device GB", "nnz(LU)"])


def options(run: Runner, args: argparse.Namespace, names: Names) -> None:
    """Mixed precision on all the systems; the limit on the one that takes the most memory."""
    default, rows = run.bench(names, "--device", "gpu"), []
    largest = sorted(default, key=lambda name: default[name]["device GB"])[-1:]
    columns = ["first factorization", "refactor", "checked solve", "device GB"]
    for option, systems in ("precision=mixed", list(default)), ("device_memory_limit=6e9", largest):
        for name, figures in run.bench(systems, "--device", "gpu", "--set", option).items():
            rows.append([name, f"`{option}`", *(f"{show(figures[c])} ({show(default[name][c])})" for c in columns)])
    heading = ["System", "Option", "First factorization, ms", "Refactor, ms", "Checked solve, ms", "Device GB"]
    print_table(heading, rows, labels=2)


def beside_cpu_peers(default_peers: str, run: Runner, args: argparse.Namespace, names: Names) -> None:
    solvers = ["PanelLU", *(args.peers or default_peers).split(",")]
    programs = {solver: run.program(f"bench_peer_{solver.lower()}") for solver in solvers}
    files, warm_up = run.system_files(names), list(run.system_files(CPU_WARM_UP).values())
    results: dict[str, Results] = {solver: {} for solver in programs}
    for _ in range(args.rounds or 2):
        for solver, program in programs.items():
            keep_best(results[solver], run.drive([program], warm_up, files))
    ours, *peers = results.values()
    print_ratios("best peer over PanelLU", ours, [solved(peer) for peer in peers], [*PHASES, "first solution"])
    print_figures(names, results, [*PHASES, "first solution", "backward error"])


def memory(run: Runner, args: argparse.Namespace, names: Names) -> None:
    program, rows = run.program("panellu"), []
    for name, figures in run.bench(names, "--device", "cpu").items():
        analysis = run.peak_bytes([program, "info", name, "--analyze", "--device", "cpu"])
        whole = run.peak_bytes([program, "solve", name, "--device", "cpu"])
        numbers = figures["analysis"], 1e-9 * analysis, 1e-9 * whole, whole / figures["factor bytes"]
        rows.append([name, *map(show, numbers)])
    print_table(["System", "Analysis, ms", "Its peak, GB", "Peak of a solution, GB", "Peak over factors"], rows)


def beside_mpi_peers(run: Runner, args: argparse.Namespace, names: Names) -> None:
    programs = {"SuperLU_DIST": run.program("bench_peer_superlu_dist"), "MUMPS": run.program("bench_peer_mumps_mpi")}
    files, warm_up = run.system_files(names), list(run.system_files(CPU_WARM_UP).values())
    ours: Results = {}
    others: dict[str, Results] = {other: {} for other in ("One rank", *programs)}
    for _ in range(args.rounds or 3):
        for best, ranks in (others["One rank"], 1), (ours, args.ranks):
            keep_best(best, run.bench(names, "--device", "cpu", ranks=ranks, **ONE_THREAD))
        for peer, program in programs.items():
            keep_best(others[peer], solved(run.drive([*launcher(args.ranks), program], warm_up, files, **ONE_THREAD)))
    ratios = [ratios_to_best(ours, [results], "refactor") for results in others.values()]
    rows = [
        [name, show(ours.get(name, {}).get("refactor")), *(ratio_cell(column, name) for column in ratios)]
        for name in [*ours, MEAN]
    ]
    print_table(["System", "PanelLU, ms", *(f"{other} over it" for other in others)], rows)


def scaling(run: Runner, args: argparse.Namespace, names: Names) -> None:
    cores, rows = len(os.sched_getaffinity(0)), []
    ways = [  # with the device, the ranks (0 is without MPI) and the threads of each
        ("1 thread", "cpu", 0, 1),
        (f"{cores} threads", "cpu", 0, cores),
        (f"{cores} ranks of one thread", "cpu", cores, 1),
        ("the GPU, 1 rank", "gpu", 1, cores),
        *((f"the GPU, shared by {ranks} ranks", "gpu", ranks, max(1, cores // ranks)) for ranks in (2, 4)),
    ]
    for way, device, ranks, threads in ways:
        for figures in run.bench(names[:1], "--device", device, ranks=ranks, OMP_NUM_THREADS=str(threads)).values():
            rows.append([way, *(show(figures[phase]) for phase in ("analysis", "refactor", "solve"))])
    print_table(["Run on", "Analysis", "Refactor", "Solve"], rows)


def analysis_on_ranks(run: Runner, args: argparse.Namespace, names: Names) -> None:
    """A rank for each core beside a thread for each. The peaks are those of a whole solution."""
    cores, program, rows = len(os.sched_getaffinity(0)), run.program("bench_ranks"), []
    for name, file in run.system_files(names).items():
        threads = run.reports_of([program, file, 3], OMP_NUM_THREADS=str(cores))
        ranks = run.reports_of([*launcher(cores), program, file], **ONE_THREAD)
        for alone, spread in zip(threads, ranks, strict=False):
            first, mean, most = spread["peak"]
            times = [show(1e3 * report["analysis"]) for report in (alone, spread)]
            ratios = [
                spread["analysis"] / alone["analysis"],
                spread["flops"] / alone["flops"],
                first / mean,
                most / mean,
            ]
            rows.append([label_of(name), *times, *(f"{ratio:.2f}" for ratio in ratios), show(1e-6 * mean)])
    heading = [f"{cores} threads, ms", f"{cores} ranks, ms", "Time over threads'", "Flops over threads'"]
    print_table(["System", *heading, "Rank 0's peak over mean", "Highest over mean", "Mean, MB"], rows)


def from_the_host(run: Runner, args: argparse.Namespace, names: Names) -> None:
    """A first solution through pdgssvx in a warm process, and the command's from its start, on a Matrix Market file."""
    driver, command, rows = run.program("bench_peer_pdgssvx"), run.program("panellu"), []
    warm_up = list(run.system_files(GPU_WARM_UP[:1]).values())
    results = run.drive([driver, "-r", 1], warm_up, run.system_files(names))
    for name in names:
        file = Path(name) if Path(name).is_file() else run.build / "bench" / f"{name}.mtx"
        if not file.exists():
            run.output_of([command, "convert", name, file])
        start = time.perf_counter()
        for report in run.reports_of([command, "solve", file, "--json"]):
            seconds = time.perf_counter() - start, sum(report["seconds"].values())
            through_pdgssvx = show(results.get(name, {}).get("first solution"))
            rows.append([label_of(name), through_pdgssvx, *(show(1e3 * s) for s in seconds), report["device"]])
    print_table(["System", "`pdgssvx`, ms", "`panellu solve`, ms", "Of that in the solver", "Its device"], rows)


def quote(text: str) -> None:
    print(f"```text\n{text}```\n", flush=True)


def meshless(run: Runner, args: argparse.Namespace, names: Names) -> None:
    quote(run.output_of([run.program("bench_meshless"), "gpu", args.share]))


def meshless_beside_scipy(run: Runner, args: argparse.Namespace, names: Names) -> None:
    run.program("panellu")
    script = Path(__file__).with_name("meshless_scipy.py")
    quote(run.output_of([sys.executable, script, run.build / "lib" / "libpanellu.so", "--share", args.share]))


def vanka(run: Runner, args: argparse.Namespace, names: Names) -> None:
    output = run.output_of([run.program("bench_vanka"), round(args.share**-0.5)])  # divides the meshes' sides
    lines = [line.split() for line in output.splitlines()]
    rows: dict[tuple[str, str], dict[str, list[str]]] = {}
    for kind, macros, size, *_, ours, cublas, _, _ in (
        words for words in lines if words[:1] in (["double"], ["float"])
    ):
        rows.setdefault((f"{int(macros):,}", size), {})[kind] = [ours, cublas]
    cells = [[*mesh, *times.get("double", ["", ""]), *times.get("float", ["", ""])] for mesh, times in rows.items()]
    print_table(["Macros", "Unknowns", "Double, ms", "cuBLAS, ms", "Float, ms", "cuBLAS, ms"], cells, labels=0)


def public_matrices() -> list[str]:
    folder = os.environ.get("PANELLU_MATRICES")
    return sorted(str(file) for file in Path(folder, "sparse").glob("*.mtx*")) if folder else []


@dataclass
class Table:
    group: str
    title: str
    measure: Callable[[Runner, argparse.Namespace, Names], None]
    systems: Names | None = None  # None if it takes none


TABLES = {
    "grids": Table("gpu", "The GPU beside cuDSS", beside_cudss, GRIDS.split()),
    "meshes": Table("gpu", "Unstructured meshes beside cuDSS", beside_cudss, MESHES.split()),
    "symmetric": Table("gpu", "Symmetric systems beside cuDSS", symmetric, SYMMETRIC.split()),
    "networks": Table("gpu", "Very sparse systems beside cuDSS", beside_cudss, NETWORKS.split()),
    "batches": Table("gpu", "Batches beside cuDSS", partial(batches, "cuDSS"), list(BATCHES)),
    "public": Table("", "The matrices in $PANELLU_MATRICES/sparse beside cuDSS", beside_cudss, public_matrices()),
    "ceilings": Table("gpu", "Share of the card's ceilings", ceilings, [*GRIDS.split(), "cd3d_128"]),
    "options": Table(
        "gpu",
        "Mixed precision, and factors larger than the device",
        options,
        ["cd2d_1000", "cd3d_100", "elast3d_40", "helm3d_64"],
    ),
    "vanka": Table("gpu", "Vanka set-up", vanka),
    "meshless": Table("gpu", "Meshless operators", meshless),
    "scaling": Table("gpu", "Threads and ranks on one system", scaling, ["cd3d_64"]),
    "ranks": Table("gpu", "Analysis on ranks", analysis_on_ranks, ["cd2d_1000", "cd3d_64", "tet_400"]),
    "host": Table("gpu", "With host arrays", from_the_host, ["cd2d_100", "cd2d_1000", "cd3d_64", "stokes2d_400"]),
    "peers": Table(
        "cpu", "The CPU beside other solvers", partial(beside_cpu_peers, "PARDISO,MUMPS,UMFPACK"), CPU_GRIDS.split()
    ),
    "pardiso": Table(
        "cpu", "Symmetric systems beside PARDISO", partial(beside_cpu_peers, "PARDISO"), CPU_SYMMETRIC.split()
    ),
    "loops": Table("cpu", "Batches beside a loop of KLU", partial(batches, "KLU"), ["power_5", "circuit_1"]),
    "memory": Table("cpu", "Memory on the CPU", memory, ["cd2d_316", "cd2d_1000", "cd3d_64"]),
    "mpi": Table("cpu", "Ranks beside SuperLU_DIST and MUMPS", beside_mpi_peers, CPU_GRIDS.split()),
    "scipy": Table("cpu", "Meshless operators beside SciPy", meshless_beside_scipy),
}


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {name:10} {table.group:4} {table.title}" for name, table in TABLES.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"tables and their groups:\n{listing}",
        formatter_class=argparse.RawTextHelpFormatter,
    )
    add = parser.add_argument
    add("tables", nargs="+", choices=["gpu", "cpu", *TABLES], metavar="TABLE", help="a table, or a group of them")
    add("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build", help="default: %(default)s")
    add("--systems", nargs="+", metavar="NAME", help="instead of the tables' own; systems.py explains the names")
    add("--share", type=float, default=1, help="of the full size, for `meshless`, `scipy` and `vanka`")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="an option for PanelLU's solver")
    add("--peers", help="instead of a CPU table's own: some of PARDISO,MUMPS,UMFPACK,KLU")
    add("--rounds", type=int, help="of which the best counts; default: 2 beside CPU peers, 3 for `mpi`")
    add("--ranks", type=int, default=2, help="for `mpi`; default: %(default)s")
    add("--tflops", type=float, default=59, help="the card's DGEMM rate; default: an H100's %(default)s")
    add("--tbytes", type=float, default=3.0, help="its memory's TB/s; default: an H100's %(default)s")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    run = Runner(args.build.resolve())
    os.environ["PANELLU_OPTIONS"] = " ".join([os.environ.get("PANELLU_OPTIONS", ""), *args.set])
    chosen = [table for word in args.tables for name, table in TABLES.items() if word in (name, table.group)]
    if not (run.build / "CMakeCache.txt").is_file():
        sys.exit(f"{run.build} is not a build folder; run ./build.sh, or name one with --build")
    if subprocess.run(["cmake", str(run.build)], stdout=sys.stderr, check=False).returncode:  # finds new peers
        return 1
    for table in chosen:
        print(f"## {table.title}\n", flush=True)
        names = [] if table.systems is None else args.systems or table.systems
        try:
            if table.systems is not None and not names:
                raise Unavailable("there are no systems")
            table.measure(run, args, names)
        except (Unavailable, OSError) as error:
            run.failures.append(f"{table.title}: {error}")
    for failure in run.failures:
        print(f"Failed: {failure}", file=sys.stderr)
    return 1 if run.failures else 0


if __name__ == "__main__":
    sys.exit(main())
