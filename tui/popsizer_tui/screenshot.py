"""The screen as a file, for slides."""

from itertools import count
from pathlib import Path
from typing import Any

from textual.app import App

lazy from popsizer_tui.widgets.svg import rows_as_svg


def as_text(app: App[Any]) -> str:
    return "".join(strip.text.rstrip() + "\n" for strip in app.screen._compositor.render_strips())


def as_svg(app: App[Any]) -> str:
    rows = app.screen._compositor.render_strips()
    return rows_as_svg(rows, app.size.width, app.screen.rich_style, app.ansi_theme)


def save(content: str, suffix: str) -> Path:
    """Write it to the working directory, under the first name that is free."""
    names = (Path(f"popsizer-{number}{suffix}") for number in count(1))
    path = next(name for name in names if not name.exists())
    with path.open("x") as file:
        file.write(content)
    return path.absolute()
