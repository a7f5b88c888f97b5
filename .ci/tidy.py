#!/usr/bin/env python3
"""tidy.py BUILD FILE...: runs clang-tidy on the files in parallel, with the flags that BUILD compiles them with.

Each file is checked once. One that is compiled for each scalar type is checked as double, or as float if it holds
kernels, whose narrow and wide types would otherwise be the same. A header is checked with the files that include it.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

GCC_ONLY = {"-fcx-fortran-rules"}
PEERS = Path("TEST/bench/peers").resolve()  # drivers that need another solver's headers

Job = tuple[Path, list[str]]


def read_flags(build: Path) -> dict[Path, list[str]]:
    """The flags with which each file is to be checked."""
    flags_of: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file, words = Path(entry["file"]).resolve(), shlex.split(entry["command"])
        scalar = "-DPLU_SCALAR_S" if file.suffix == ".cu" else "-DPLU_SCALAR_D"
        if file not in flags_of or scalar in words:
            flags_of[file] = [word for word in words[1 : words.index("-o")] if word not in GCC_ONLY]
    return flags_of


def list_jobs(build: Path, files: list[Path]) -> list[Job]:
    """Longest first. A file that this build leaves out borrows the flags of the library's untyped code, and MPI's."""
    flags_of = read_flags(build)
    mpi_headers = {flag for flags in flags_of.values() for flag in flags if Path(flag, "mpi.h").is_file()}
    fallback = flags_of[Path("SRC/base/context.c").resolve()] + [f"-isystem{folder}" for folder in sorted(mpi_headers)]
    sources = [file for file in files if file.suffix not in (".h", ".cuh")]
    for file in [file for file in sources if file.parent == PEERS and file not in flags_of]:
        print(f"clang-tidy: skipping {file.name}, whose solver this build lacks")
        sources.remove(file)
    sources.sort(key=lambda file: (file.suffix == ".c", -file.stat().st_size))
    return [(file, flags_of.get(file, fallback)) for file in sources]


def find_faults(job: Job) -> str:
    file, flags = job
    command = ["clang-tidy-14", "--quiet", str(file), "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return (result.stdout or f"{file}: clang-tidy failed\n{result.stderr}") if result.returncode else ""


def main() -> int:
    jobs = list_jobs(Path(sys.argv[1]), [Path(name).resolve() for name in sys.argv[2:]])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        reports = [report for report in pool.map(find_faults, jobs) if report]
    print("".join(dict.fromkeys(reports)), end="")
    print(f"clang-tidy: {len(jobs)} files, {len(reports)} with faults")
    return 1 if reports else 0


if __name__ == "__main__":
    sys.exit(main())
