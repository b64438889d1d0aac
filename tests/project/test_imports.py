import ast
import subprocess
import sys
from pathlib import Path

import pytest

import popsizer

ROOT = Path(__file__).parents[2]


def imported_packages(folder):
    for source in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(source.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield node.module.split(".")[0]


def test_imports_point_from_tui_to_engine_to_sessions():
    screens = {"popsizer_tui", "textual", "rich", "plotext"}
    assert not set(imported_packages("engine")) & screens
    assert not set(imported_packages("sessions")) & (screens | {"popsizer"})


def loaded_by(*arguments):
    script = "import sys; from popsizer_tui.cli.main import main; main(); print(*sys.modules)"
    command = [sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return set(done.stdout.splitlines()[-1].split())


def test_a_headless_job_never_loads_textual():
    assert not loaded_by("size", "--curve", "logistic:3,30") & {"textual", "numba", "scipy.stats"}


@pytest.mark.parametrize("command", ["--help", "list", "show", "export"])
def test_quick_commands_load_nothing_heavy(command, tmp_path):
    popsizer.size(curve="logistic:3,30", seed=1, session=tmp_path / "s")
    arguments = [tmp_path / "s"] if command in ("show", "export") else []
    assert not loaded_by(command, *arguments) & {"textual", "numpy", "scipy", "numba"}
