"""Lines of toned text, which drawing code makes with no need of Textual."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from rich.cells import cell_len, set_cell_size

Piece = tuple[str, str]  # text, which is never markup, and its tone
Line = Sequence[Piece]

EIGHTHS = " ▁▂▃▄▅▆▇█"


def line_width(line: Line) -> int:
    return sum(cell_len(text) for text, _ in line)


def shortened(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, width - 3) + "..." if width > 3 else ""


def first_that_fits(width: int, choices: Iterable[Line]) -> Line:
    return next((line for line in choices if line_width(line) <= width), ())


def ruler(labels: Mapping[int, str], width: int) -> str:
    """Each label centred on its column. One that would touch an earlier one is left out."""
    text = " " * width
    for column, label in labels.items():
        start = max(min(column - len(label) // 2, width - len(label)), 0)
        end = start + len(label)
        if end <= width and text[max(start - 1, 0) : end + 1].isspace():
            text = text[:start] + label + text[end:]
    return text


def meter(share: float, width: int, tone: str, thresholds: Iterable[float] = ()) -> Line:
    """A bar that is filled up to `share`, with a stroke at each threshold."""

    def column(place: float) -> int:
        return min(max(int(place * width), 0), width - 1)

    filled = min(max(round(share * width), 0), width)
    cells = [("█", tone)] * filled + [("░", "faint")] * (width - filled)
    for threshold in thresholds:
        at = column(threshold)
        cells[at] = "┃", f"reverse {tone}" if share >= threshold else "bold"
    return joined(cells)


def joined(pieces: Iterable[Piece]) -> Line:
    """With neighbours of one tone as one piece."""
    runs = groupby(pieces, key=lambda piece: piece[1])
    return [("".join(text for text, _ in run), tone) for tone, run in runs]


def percent(share: float) -> str:
    """A setting as a percentage, with all its digits."""
    return f"{100 * share:.10g}%"
