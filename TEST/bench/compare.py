#!/usr/bin/env python3
"""Times `panellu bench` beside other solvers, and prints Markdown tables.

PEERS is the folder with suite.py and the peer_*.c programs; suite.py needs NumPy and SciPy. A ratio is the peer's
figure over PanelLU's, so more is better. The exit status is 1 if a run failed; the tables then hold the others.
"""

import argparse
import json
import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import Any
from xml.sax.saxutils import escape

CPU_SUITE = ["cd2d_1000", "cd3d_48", "elast3d_24", "stokes2d_400", "cloud2d_300", "cloud3d_30"]
GPU_SUITE = [
    *("cd2d_100", "cd2d_1000", "cd3d_64", "cd3d_100", "elast3d_40"),
    *("helm3d_64", "stokes2d_400", "cloud2d_700", "cloud3d_50"),
]
GPU_WARM_UP = ["cd3d_44", "helm3d_44"]  # those of `panellu bench`
# Starts MPI around a serial peer, and lets only its first rank print.
MPI_START = """#include <mpi.h>
#include <stdio.h>
__attribute__((constructor)) static void start(void) {
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank > 0 && !freopen("/dev/null", "w", stdout)) MPI_Abort(MPI_COMM_WORLD, 1);
}
__attribute__((destructor)) static void stop(void) { MPI_Finalize(); }
"""
GPU_RATIOS, MEAN = "cuDSS over PanelLU", "geometric mean"

Figures = dict[str, float]  # by column; times in ms
Results = dict[str, Figures]  # by system
failures: list[str] = []


def output_of(command: Sequence[object], **environment: str) -> str:
    """What the command printed, even if it failed."""
    words = [str(word) for word in command]
    print("+", *words, file=sys.stderr, flush=True)
    done = subprocess.run(words, stdout=subprocess.PIPE, text=True, env=os.environ | environment, check=False)
    if done.returncode:
        failures.append(f"`{' '.join(words)}` ended with status {done.returncode}")
    return done.stdout


def system_files(args: argparse.Namespace, names: Sequence[str]) -> dict[str, Path]:
    """Generates the missing files, one to a core. A file gets its name only when it is whole."""
    files = {name: args.work / f"{name}.csr" for name in names}
    missing = [name for name, file in files.items() if not file.exists()]
    if missing:
        with tempfile.TemporaryDirectory(dir=args.work) as folder:
            output_of([sys.executable, args.peers / "suite.py", folder, *missing], OPENBLAS_NUM_THREADS="1")
            if failures:
                sys.exit(failures[-1])
            for name in missing:
                (Path(folder) / files[name].name).rename(files[name])
    return files


def build_peer(args: argparse.Namespace, name: str, source: str, flags: Sequence[object], compiler: str = "cc") -> Path:
    program: Path = args.work / name
    output_of([compiler, "-O2", args.peers / source, *flags, "-lm", "-o", program])
    if failures:
        sys.exit(failures[-1])
    return program


def panellu_command(args: argparse.Namespace, verb: str, device: str, names: Sequence[str]) -> list[str]:
    settings = [word for setting in args.set for word in ("--set", setting)]
    return [*args.launcher, str(args.panellu.resolve()), verb, *names, "--device", device, "--json", *settings]


def figures_of(report: dict[str, Any]) -> Figures:
    ms = {phase: 1e3 * seconds for phase, seconds in report["seconds"].items()}
    return {
        "analysis": ms["analyze"],
        "first factorization": ms["factor"],
        "refactor": ms["refactor"],
        "solve": ms["solve"],
        "solve32": ms["solve32"],
        "first solution": ms["analyze"] + ms["factor"] + ms["checked_solve"],
        "device GB": 1e-9 * report["device_bytes"],
        "nnz(LU)": report["factor_nnz"],
        "flops": report["flops"],
        "backward error": report["backward_error"],
    }


def run_panellu(args: argparse.Namespace, device: str, names: Sequence[str], **environment: str) -> Results:
    lines = output_of(panellu_command(args, "bench", device, names), **environment).splitlines()
    reports = [json.loads(line) for line in lines if line.endswith("}")]
    return {report["name"]: figures_of(report) for report in reports if report["status"] in ("ok", "near_singular")}


def run_cpu_peer(program: Path, file: Path, launcher: Sequence[str] = ()) -> Figures | None:
    pattern = r"analyze +(\S+) factor +(\S+) refactor +(\S+) solve +(\S+) ms, berr (\S+)"
    found = re.search(pattern, output_of([*launcher, program, file]))
    columns = ("analysis", "first factorization", "refactor", "solve", "backward error")
    return dict(zip(columns, map(float, found.groups()), strict=True)) if found else None


def run_cudss(program: Path, flags: Sequence[str], files: Sequence[Path]) -> Results:
    results = {}
    for line in output_of([program, *flags, *files]).splitlines()[1:]:
        file, *numbers = line.split()
        order, symbolic, factor, refactor, solve, solve32, fill, memory, _, error = map(float, numbers)
        results[file.removesuffix(".csr")] = {
            "analysis": order + symbolic,
            "first factorization": factor,
            "refactor": refactor,
            "solve": solve,
            "solve32": solve32,
            "first solution": order + symbolic + factor + solve,
            "device GB": memory,
            "nnz(LU)": fill,
            "backward error": error,
        }
    return results


def show(value: float | None) -> str:
    """Three digits, or all those before the point."""
    if value is None:
        return ""
    if not 1e-3 <= value < 1e5:
        return f"{value:.2e}" if value >= 1 else f"{value:.0e}"
    return f"{value:.{max(0, 2 - math.floor(math.log10(value)))}f}"


def print_table(heading: Sequence[str], rows: Sequence[Sequence[str]], labels: int = 1) -> None:
    rule = ["---"] * labels + ["--:"] * (len(heading) - labels)
    print("".join(f"| {' | '.join(row)} |\n" for row in [heading, rule, *rows]), flush=True)


def print_figures(names: Sequence[str], solvers: dict[str, Results], columns: Sequence[str]) -> None:
    rows = [
        [name, solver, *(show(results[name].get(column)) for column in columns)]
        for name in names
        for solver, results in solvers.items()
        if name in results
    ]
    print_table(["system", "times in ms", *columns], rows, labels=2)


def print_ratios(title: str, ours: Results, peers: Sequence[Results], columns: Sequence[str]) -> None:
    """Each figure is held against the best peer's."""
    ratios = {
        name: [min(peer[name][column] for peer in peers if name in peer) / figures[column] for column in columns]
        for name, figures in ours.items()
        if any(name in peer for peer in peers)
    }
    if ratios:
        by_column = zip(*ratios.values(), strict=True)
        ratios[MEAN] = [geometric_mean(column) if min(column) > 0 else math.nan for column in by_column]
    print_table([title, *columns], [[name, *(f"{ratio:.2f}" for ratio in row)] for name, row in ratios.items()])


def keep_best(results: Results, name: str, figures: Figures | None) -> None:
    if figures:
        results[name] = {column: min(value, results.get(name, figures)[column]) for column, value in figures.items()}


def compare_cpu(args: argparse.Namespace) -> None:
    """The CPU suite beside MKL PARDISO, MUMPS and UMFPACK. Each figure is the best of the rounds."""
    mkl = args.mkl.resolve()
    runtime = min((mkl / "lib").glob("libmkl_rt.so*"), default="-lmkl_rt")  # the wheels have no unversioned name
    flags: dict[str, list[object]] = {
        "PARDISO": ["-DMKL", f"-I{mkl}/include", runtime, f"-Wl,-rpath,{mkl}/lib"],
        "MUMPS": ["-DMUMPS", "-ldmumps_seq", "-lmetis"],
        "UMFPACK": ["-DUMFPACK", "-lumfpack"],
    }
    names = args.names or CPU_SUITE
    programs = {peer: build_peer(args, peer.lower(), "peer_cpu.c", flags[peer]) for peer in flags}
    files = system_files(args, names)
    ours: Results = {}
    peers: dict[str, Results] = {peer: {} for peer in programs}
    for name in names * args.rounds:
        keep_best(ours, name, run_panellu(args, "cpu", [name]).get(name))
        for peer, program in programs.items():
            keep_best(peers[peer], name, run_cpu_peer(program, files[name]))
    phases = ["analysis", "first factorization", "refactor", "solve"]
    print_figures(names, {"PanelLU": ours, **peers}, [*phases, "backward error"])
    print_ratios("best peer over PanelLU", ours, list(peers.values()), phases)


def compare_mpi(args: argparse.Namespace) -> None:
    """The CPU suite on ranks of one thread, beside one such rank, SuperLU_DIST and MUMPS. A peer counts on the systems
    that it solves, to a backward error of 1e-8 without refinement."""
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    start = args.work / "mpi_start.c"
    start.write_text(MPI_START, encoding="utf-8")
    superlu = [f"-I{args.superlu}", "-lsuperlu_dist"]
    programs = {
        "SuperLU_DIST": build_peer(args, "superlu_dist", "peer_superlu.c", superlu, "mpicc"),
        "MUMPS": build_peer(args, "mumps_mpi", "peer_cpu.c", ["-DMUMPS", start, "-ldmumps", "-lmetis"], "mpicc"),
    }
    names = args.names or CPU_SUITE
    files = system_files(args, names)
    ours: Results = {}
    others: dict[str, Results] = {other: {} for other in ("one rank", *programs)}
    for name in names * args.rounds:
        for results, ranks in (others["one rank"], 1), (ours, args.ranks):
            args.launcher = ["mpiexec", "-n", str(ranks)]
            keep_best(results, name, run_panellu(args, "cpu", [name]).get(name))
        for peer, program in programs.items():
            figures = run_cpu_peer(program, files[name], args.launcher)
            keep_best(others[peer], name, figures if figures and figures["backward error"] <= 1e-8 else None)
    phases = ["analysis", "first factorization", "refactor", "solve"]
    print_figures(names, {"PanelLU": ours, **others}, [*phases, "backward error"])
    for other, results in others.items():
        print_ratios(f"{other} over PanelLU on {args.ranks} ranks", ours, [results], phases)


def compare_gpu(args: argparse.Namespace) -> None:
    """The GPU suite beside cuDSS. PanelLU's first solution is checked and refined; cuDSS's is neither."""
    names = args.names or GPU_SUITE
    program = args.cudss or build_peer(args, "cudss", "peer_cudss.c", ["-lcudss", "-lcudart"])
    files = system_files(args, [*GPU_WARM_UP, *names])
    ours = run_panellu(args, "gpu", names)
    theirs: Results = {}
    saddles = [name for name in names if name.startswith("stokes")]  # which cuDSS gets wrong without matching
    for flags, group in ([], [name for name in names if name not in saddles]), (["-m"], saddles):
        if group:
            warm_up = GPU_WARM_UP[:1] if flags else GPU_WARM_UP
            results = run_cudss(program.resolve(), flags, [files[name] for name in [*warm_up, *group]])
            theirs |= {name: results[name] for name in group if name in results}
    columns = ["analysis", "first factorization", "refactor", "solve", "solve32", "first solution", "device GB"]
    print_figures(names, {"PanelLU": ours, "cuDSS": theirs}, [*columns, "nnz(LU)", "flops", "backward error"])
    print_ratios(GPU_RATIOS, ours, [theirs], columns)


def peak_bytes(command: Sequence[str], **environment: str) -> float:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | environment)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        failures.append(f"`{' '.join(command)}` ended with status {process.returncode}")
    return 1024.0 * usage.ru_maxrss


def compare_threads(args: argparse.Namespace) -> None:
    """One real system on the CPU at several thread counts, with the peak resident memory of `panellu solve`."""
    phases, rows, first = ["analysis", "refactor", "solve"], [], None
    for threads in args.threads:
        figures = run_panellu(args, "cpu", [args.name], OMP_NUM_THREADS=threads).get(args.name)
        if figures:
            first = first or figures
            peak = peak_bytes(panellu_command(args, "solve", "cpu", [args.name]), OMP_NUM_THREADS=threads)
            times = [f"{show(figures[phase])} ({first[phase] / figures[phase]:.1f})" for phase in phases]
            rows.append([threads, *times, show(1e-9 * peak), f"{peak / (8 * figures['nnz(LU)']):.2f}"])
    print_table(["threads", *(f"{phase}, ms (speed-up)" for phase in phases), "peak GB", "peak over factors"], rows)


def read_ratios(page: Path) -> Results:
    table = re.search(rf"^\| *{GPU_RATIOS} *\|.*\n(\|.*\n?)+", page.read_text(encoding="utf-8"), re.MULTILINE)
    if not table:
        sys.exit(f"{page} has no table headed '{GPU_RATIOS}'")
    heading, _, *rows = ([cell.strip(" *") for cell in line.split("|")[1:-1]] for line in table[0].splitlines())
    return {name: dict(zip(heading[1:], map(float, cells), strict=True)) for name, *cells in rows}


def draw_chart(args: argparse.Namespace) -> None:
    """Bars from the table of GPU ratios in a Markdown file: a panel for each phase, each on its own scale."""
    ratios, phases = read_ratios(args.page), ["first solution", "refactor", "solve", "solve32"]
    left, top, panel, longest, pitch = 145, 62, 185, 135, 22
    width, bottom = left + panel * len(phases), top + pitch * len(ratios)
    shapes = [f'<rect width="{width}" height="{bottom + 12}" rx="6" fill="white"/>']

    def label(x: float, y: float, text: str, bold: bool = False, anchor: str = "start") -> None:
        weight = "bold" if bold else "normal"
        shapes.append(f'<text x="{x:.0f}" y="{y}" font-weight="{weight}" text-anchor="{anchor}">{escape(text)}</text>')

    label(12, 22, "Times faster than cuDSS (the dashed line)", bold=True)
    for row, name in enumerate(ratios):
        label(left - 10, top + pitch * row + 13, name, name == MEAN, "end")
    for column, phase in enumerate(phases):
        x, unit = left + panel * column, longest / max(1, *(figures[phase] for figures in ratios.values()))
        label(x, top - 10, phase, bold=True)
        for row, (name, figures) in enumerate(ratios.items()):
            y, length, colour = top + pitch * row, unit * figures[phase], "#1b4f8a" if name == MEAN else "#6fa3d8"
            shapes.append(f'<rect x="{x}" y="{y}" width="{length:.1f}" height="17" fill="{colour}"/>')
            label(x + max(length, unit) + 5, y + 13, f"{figures[phase]:.1f}", name == MEAN)
        shapes.append(f'<path d="M{x + unit:.1f} {top - 3}V{bottom}" stroke="#222" stroke-dasharray="3 3"/>')
    frame = f'viewBox="0 0 {width} {bottom + 12}" width="{width}" font-family="sans-serif" font-size="13" fill="#222"'
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *shapes, "</svg>\n"]
    args.svg.write_text("\n".join(lines), encoding="utf-8")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    build = Path(__file__).resolve().parents[2] / "build"

    def add(name: str, action: Callable[[argparse.Namespace], None]) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=action.__doc__, description=action.__doc__)
        command.set_defaults(action=action, launcher=[])
        return command

    cpu, gpu, threads = add("cpu", compare_cpu), add("gpu", compare_gpu), add("threads", compare_threads)
    mpi = add("mpi", compare_mpi)
    for command in cpu, gpu, threads, mpi:
        program = build / "bin" / ("panellu-mpi" if command is mpi else "panellu")
        command.add_argument("--panellu", type=Path, default=program, help="default: %(default)s")
        command.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="an option of PanelLU")
    for command in cpu, gpu, mpi:
        command.add_argument("peers", type=Path, metavar="PEERS")
        command.add_argument("names", nargs="*", metavar="NAME", help="systems to run instead of the suite")
        command.add_argument("--work", type=Path, default=build / "bench", help="keeps the peers and their files")
    cpu.add_argument("--mkl", type=Path, default=Path(sys.prefix), help="the prefix of MKL; default: Python's")
    for command in cpu, mpi:
        command.add_argument("--rounds", type=int, default=1)
    mpi.add_argument("--ranks", type=int, default=2)
    mpi.add_argument("--superlu", type=Path, default=Path("/usr/include/superlu-dist"), help="its headers")
    gpu.add_argument("--cudss", type=Path, help="peer_cudss, if it is already built")
    threads.add_argument("name", metavar="NAME")
    threads.add_argument("threads", nargs="+", metavar="COUNT")
    chart = add("chart", draw_chart)
    chart.add_argument("page", type=Path, metavar="PAGE.md")
    chart.add_argument("svg", type=Path, metavar="OUT.svg")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    try:
        if "work" in args:
            args.work = args.work.resolve()
            args.work.mkdir(parents=True, exist_ok=True)
        args.action(args)
    except OSError as error:
        failures.append(str(error))
    for failure in failures:
        print(f"Failed: {failure}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
