"""Builds and runs the programs that are timed, and reads their reports."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tables import Figures, Results

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Unavailable(Exception):
    """What a table needs is missing."""


def figures_of(report: dict[str, Any], checks: bool) -> Figures:
    """From a driver's report, or that of `panellu bench`. A solver that `checks` pays for it in its first solution."""
    ms = {phase: 1e3 * seconds for phase, seconds in report["seconds"].items() if seconds is not None}
    first_solve = ms.get("first_solve", ms["checked_solve"]) if checks else ms["solve"]
    figures = {
        "analysis": ms["analyze"],
        "first factorization": ms["factor"],
        "refactor": ms["refactor"],
        "solve": ms["solve"],
        "solve32": ms.get("solve32"),
        "checked solve": ms["checked_solve"] if checks else None,
        "first solution": ms["analyze"] + ms["factor"] + first_solve,
        "device GB": report["device_bytes"] and 1e-9 * report["device_bytes"],
        "factor bytes": report["factor_bytes"],
        "nnz(LU)": report["factor_nnz"],
        "flops": report["flops"],
        "backward error": float("inf") if report["backward_error"] is None else report["backward_error"],
    }
    return {column: value for column, value in figures.items() if value is not None}


def launcher(ranks: int) -> list[str]:
    return ["mpiexec", "-n", str(ranks)] if ranks else []


@dataclass
class Runner:
    build: Path
    failures: list[str] = field(default_factory=list)

    def output_of(self, command: Sequence[object], **environment: str) -> str:
        """What the command printed, even if it failed."""
        words = [str(word) for word in command]
        print("+", *words, file=sys.stderr, flush=True)
        done = subprocess.run(words, stdout=subprocess.PIPE, text=True, env=os.environ | environment, check=False)
        if done.returncode:
            self.failures.append(f"`{' '.join(words)}` ended with status {done.returncode}")
        return done.stdout

    def reports_of(self, command: Sequence[object], **environment: str) -> list[dict[str, Any]]:
        """The JSON objects among the lines that it printed."""
        lines = self.output_of(command, **environment).splitlines()
        return [json.loads(line) for line in lines if line.startswith("{")]

    def program(self, name: str) -> Path:
        """Brings bin/NAME up to date."""
        target = f"{name}_command" if name.startswith("panellu") else name
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
        command = ["cmake", "--build", str(self.build), "--parallel", jobs, "--target", target]
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
            raise Unavailable(f"{name} cannot be built; if its libraries were not found, set CMAKE_PREFIX_PATH")
        return self.build / "bin" / name

    def system_files(self, names: Sequence[str]) -> dict[str, Path]:
        folder = self.build / "bench"
        folder.mkdir(exist_ok=True)
        command = [sys.executable, str(Path(__file__).with_name("systems.py")), str(folder), *names]
        if subprocess.run(command, env=os.environ | ONE_THREAD, check=False).returncode:
            raise Unavailable("the systems cannot be written")
        return {name: folder / f"{Path(name).name}.csr" for name in names}

    def drive(self, command: Sequence[object], warm_up: Sequence[Path], files: dict[str, Path], **env: str) -> Results:
        """One process for all the systems. A driver that fails on one is started again for those after it."""
        checks = any(Path(str(word)).name == "bench_peer_panellu" for word in command)
        results: Results = {}
        waiting = list(files)
        while waiting:
            reports = self.reports_of([*command, *warm_up, *(files[name] for name in waiting)], **env)
            if len(reports) < len(warm_up):
                break
            reports = reports[len(warm_up) :]
            results |= {name: figures_of(report, checks) for name, report in zip(waiting, reports, strict=False)}
            waiting = waiting[len(reports) + 1 :]
        return results

    def bench(self, names: Sequence[str], *flags: str, ranks: int = 0, **environment: str) -> Results:
        """`panellu bench` on systems of the gallery, or `panellu-mpi bench` on so many ranks."""
        program = self.program("panellu-mpi" if ranks else "panellu")
        reports = self.reports_of([*launcher(ranks), program, "bench", *names, "--json", *flags], **environment)
        return {r["name"]: figures_of(r, checks=True) for r in reports if r["status"] in ("ok", "near_singular")}

    def peak_bytes(self, command: Sequence[object]) -> float:
        """The most resident memory that the command held."""
        words = [str(word) for word in command]
        process = subprocess.Popen(words, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise Unavailable(f"`{' '.join(words)}` ended with status {process.returncode}")
        return 1024.0 * usage.ru_maxrss
