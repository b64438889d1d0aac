"""The screen as a file, for slides."""

import re
from itertools import count
from pathlib import Path
from typing import Any

from textual.app import App

FONTS = '"DejaVu Sans Mono", Menlo, Consolas, monospace'


def as_text(app: App[Any]) -> str:
    return "".join(strip.text.rstrip() + "\n" for strip in app.screen._compositor.render_strips())


def as_svg(app: App[Any]) -> str:
    """Self-contained: Rich's own asks a web server for its font."""
    svg = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(simplify=True), flags=re.DOTALL)
    return svg.replace("Fira Code, monospace", FONTS)


def save(content: str, suffix: str) -> Path:
    """Write it to the working directory, under the first name that is free."""
    names = (Path(f"popsizer-{number}{suffix}") for number in count(1))
    path = next(name for name in names if not name.exists())
    with path.open("x", encoding="utf-8") as file:
        file.write(content)
    return path.absolute()
