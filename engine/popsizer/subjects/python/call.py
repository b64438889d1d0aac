"""Calling a user's function for one run, with its random generators seeded.

`python -m popsizer.subjects.python.call FILE.py:NAME SIZE SEED` repeats a run with nothing in
the way of its traceback or a debugger.
"""

import argparse
import inspect
import json
import os
import pickle
import sys
import textwrap
from collections.abc import Callable, Mapping
from typing import Any

from popsizer.errors import Interrupted, PopsizerError, UsageError
from popsizer.job.subject import SubjectSpec
from popsizer.outcome import Outcome
from popsizer.returned import outcome_from
from popsizer.subjects import build_subject
from popsizer.subjects.python.loading import describe_exception, load_function
from popsizer.subjects.python.seeding import Generators, seed_global_generators
from popsizer.subjects.python.signals import refusing_signalled_runs

LONGEST_TRACEBACK = 4000


class SeededFunction:
    def __init__(self, spec: SubjectSpec, function: Callable[..., Any]) -> None:
        if spec.function:
            _check_params(spec, function)
        self._spec, self.function = spec, function
        self.generators = Generators(function)

    def run(self, size: int | None, seed: int, settings: Mapping[str, Any]) -> Outcome:
        """Raises ValueError with the cause, in words that can follow a colon."""
        self.generators.seed(seed)
        with refusing_signalled_runs():
            try:
                returned = self.function(size, seed, **settings)
            except PopsizerError as error:
                raise ValueError(str(error)) from error
            except (Exception, SystemExit) as error:
                described = textwrap.indent(describe_exception(error), "  ")
                if len(described) > LONGEST_TRACEBACK:
                    described = described[:LONGEST_TRACEBACK] + " …"
                raise ValueError(f"it raised {type(error).__name__}.\n{described}") from error
        try:
            return outcome_from(returned, self._spec.optimum, self._spec.minimize)
        except ValueError as error:
            raise ValueError(f"{error}.") from None


def _check_params(spec: SubjectSpec, function: Callable[..., Any]) -> None:
    try:
        parameters = list(inspect.signature(function, follow_wrapped=False).parameters.values())
    except ValueError:
        return  # A compiled function may not tell its signature.
    if any(each.kind is each.VAR_KEYWORD for each in parameters):
        return
    keywords = [
        each.name
        for place, each in enumerate(parameters)
        if each.kind is each.KEYWORD_ONLY or (each.kind is each.POSITIONAL_OR_KEYWORD and place > 1)
    ]
    for name, _ in spec.params:
        if name not in keywords:
            offered = ", ".join(keywords) or "no keywords"
            raise UsageError(
                f"`params` sets {name}, which {str(spec.users_code).rpartition(':')[2]} does not "
                f"take. After the size and the seed, it takes {offered}.",
                "params",
            )


def load_seeded(spec: SubjectSpec) -> SeededFunction:
    """A file that draws its problem as it is imported must draw the same one in every worker."""
    seed_global_generators(0)
    if spec.function:
        return SeededFunction(spec, load_function(spec, spec.function))
    builtin = build_subject(spec)
    builtin.prepare()
    return SeededFunction(spec, builtin.run)


# The next two are the requests that a worker process gets. It loads one function for its life.
_loaded: list[SeededFunction] = []


def load_in_worker(search_path: list[str], directory: str, pickled: bytes) -> PopsizerError | None:
    sys.path[:] = search_path
    os.chdir(directory)
    spec = pickle.loads(pickled)
    sys.argv[:] = [spec.users_code]
    try:
        _loaded.append(load_seeded(spec))
    except PopsizerError as error:
        return error
    return None


def run_in_worker(size: int | None, seed: int, settings: Mapping[str, Any]) -> Outcome | str:
    """The outcome, or the text of what went wrong."""
    try:
        return _loaded[0].run(size, seed, settings)
    except ValueError as error:
        return str(error)
    except KeyboardInterrupt, Interrupted:
        return "its process was interrupted by a signal."


def main() -> None:
    parser = argparse.ArgumentParser(description="Repeat one run of a GA's function.")
    parser.add_argument("function", metavar="FILE.py:NAME")
    parser.add_argument("size", type=lambda size: None if size == "None" else int(size))
    parser.add_argument("seed", type=int)
    parser.add_argument("keywords", type=json.loads, nargs="?", default={}, help="as JSON")
    args = parser.parse_args()
    loaded = load_seeded(SubjectSpec.from_options({"function": args.function}))
    loaded.generators.seed(args.seed)
    print(repr(loaded.function(args.size, args.seed, **args.keywords)))


if __name__ == "__main__":
    main()
