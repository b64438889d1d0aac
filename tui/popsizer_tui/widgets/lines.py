"""Lines of toned text, which drawing code makes with no need of Textual."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate, groupby

from rich.cells import cell_len, set_cell_size

from popsizer.chart import Chart

type Piece = tuple[str, str]  # text, which is never markup, and its tone
type Line = Sequence[Piece]
type Drawing = tuple[str, Sequence[Line]]  # with its title
type Picture = Chart | Callable[[int, int], Drawing]  # the function is given a width and a height

EIGHTHS = " ▁▂▃▄▅▆▇█"


def line_width(line: Line) -> int:
    return sum(cell_len(text) for text, _ in line)


def shortened(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, width - 3) + "..." if width > 3 else ""


def shortened_name(name: str, width: int) -> str:
    """Names that share a start differ at their end, so a long one loses its middle."""
    if cell_len(name) > width > 12:
        name = f"{name[: width // 3]}...{name[width // 3 + 3 - width :]}"
    return shortened(name, width)


def first_that_fits(width: int, *choices: str) -> str:
    """Or else the last one, shortened."""
    return next(
        (text for text in choices if cell_len(text) <= width), shortened(choices[-1], width)
    )


def centred(lines: Sequence[Line], width: int) -> list[Line]:
    """Moved right together, so that they stay in line with each other."""
    margin = " " * ((width - max(map(line_width, lines), default=0)) // 2)
    return [[(margin, ""), *line] for line in lines]


def pointer(is_chosen: bool) -> Piece:
    """To start each row of a table in which one is chosen."""
    return "▶ " if is_chosen else "  ", "bold accent"


def part_at(parts: Iterable[Line], column: int) -> int | None:
    """Which of the parts, drawn side by side, covers a column."""
    ends = accumulate(map(line_width, parts))
    return next((place for place, end in enumerate(ends) if column < end), None)


def scrolled(first: int, chosen: int, shown: int, count: int) -> int:
    """The first of `count` rows in view, moved as little as keeps the chosen one there."""
    return max(0, min(max(first, chosen + 1 - shown), chosen, count - shown))


def written(width: int, *parts: tuple[int, str, str]) -> Line:
    """A line with each (column, text, tone) written over those before it, and cut to `width`."""
    cells = [(" ", "")] * width
    for start, text, tone in parts:
        for column, character in enumerate(text, start):
            if 0 <= column < width:
                cells[column] = character, tone
    return joined(cells)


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
