"""Building a web page. All text is escaped unless it is `Html`, as any of it may be a user's."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path

from popsizer.errors import PopsizerError, UsageError
from popsizer.text import printable

# The page may load nothing and run nothing, whatever it holds.
POLICY = "default-src 'none'; style-src 'unsafe-inline'"


class Html(str):
    """Markup that is safe as it stands."""


def joined(parts: Iterable[str]) -> Html:
    return Html("".join(p if isinstance(p, Html) else escape(printable(p), False) for p in parts))


def tag(name: str, /, *content: str, **attributes: object) -> Html:
    """In an attribute's name `_` stands for `-`, and `class_` gives `class`."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(printable(str(value)))}"'
        for key, value in attributes.items()
    )
    return Html(f"<{name}{written}>{joined(content)}</{name}>")


def table_of_rows(rows: Iterable[Sequence[str]]) -> Html:
    """Each row begins with its heading."""
    lines = (tag("tr", tag("th", first), *(tag("td", c) for c in rest)) for first, *rest in rows)
    return tag("table", *lines)


def table_of_columns(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Html:
    head = tag("tr", *(tag("th", heading) for heading in headings))
    lines = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("table", tag("thead", head), tag("tbody", *lines), class_="columns")


def page(title: str, subtitle: str, sections: Iterable[Html]) -> str:
    head = tag(
        "head",
        Html('<meta charset="utf-8"/>'),
        Html('<meta name="viewport" content="width=device-width, initial-scale=1"/>'),
        Html(f'<meta http-equiv="Content-Security-Policy" content="{POLICY}"/>'),
        tag("title", title),
        tag("style", Html(files(__package__).joinpath("page.css").read_text())),
    )
    header = tag("header", tag("h1", title), tag("p", subtitle))
    body = tag("body", header, *(Html(f"\n{section}") for section in sections))
    return f"<!DOCTYPE html>\n{tag('html', head, body, lang='en')}\n"


def page_path(written: str) -> Path:
    """Any other ending is refused, so that a slip cannot overwrite a lesson or a session."""
    path = Path(written).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"`out` must be a file whose name ends in .html, not {written!r:.80}.")
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {str(path.parent)!r:.200} to write in.")
    return path


def write_page(path: Path, content: str) -> None:
    try:
        path.write_text(content)
    except OSError as error:
        raise PopsizerError(f"Cannot write {path}: {error.strerror}.") from None
