import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from popsizer import UsageError
from popsizer.job.options import number, parse_value, whole
from popsizer.naming import flag
from popsizer.sheets import write_csv
from popsizer.stats.intervals import INTERVALS
from popsizer.text import counted
from popsizer_tui.cli import arguments
from popsizer_tui.console.output import NO_ANSWER, print_json, say, table
lazy from popsizer.stats.coverage import MOST_RUNS, RATES, by_rate, by_runs, runs_needed

MOST_CURVE_RUNS = {"rate": 10_000, "runs": 1_000}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--runs", metavar="N", help="number of runs")
    parser.add_argument("--rate", metavar="P", help="true success rate")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument(
        "--width", metavar="W", help="in place of --runs: find the runs for this expected width"
    )
    instead.add_argument(
        "--against",
        choices=list(MOST_CURVE_RUNS),
        type=str.lower,
        help="write whole curves as CSV: over 2,001 rates, or over 1 to --runs runs",
    )
    arguments.add_flags(parser, "confidence", "json")


def execute(args: Namespace) -> int:
    _check_flags(args)
    confidence = arguments.confidence_from(args)
    if args.against:
        _print_curves(args, confidence)
        return 0
    if args.width is not None:
        return _print_runs_needed(args, confidence)
    _print_one_point(args, confidence)
    return 0


def _check_flags(args: Namespace) -> None:
    unused = "runs" if args.width is not None else "rate" if args.against == "rate" else None
    for name in ("runs", "rate"):
        if name == unused and getattr(args, name) is not None:
            other = "--against rate" if args.against else "--width"
            raise UsageError(f"Give {flag(name)} or {other}, not both.", name)
        if name != unused and getattr(args, name) is None:
            raise UsageError(f"Give {flag(name)}. See `popsizer coverage --help`.", name)


def _rate(args: Namespace) -> float:
    return float(parse_value("rate", number(0, 1, closed=True), args.rate))


def _figures(runs: int, rate: float, method: str, confidence: float) -> dict[str, float]:
    performance = by_rate(runs, rate, confidence, [method])[method]
    return {name: float(values[0]) for name, values in performance._asdict().items()}


def _print_one_point(args: Namespace, confidence: float) -> None:
    runs, rate = parse_value("runs", whole(1, MOST_RUNS), args.runs), _rate(args)
    results = {method: _figures(runs, rate, method, confidence) for method in INTERVALS}
    if args.json:
        print_json(results)
        return
    say(f"{counted(runs, 'run')} at a true success rate of {rate:g}\n")
    say(_table(results, confidence))


def _print_runs_needed(args: Namespace, confidence: float) -> int:
    width, rate = parse_value("width", number(0, 1), args.width), _rate(args)
    results: dict[str, dict[str, Any]] = {}
    for method in INTERVALS:
        results[method] = {"runs": None, "coverage": None, "width": None}
        if runs := runs_needed(width, rate, method, confidence):
            results[method] = {"runs": runs} | _figures(runs, rate, method, confidence)
    out_of_reach = any(result["runs"] is None for result in results.values())
    if args.json:
        print_json(results)
    else:
        say(f"Runs for an expected width of {width:g} at a true success rate of {rate:g}\n")
        say(_table(results, confidence))
        if out_of_reach:
            say(f"\nA blank row needs more than the limit of {MOST_RUNS:,} runs.")
    return NO_ANSWER if out_of_reach else 0


def _table(results: dict[str, dict[str, Any]], confidence: float) -> str:
    styles = {"runs": ",", "coverage": ".4f", "width": ".4f"}
    rows = [
        [INTERVALS[method].title]
        + ["" if value is None else format(value, styles[name]) for name, value in result.items()]
        for method, result in results.items()
    ]
    return table([f"{100 * confidence:.10g}% interval", *results["wilson"]], rows, left=[0])


def _print_curves(args: Namespace, confidence: float) -> None:
    runs = parse_value("runs", whole(1, MOST_CURVE_RUNS[args.against]), args.runs)
    if args.against == "rate":
        across, results = RATES.tolist(), by_rate(runs, RATES, confidence)
    else:
        across = list(range(1, runs + 1))
        results = by_runs(across, _rate(args), confidence)
    curves = {
        method: {name: values.tolist() for name, values in performance._asdict().items()}
        for method, performance in results.items()
    }
    if args.json:
        print_json({args.against: across} | curves)
        return
    columns = {args.against: across}
    columns |= {f"{m}_{name}": values for m in curves for name, values in curves[m].items()}
    rows = zip(*columns.values(), strict=True)
    write_csv(sys.stdout, (dict(zip(columns, row, strict=True)) for row in rows))
