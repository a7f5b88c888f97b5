"""Prints measured figures as the Markdown tables of DOC/performance.md."""

import math
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

Figures = dict[str, float]  # by column; times in ms
Results = dict[str, Figures]  # by system
MEAN = "geometric mean"


def label_of(name: str) -> str:
    return Path(name).name.removesuffix(".gz").removesuffix(".mtx")


def show(value: float | None) -> str:
    """Three digits, or all those before the point."""
    if value is None:
        return ""
    if value == 0:
        return "0"
    if not 1e-3 <= value < 1e5:
        return f"{value:.2e}" if value >= 1 else f"{value:.0e}"
    return f"{value:.{max(0, 2 - math.floor(math.log10(value)))}f}"


def print_table(heading: Sequence[str], rows: Sequence[Sequence[str]], labels: int = 1) -> None:
    rule = ["---"] * labels + ["--:"] * (len(heading) - labels)
    print("".join(f"| {' | '.join(row)} |\n" for row in [heading, rule, *rows]), flush=True)


def print_figures(names: Sequence[str], solvers: dict[str, Results], columns: Sequence[str]) -> None:
    rows = [
        [label_of(name), solver, *(show(results.get(name, {}).get(column)) for column in columns)]
        for name in names
        for solver, results in solvers.items()
    ]
    print_table(["system", "times in ms", *columns], rows, labels=2)


def ratios_to_best(ours: Results, peers: Sequence[Results], column: str) -> dict[str, float]:
    """The best peer's figure over ours, by system, and their mean. A system without both figures is left out."""
    ratios = {}
    for name, figures in ours.items():
        theirs = [peer[name][column] for peer in peers if peer.get(name, {}).get(column, 0) > 0]
        if theirs and figures.get(column, 0) > 0:
            ratios[name] = min(theirs) / figures[column]
    return ratios | {MEAN: geometric_mean(ratios.values())} if ratios else {}


def ratio_cell(ratios: dict[str, float], name: str) -> str:
    return f"{ratios[name]:.2f}" if name in ratios else "no result"


def print_ratios(title: str, ours: Results, peers: Sequence[Results], columns: Sequence[str]) -> None:
    """PanelLU's own figure follows each ratio in brackets."""
    ratios = {column: ratios_to_best(ours, peers, column) for column in columns}

    def cell(name: str, column: str) -> str:
        own = ours.get(name, {}).get(column)
        return ratio_cell(ratios[column], name) + ("" if own is None else f" ({show(own)})")

    rows = [[label_of(name), *(cell(name, column) for column in columns)] for name in [*ours, MEAN]]
    print_table([title, *columns], rows)
