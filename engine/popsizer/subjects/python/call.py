"""Calling a user's function for one run, with the global generators seeded.

`python -m popsizer.subjects.python.call FILE.py:NAME SIZE SEED` repeats a run with nothing in
the way of its traceback or a debugger.
"""

import argparse
from collections.abc import Callable, Mapping
from typing import Any

from popsizer.errors import PopsizerError
from popsizer.job.subject import SubjectSpec
from popsizer.outcome import Outcome
from popsizer.returned import outcome_from
from popsizer.subjects import build_subject
from popsizer.subjects.python.loading import describe_exception, load_function
from popsizer.subjects.python.seeding import Generators, seed_global_generators

LONGEST_TRACEBACK = 4000


def load_seeded(spec: SubjectSpec) -> Callable[..., Any]:
    """A file that draws its problem as it is imported must draw the same one in every worker."""
    seed_global_generators(0)
    if spec.function:
        return load_function(spec, spec.function)
    builtin = build_subject(spec)
    builtin.prepare()
    return builtin.run


def call(
    function: Callable[..., Any],
    generators: Generators,
    size: int,
    seed: int,
    settings: Mapping[str, Any],
) -> Outcome:
    """Raises ValueError with the cause, in words that can follow a colon."""
    generators.seed(seed)
    try:
        returned = function(size, seed, **settings)
    except PopsizerError as error:
        raise ValueError(str(error)) from error
    except (Exception, SystemExit) as error:
        described = describe_exception(error)
        if len(described) > LONGEST_TRACEBACK:
            described = described[:LONGEST_TRACEBACK] + " …"
        raise ValueError(f"it raised {type(error).__name__}.\n{described}") from error
    try:
        return outcome_from(returned)
    except ValueError as error:
        raise ValueError(f"{error}.") from None


def main() -> None:
    parser = argparse.ArgumentParser(description="Repeat one run of a GA's function.")
    parser.add_argument("function", metavar="FILE.py:NAME")
    parser.add_argument("size", type=int)
    parser.add_argument("seed", type=int)
    parser.add_argument("--length", type=int, default=argparse.SUPPRESS)
    parser.add_argument("--instance", default=argparse.SUPPRESS)
    settings = vars(parser.parse_args())
    function = load_seeded(SubjectSpec.from_options({"function": settings.pop("function")}))
    size, seed = settings.pop("size"), settings.pop("seed")
    Generators(function).seed(seed)
    print(repr(function(size, seed, **settings)))


if __name__ == "__main__":
    main()
