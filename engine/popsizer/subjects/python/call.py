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
from annotationlib import Format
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
OWN_KEYWORDS = ("length", "instance")  # options that reach a function as keywords


class SeededFunction:
    def __init__(self, spec: SubjectSpec, function: Callable[..., Any]) -> None:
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


def check_keywords(spec: SubjectSpec, function: Callable[..., Any]) -> None:
    """Refuse a parameter that the function does not take, or the lack of one that it needs."""
    try:
        signature = inspect.signature(
            function, follow_wrapped=False, annotation_format=Format.FORWARDREF
        )
    except ValueError:
        return  # A compiled function may not tell its signature.
    parameters = list(signature.parameters.values())
    keywords = {
        each.name: each
        for place, each in enumerate(parameters)
        if each.kind is each.KEYWORD_ONLY or (each.kind is each.POSITIONAL_OR_KEYWORD and place > 1)
    }
    title = str(spec.users_code).rpartition(":")[2]
    given = {name: "`params` sets" for name, _ in spec.params}
    given |= {name: f"`{name}` gives the keyword" for name in OWN_KEYWORDS if getattr(spec, name)}
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
    for name, cause in given.items():
        if not (takes_any or name in keywords):
            raise UsageError(
                f"{cause} {name}, which {title} does not take. After the size and the seed, it "
                f"takes {', '.join(keywords) or 'no keywords'}.",
                name if name in OWN_KEYWORDS else "params",
            )
    for name, parameter in keywords.items():
        if parameter.default is parameter.empty and name not in given:
            if name in OWN_KEYWORDS:
                raise UsageError(f"{title} needs `{name}`.", name)
            raise UsageError(f"{title} needs a value for {name}. Give it with `params`.", "params")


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
    seed_global_generators(0)  # Unpickling may import the user's modules too.
    spec = pickle.loads(pickled)
    sys.argv[:] = [spec.users_code]
    try:
        _loaded.append(load_seeded(spec))
        if spec.function:
            check_keywords(spec, _loaded[0].function)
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
