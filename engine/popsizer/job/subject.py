"""The description of what gets run. Building one never runs, reads or imports what it names."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any, Self

from popsizer.errors import UsageError
from popsizer.job.gas import GAS
from popsizer.job.options import (
    bare_name,
    number,
    one_of,
    option,
    options_of,
    parse_options,
    refuse_unused,
    switch,
    text,
    whole,
)
from popsizer.job.params import Params, describe_params, parse_params
from popsizer.job.problems import PROBLEMS
from popsizer.seeds import derive_seed

KINDS = ("ga", "function", "command", "curve", "manual")
GA, COMMAND, USERS_CODE = ("ga",), ("command",), ("function", "command")
PATTERNS = ("success", "failure", "fitness", "evaluations")
OPEN_TO_CHANGE = ("timeout", "deterministic", *PATTERNS)  # after a session has begun
MANUAL_LABEL = "manual outcomes"
IMPORTED_LABEL = "imported runs"
PYTHON_OBJECT = "<python>:"  # starts the name of a function that no file can rebuild
LONGEST_WAIT = 1e6  # seconds; operating systems refuse to wait much longer

Code = str | Callable[..., Any]  # `file.py:name`, `module:name`, or from Python the object itself


def parse_code(value: Any) -> Code:
    if callable(value):
        return value  # type: ignore[no-any-return]
    place, _, name = str(value).rpartition(":")
    if not place or not name:
        raise ValueError("a file or a module, and the function in it, like my_ga.py:run")
    return text(value)


def parse_ga(value: Any) -> str:
    for name, ga in GAS.items():
        if bare_name(value) in (name, bare_name(ga.title)):
            return name
    raise ValueError(f"one of {', '.join(GAS)} (your own GA goes in `function` or `command`)")


def parse_problem(value: Any) -> Code:
    if callable(value) or ":" in str(value):
        return parse_code(value)
    try:
        return str(one_of(PROBLEMS)(value))
    except ValueError as error:
        raise ValueError(f"{error}, or file.py:name") from None


def parse_paths(value: Any) -> tuple[str, ...]:
    given = value.tolist() if hasattr(value, "tolist") else value  # It is from numpy.
    if not isinstance(given, list | tuple | range):
        given = [given]
    return tuple(str(each) if type(each) is int else text(each) for each in given)


def code_name(code: Code) -> str:
    if isinstance(code, str):
        return code
    return PYTHON_OBJECT + getattr(code, "__name__", type(code).__name__)


@dataclass(frozen=True, kw_only=True)
class SubjectSpec:
    """Build it with `from_options`. Each kind of subject checks its own options further."""

    ga: str | None = option(None, parse_ga, "NAME", "a built-in GA", GA, GAS)
    function: Code | None = option(
        None, parse_code, "FILE.py:NAME", "your GA, called as f(size, seed)", ("function",)
    )
    command: str | None = option(
        None, text, "'PROG {size} {seed}'", "your GA as a program, run without a shell", COMMAND
    )
    curve: str | None = option(
        None, text, "logistic:A,X0|FILE.csv", "simulate outcomes from a curve", ("curve",)
    )
    manual: bool = option(False, switch, "", "type each outcome into the explorer", ("manual",))
    params: Params = option(
        (), parse_params, "KEY=VALUE", "a parameter of the GA; repeat for more", GA + USERS_CODE
    )
    deterministic: bool = option(
        False, switch, "", "your GA is meant to ignore its seed", USERS_CODE
    )
    problem: Code | None = option(
        None,
        parse_problem,
        "NAME",
        "your fitness function as FILE.py:NAME, or a problem",
        GA,
        PROBLEMS,
    )
    length: int | None = option(None, whole(1, 10**7), "L", "problem length", GA + USERS_CODE)
    instance: tuple[str, ...] = option(
        (), parse_paths, "FILE", "a file or an id, or several to draw from", GA + USERS_CODE
    )
    trap_size: int | None = option(None, whole(2, 64), "K", "bits in a trap's block", GA)
    max_generations: int | None = option(None, whole(1, 10**9), "G", "generation cap", GA)
    max_evaluations: int | None = option(
        None, whole(1, 10**15), "E", "a success that takes more is a failure", GA + USERS_CODE
    )
    shuffle: bool = option(False, switch, "", "shuffle the bit positions", GA)
    success: str | None = option(None, text, "REGEX", "output that means success", COMMAND)
    failure: str | None = option(None, text, "REGEX", "output that means failure", COMMAND)
    otherwise_failure: bool = option(False, switch, "", "no `success` match is a failure", COMMAND)
    fitness: str | None = option(None, text, "REGEX", "the best fitness in the output", COMMAND)
    optimum: float | None = option(
        None, number(), "X", "fitness that is a success", GA + USERS_CODE
    )
    minimize: bool = option(False, switch, "", "lower fitness is better", GA + USERS_CODE)
    evaluations: str | None = option(None, text, "REGEX", "the evaluations in the output", COMMAND)
    read: str | None = option(None, text, "stdout|stderr|FILE", "where the output is", COMMAND)
    timeout: float | None = option(
        None, number(0, LONGEST_WAIT), "SECONDS", "a longer run is an error", USERS_CODE
    )
    time_budget: float | None = option(
        None, number(0, LONGEST_WAIT), "SECONDS", "a longer run is a failure", USERS_CODE
    )
    no_size: bool = option(
        False, switch, "", "your GA has no population size to be given", USERS_CODE
    )
    directory: str = "."  # where relative paths start, and where the user's code runs

    @classmethod
    def from_options(cls, given: Mapping[str, Any], directory: str | Path = ".") -> Self:
        values = {k: v for k, v in parse_options(cls, given).items() if v is not False and v != ()}
        kinds = [kind for kind in KINDS if kind in values]
        if not kinds:
            raise UsageError("Say what to run: `ga`, `function`, `command` or `curve`.", "ga")
        if len(kinds) > 1:
            raise UsageError(f"Give only one of `{'` and `'.join(kinds)}`.", kinds[1])
        refuse_unused(cls, values, kinds[0], "`{}`")
        if kinds == ["ga"] and "problem" not in values:
            raise UsageError("`ga` needs `problem`.", "problem")
        if "timeout" in values and "time_budget" in values:
            raise UsageError("Give `timeout` or `time_budget`, not both.", "time_budget")
        return cls(**values, directory=os.path.abspath(directory))  # noqa: PTH100  keeps symlinks

    def to_options(self) -> dict[str, Any]:
        """The options that are set, as plain values that `from_options` reads back."""
        return {
            name: code_name(value) if callable(value) else value
            for name, declared in options_of(SubjectSpec).items()
            if (value := getattr(self, name)) != declared.default
        }

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if getattr(self, kind) not in (None, False))

    @property
    def users_code(self) -> str | None:
        """The command or function that running this would execute, unless all is built in."""
        if self.problem is not None and self.problem not in tuple(PROBLEMS):
            return code_name(self.problem)
        return self.command if self.function is None else code_name(self.function)

    @property
    def label(self) -> str:
        """A short name for headers and lists. It may hold the user's text."""
        if self.ga is not None and self.problem is not None:
            words = [GAS[self.ga].title, "·", PurePath(code_name(self.problem)).name]
        elif self.function is not None:
            words = [PurePath(code_name(self.function)).name]
        else:
            words = [self.command or self.curve or MANUAL_LABEL]
        if self.params:
            words.insert(1, f"({describe_params(self.params)})")
        if self.length:
            words.append(str(self.length) if self.ga else f"(length {self.length})")
        if len(self.instance) == 1:
            words.append(PurePath(self.instance[0]).name)
        elif self.instance:
            words.append(f"({len(self.instance)} instances)")
        return " ".join(words)

    def path(self, name: str) -> Path:
        """A file that the options name, wherever the process now runs."""
        return Path(self.directory, os.path.expanduser(name))  # noqa: PTH111  never raises

    @cached_property
    def instance_files(self) -> tuple[str, ...]:
        """Empty if the instances are plain ids, which only a user's own GA can understand."""
        are_ids = self.kind in USERS_CODE and all(
            re.fullmatch(r"[\w+-]+", name) and not os.access(self.path(name), os.F_OK)
            for name in self.instance
        )
        return () if are_ids else self.instance

    def instance_value(self, name: str) -> str | int:
        """An instance as a user's GA is given it: a full path, or an id."""
        if self.instance_files:
            return str(self.path(name))
        return int(name) if re.fullmatch("0|[1-9][0-9]{0,17}", name) else name

    def instance_for(self, seed: int | None) -> str | None:
        """The instance that the run with this seed draws."""
        if not self.instance or seed is None:
            return None
        return self.instance[derive_seed(seed, "instance") % len(self.instance)]
