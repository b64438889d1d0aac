"""Lines of toned text, which drawing code makes with no need of Textual."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size

Piece = tuple[str, str]  # text, which is never markup, and its tone
Line = Sequence[Piece]


def line_width(line: Line) -> int:
    return sum(cell_len(text) for text, _ in line)


def shortened(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, width - 3) + "..." if width > 3 else ""


def first_that_fits(width: int, choices: Iterable[Line]) -> Line:
    return next((line for line in choices if line_width(line) <= width), ())
