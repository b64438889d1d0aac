"""argparse, with messages that name the cause of a mistake."""

import argparse
import re
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import takewhile
from typing import NoReturn

from popsizer.errors import UsageError
from popsizer.job.options import meant_by

LIKE_A_FLAG = re.compile(r"[-–—]+([a-z][\w-]*)", re.IGNORECASE)  # Word processors change dashes.
LEAST_LIKENESS = 0.75


class _Word(str):
    """A copy of a word, which `is` tells from an equal one elsewhere in the command."""


class CommandParser(argparse.ArgumentParser):
    def __init__(self, prog: str, job: str, example: str) -> None:
        self._example = f"{prog} {example}"
        # No abbreviations: --size would silently stand for --size-step.
        super().__init__(
            prog,
            description=f"{job[0].upper()}{job[1:]}.\n\nexample:\n  {self._example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        self._negative_number_matcher = re.compile(r"-\.?\d")  # argparse takes -1e-3 for a flag

    def format_help(self, formatter: argparse.HelpFormatter | None = None) -> str:
        # Every flag is listed below; the usage line needs only what must be given.
        needed = [each for each in self._actions if each.required or not each.option_strings]
        self.usage = " ".join(["%(prog)s", *map(_as_typed, needed), "[OPTIONS]"])
        return super().format_help(formatter)

    def error(self, message: str) -> NoReturn:
        missing = r"the following arguments are required: ([^,]+)|argument (\S+): expected"
        if found := re.match(missing, message):
            name = found[1] or found[2]
            action = next(a for a in self._actions if name in (a.metavar, *a.option_strings))
            message = f"Give {_as_typed(action)} ({action.help})".replace("%%", "%")
        cause = message.removeprefix("argument ").rstrip(". ")
        raise UsageError(f"{cause}. See `{self.prog} --help`. Example: {self._example}")

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        args, unknown = self.parse_known_args(words)
        if unknown:
            self.error(self._cause(words))
        return args

    def _cause(self, given: Sequence[str]) -> str:
        words = [_Word(word) for word in given]
        _, unknown = self.parse_known_args(words)
        # An unknown flag comes first, as it also puts the words after it out of place.
        if found := next(filter(None, map(LIKE_A_FLAG.match, unknown)), None):
            return f"There is no option {found[0]:.80}. {self._meant_by(found[1])}"
        before = takewhile(lambda word: word is not unknown[0], words)
        flags = [word.partition("=")[0] for word in before if word.startswith("--")]
        advice = self._advice_on_values(flags[-1]) if flags else ""
        return f"{unknown[0]!r:.80} is one word too many. {advice}"

    def _meant_by(self, written: str) -> str:
        name = written.lower().replace("_", "-")
        if advice := meant_by(name.replace("-", "_"), [each.dest for each in self._actions]):
            return advice
        names = [flag[2:] for flag in self._option_string_actions if flag.startswith("--")]
        close = get_close_matches(name[:100], names, n=1, cutoff=LEAST_LIKENESS)
        return f"The nearest is --{close[0]}." if close else ""

    def _advice_on_values(self, flag: str) -> str:
        action = self._option_string_actions.get(flag)
        if action is None:
            return ""
        if action.nargs == 0:
            return f"{flag} takes no value."
        if action.metavar == "KEY=VALUE":
            return f"Write {flag} KEY=VALUE with no spaces, and repeat {flag} for each."
        return f"{flag} takes one value. Write it with no spaces, or put it in quotes."


def _as_typed(action: argparse.Action) -> str:
    words = " ".join([*action.option_strings, str(action.metavar or action.dest.upper())])
    return f"[{words}]" if action.nargs == "?" else words
