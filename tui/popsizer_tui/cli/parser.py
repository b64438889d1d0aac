"""argparse, with messages that name the cause of a mistake."""

import argparse
import re
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import takewhile
from typing import NoReturn

from popsizer.errors import UsageError
from popsizer.job.gas import GAS

# What people mean by flags that a command lacks. It is said only if the first flag exists there.
MEANT = {
    "--runs": ("--budget", "To limit the runs, give --budget, as in --budget 300runs."),
    "--size": ("--max-size", "This finds the size. `popsizer run` measures one that you give."),
    "--confidence": ("--delta", "For 95% confidence, give --delta 0.05."),
    **{
        f"--{name}": ("--set", f"It is a parameter of the GA: give --set {name}=VALUE.")
        for ga in GAS.values()
        for name in ga.params
    },
}
LIKE_A_FLAG = re.compile(r"[-–—]+([a-z][\w-]*)", re.IGNORECASE)  # Word processors change dashes.
LEAST_LIKENESS = 0.75


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str) -> None:
        # No abbreviations: --size would silently stand for --size-step.
        super().__init__(prog, description=description, allow_abbrev=False)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # argparse takes -1e-3 for a flag

    def format_help(self, formatter: argparse.HelpFormatter | None = None) -> str:
        # Every flag is listed below; the usage line needs only what must be given.
        needed = [each for each in self._actions if each.required or not each.option_strings]
        self.usage = " ".join([self.prog, *map(_as_typed, needed), "[OPTIONS]"])
        return super().format_help(formatter)

    def error(self, message: str) -> NoReturn:
        if missing := re.match("the following arguments are required: ([^,]+)", message):
            action = next(a for a in self._actions if missing[1] in (a.metavar, *a.option_strings))
            message = f"Give {_as_typed(action)} ({action.help})"
        raise UsageError(f"{message.rstrip('. ')}. See `{self.prog} --help`.")

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        args, unknown = self.parse_known_args(words)
        if unknown:
            self.error(self._cause(unknown, words))
        return args

    def _cause(self, unknown: Sequence[str], words: Sequence[str]) -> str:
        # An unknown flag comes first, as it also puts the words after it out of place.
        if found := next(filter(None, map(LIKE_A_FLAG.match, unknown)), None):
            return f"There is no option {found[0]:.80}. {self._meant_by(found[1])}"
        word = unknown[0]
        before = takewhile(lambda each: each != word, words)
        flags = [each.partition("=")[0] for each in before if each.startswith("--")]
        advice = self._advice_on_values(flags[-1] if flags else "")
        return f"{word!r:.80} is one word too many. {advice}"

    def _meant_by(self, name: str) -> str:
        flag, known = "--" + name.lower().replace("_", "-"), self._option_string_actions
        if flag in MEANT and flag not in known and MEANT[flag][0] in known:
            return MEANT[flag][1]
        close = get_close_matches(flag[:100], known, n=1, cutoff=LEAST_LIKENESS)
        return f"The nearest is {close[0]}." if close else ""

    def _advice_on_values(self, flag: str) -> str:
        action = self._option_string_actions.get(flag)
        if action is None:
            if "--function" in self._option_string_actions:
                return "Each value follows its flag, as in --function my_ga.py:run."
            return ""
        if action.nargs == 0:
            return f"{flag} takes no value."
        if action.metavar == "KEY=VALUE":
            return f"Write {flag} KEY=VALUE with no spaces, and repeat {flag} for each."
        return f"{flag} takes one value. If that has spaces, put it in quotes."


def _as_typed(action: argparse.Action) -> str:
    return " ".join([*action.option_strings, str(action.metavar or action.dest.upper())])
