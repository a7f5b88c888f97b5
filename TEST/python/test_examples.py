"""The examples, which check their own results, and the samples in the manual."""

import re
import runpy
from importlib.util import find_spec
from pathlib import Path

import pytest

import panellu

ROOT = Path(__file__).parents[2]


def is_usable(module):
    return find_spec(module) and (module != "cupy" or panellu.gpu_available())


@pytest.mark.parametrize("name, need", [("fem_heat", "skfem"), ("torch_gradient", "torch"), ("point_cloud", "numpy")])
def test_example(name, need, capsys):
    pytest.importorskip(need)
    runpy.run_path(str(ROOT / "EXAMPLE" / "python" / f"{name}.py"))
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", ["README.md", "DOC/python.md"])
def test_manual(page):
    """A page's samples run in turn, but for those that import a library that is missing or has no GPU."""
    samples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    runnable = [text for text in samples if all(map(is_usable, re.findall(r"^import (\w+)", text, re.MULTILINE)))]
    assert runnable
    exec("\n".join(runnable), {})
