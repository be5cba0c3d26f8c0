import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import wellworn as ww

ROOT = Path(__file__).parents[1]
LAYERS = ["agents", "environments", "experiments", "viz"]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield "relative" if node.level else node.module


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_up_only(layer):
    allowed = tuple(f"wellworn.{name}" for name in LAYERS[: LAYERS.index(layer) + 1])
    for path in (ROOT / layer).rglob("*.py"):
        ours = [name for name in imported(path) if name.startswith(("wellworn", "relative"))]
        assert all(name.startswith(allowed) for name in ours), path


def test_the_fits_need_nothing_of_the_analyses_that_use_them():
    for path in (ROOT / "experiments" / "fitting").rglob("*.py"):
        assert not any(name.startswith("wellworn.experiments.stories") for name in imported(path))


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "wellworn", "spread", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded and not loaded & {"numpy", "pandas", "numba", "mesa", "matplotlib"}


def test_every_public_name_resolves_and_is_documented():
    assert all(getattr(ww, name).__doc__ for name in ww.__all__)
    listed = re.findall(r"^::: .*\.(\w+)$", (ROOT / "docs" / "api.md").read_text(), re.MULTILINE)
    assert set(ww.__all__) <= set(listed)
