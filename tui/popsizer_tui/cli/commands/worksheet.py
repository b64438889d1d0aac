from argparse import ArgumentParser, Namespace

from popsizer.job import parse_seed
from popsizer_tui.console.output import say
from popsizer_tui.handouts.page import page_path, write_page
lazy from popsizer.classroom.exercises import make_worksheet
lazy from popsizer_tui.handouts.worksheet import worksheet_page


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--seed", metavar="S", help="the same seed gives the same sheet (default: a fresh one)"
    )
    parser.add_argument(
        "--out",
        metavar="FILE.html",
        help="the sheet (default worksheet-S.html); its key goes beside it, in FILE-key.html",
    )


def execute(args: Namespace) -> int:
    seed = parse_seed(args.seed)
    path = page_path(args.out or f"worksheet-{seed}.html")
    key_path = path.with_stem(f"{path.stem}-key")
    sheet = make_worksheet(seed)
    write_page(path, worksheet_page(sheet, with_answers=False))
    write_page(key_path, worksheet_page(sheet, with_answers=True))
    say(f"Wrote the worksheet {path} and its answer key {key_path}, from seed {seed}.")
    return 0
