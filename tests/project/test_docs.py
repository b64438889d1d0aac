"""The docs' `sh` and `python` blocks run as written; their `console` blocks use real flags."""

import contextlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from popsizer_tui.cli.main import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


RUNNABLE = [(p, language) for p in PAGES for language in ("sh", "python") if blocks(p, language)]


@pytest.fixture(scope="module")
def without_matplotlib(tmp_path_factory):
    """The examples run as in a plain install. The tests of the reports draw the figures."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "sitecustomize.py").write_text("import sys; sys.modules['matplotlib'] = None")
    return folder


@pytest.mark.parametrize(("page", "language"), RUNNABLE, ids=lambda v: getattr(v, "name", v))
def test_the_examples_run(page, language, tmp_path, without_matplotlib):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = tmp_path / "page"
    script.write_text("\n".join(blocks(page, language)))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-e", script] if language == "sh" else [sys.executable, script],
        cwd=tmp_path,
        env=os.environ | {"PATH": path, "PYTHONPATH": str(without_matplotlib)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    if page.name == "tutorial.md":
        shown = blocks(page, "text")
        assert shown
        assert [text for text in shown if text not in done.stdout] == []


@each_page
def test_slow_or_interactive_commands_use_flags_that_exist(page):
    for line in "".join(blocks(page, "console")).replace("\\\n", " ").splitlines():
        if match := re.match(r"(?:\$ )?popsizer ([a-z]+)\b(.*)", line):
            helped = io.StringIO()
            with contextlib.redirect_stdout(helped), pytest.raises(SystemExit, match="0"):
                main([match[1], "--help"])
            flags = {word for word in shlex.split(match[2], comments=True) if word[:2] == "--"}
            assert flags <= set(re.findall(r"--[a-z-]+", helped.getvalue())), line


@each_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
