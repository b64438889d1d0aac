"""Rows for CSV files and data frames."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, TextIO

from popsizer.text import csv_cell

SheetRow = Mapping[str, Any]
CURVE_PARTS = ("a", "x0")


def write_csv(file: TextIO, rows: Iterable[SheetRow], empty_headings: Sequence[str] = ()) -> None:
    """The first row's keys are the headings. With no rows, they are `empty_headings`."""
    writer, remaining = csv.writer(file, lineterminator="\n"), iter(rows)
    if first := next(remaining, None):
        writer.writerow(first)
        writer.writerows(map(csv_cell, row.values()) for row in chain([first], remaining))
    elif empty_headings:
        writer.writerow(empty_headings)


def flattened(row: SheetRow, params: Sequence[str] = ()) -> dict[str, Any]:
    """Each interval and curve gets two columns, and each of `params` one. Lists get none."""
    flat = {}
    for key, value in row.items():
        if key.endswith(("interval", "ends", "likely")):
            flat[f"{key}_low"], flat[f"{key}_high"] = value or (None, None)
        elif key in ("fit", "prior"):
            flat |= {f"{key}_{part}": value and value[part] for part in CURVE_PARTS}
        elif key == "params":
            flat |= {f"params_{name}" if name in row else name: value.get(name) for name in params}
        elif key == "notes":
            flat[key] = " ".join(value)
        elif not isinstance(value, list | tuple):
            flat[key] = value
    return flat
