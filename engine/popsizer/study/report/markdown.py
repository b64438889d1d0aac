"""A report as Markdown. All text is escaped, as any of it may be the user's."""

import re
from collections.abc import Sequence

from popsizer.study.report.document import Block, CaptionedChart, Section, Table, TableValue
from popsizer.study.report.references import cited, with_authors
from popsizer.text import one_line


def markdown(title: str, sections: Sequence[Section], with_figures: bool) -> str:
    """`with_figures` links the PNG files, which must then lie beside it."""
    parts = [f"# {title}"]
    for section in sections:
        shown = [b for b in section.blocks if with_figures or not isinstance(b, CaptionedChart)]
        if shown:
            parts += [f"## {_text(section.title)}", *map(_block, shown)]
    paragraphs = (b for section in sections for b in section.blocks if isinstance(b, str))
    if references := cited(paragraphs).values():
        parts += ["## References", "\n".join(f"- {_text(str(each))}" for each in references)]
    return "\n\n".join(parts) + "\n"


def _block(block: Block) -> str:
    if isinstance(block, Table):
        return f"{_table(block)}\n\n{_text(block.caption)}"
    if isinstance(block, CaptionedChart):
        return f"![{_text(block.title)}]({block.name}.png)\n\n{_text(block.caption)}"
    return _text(with_authors(block))


def _text(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", one_line(text))
    # At the start of a paragraph, these would begin a heading or a list.
    return re.sub(r"^(\d+(?=[.)] )|(?=#|[-+] ))", r"\1\\", escaped)


def _entry(entry: str | TableValue) -> str:
    if isinstance(entry, str):
        return _text(entry)
    value = f"**{_text(entry.text)}**" if entry.winner else _text(entry.text)
    return value + _text(entry.marks) + (f" ({entry.interval})" if entry.interval else "")


def _table(table: Table) -> str:
    rule = [":--" if index in table.left else "--:" for index in range(len(table.headings))]
    rows = [[*map(_entry, row)] for row in (table.headings, *table.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], rule, *rows[1:]))
