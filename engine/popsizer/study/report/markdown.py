"""A report as Markdown. All text is escaped, as any of it may be the user's."""

import re

from popsizer.study.report.document import Block, CaptionedChart, Document, Table, TableValue
from popsizer.study.report.references import with_authors
from popsizer.text import one_line


def markdown(document: Document) -> str:
    """It links the figures' PNG files, which must lie beside it."""
    parts = [f"# {document.title}"]
    for section in document.sections:
        parts += [f"## {_text(section.title)}", *map(_block, section.blocks)]
    if references := document.references.values():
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
    rule = [":--" if table.is_left(index) else "--:" for index in range(len(table.headings))]
    rows = [[*map(_entry, row)] for row in (table.headings, *table.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], rule, *rows[1:]))
