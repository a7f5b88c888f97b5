#!/usr/bin/env python3
"""chart.py PAGE.md OUT.svg: draws the page's first table of ratios to cuDSS."""

import re
import sys
from pathlib import Path
from xml.sax.saxutils import escape

from tables import MEAN

GPU_RATIOS = "cuDSS over PanelLU"


def read_ratios(page: Path) -> dict[str, dict[str, float]]:
    table = re.search(rf"^\| *{GPU_RATIOS} *\|.*\n(\|.*\n?)+", page.read_text(encoding="utf-8"), re.MULTILINE)
    if not table:
        sys.exit(f"{page} has no table headed '{GPU_RATIOS}'")
    heading, _, *rows = ([cell.strip(" *") for cell in line.split("|")[1:-1]] for line in table[0].splitlines())
    return {
        name: {column: float(cell.split()[0]) for column, cell in zip(heading[1:], cells, strict=True)}
        for name, *cells in rows
    }


def draw_chart(page: Path, svg: Path) -> None:
    """Bars from the table of GPU ratios in a Markdown file: a panel for each phase, each on its own scale."""
    ratios, phases = read_ratios(page), ["first solution", "refactor", "solve", "solve32"]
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
    svg.write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    draw_chart(Path(sys.argv[1]), Path(sys.argv[2]))
