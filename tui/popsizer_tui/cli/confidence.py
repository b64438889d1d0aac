"""The --confidence flag of the commands about intervals."""

from argparse import ArgumentParser, Namespace

from popsizer.job.options import number, parse_value


def add_confidence(parser: ArgumentParser) -> None:
    parser.add_argument("--confidence", default=0.95, metavar="C", help="level (default 0.95)")


def confidence_from(args: Namespace) -> float:
    return float(parse_value("confidence", number(0, 1), args.confidence))
