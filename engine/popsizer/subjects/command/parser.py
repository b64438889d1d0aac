"""Reading a run's outcome from what a program printed. Whatever is in doubt is an error."""

import codecs
import io
import json
import math
import re
from typing import NamedTuple

from popsizer.errors import UsageError
from popsizer.job.subject import PATTERNS, SubjectSpec
from popsizer.outcome import Outcome
from popsizer.processes.groups import NoOutcome
from popsizer.processes.output import TERMINAL_CODES
from popsizer.returned import checked_outcome

WINDOW = 1 << 20  # characters searched at once
OVERLAP = 1 << 16  # searched again, so that a match may span two windows
OPTIMUM_SLACK = 1e-8
# Wider than a number, so that 1.234.567 or 37/50 is refused rather than read in part.
NUMBER = re.compile(r"(?i)[-+]?(?:\.?\d(?:[.,/]?\d)*\.?(?:[ed][-+]?\d+)?|\b(?:nan|inf|infinity)\b)")
REST_OF_NUMBER = re.compile(r"(?<=\d)\d*(\.\d+)?([eEdD][-+]?\d+)?")
THOUSANDS = re.compile(r"\d{1,3}(,\d{3})+")
EXPECTED_LINE = '{"success": true, "evaluations": 1234}'


def compile_rules(spec: SubjectSpec) -> dict[str, re.Pattern[str]]:
    """The job's regular expressions, by option, once they are known to make a whole rule."""
    _check_rules(spec)
    rules = {}
    for name in PATTERNS:
        if (written := getattr(spec, name)) is not None:
            try:
                rules[name] = re.compile(written, re.MULTILINE)
            except (re.error, OverflowError, RecursionError) as error:
                raise UsageError(f"`{name}` is no regular expression: {error}.", name) from None
            if all(rules[name].search(anything) for anything in ("", "\0")):
                raise UsageError(f"`{name}` {written!r:.80} would match any output.", name)
    return rules


def _check_rules(spec: SubjectSpec) -> None:
    if spec.success and spec.fitness:
        raise UsageError("Give `success` or `fitness`, not both.", "fitness")
    if spec.success and bool(spec.failure) == spec.otherwise_failure:
        raise UsageError(
            "`success` needs one of `failure` and `otherwise_failure`, "
            "so that a failed run can be told from a broken one.",
            "failure",
        )
    if spec.fitness and spec.optimum is None:
        raise UsageError("`fitness` needs `optimum`.", "optimum")
    given = spec.to_options()
    for name, needed in (
        ("failure", "success"),
        ("otherwise_failure", "success"),
        ("optimum", "fitness"),
        ("minimize", "fitness"),
    ):
        if name in given and needed not in given:
            raise UsageError(f"With `command`, `{name}` needs `{needed}`.", needed)


class Found(NamedTuple):
    """Of two matches the greater counts: the later, or the longer, as "not solved" is."""

    end: int
    length: int
    text: str  # the first group that took part, or the whole match
    rest: str  # of a number that `text` stops short of

    @property
    def start(self) -> int:
        return self.end - self.length


class Reader:
    """Takes output of any length, and keeps only the last match of each rule and the last line."""

    def __init__(self, spec: SubjectSpec, rules: dict[str, re.Pattern[str]]) -> None:
        self._spec = spec
        self._rules = rules
        decoder = codecs.getincrementaldecoder("utf-8-sig")("replace")
        self._decoder = io.IncrementalNewlineDecoder(decoder, translate=True)
        self._text = ""
        self._dropped = 0
        self._found: dict[str, Found] = {}

    def add(self, data: bytes) -> None:
        self._text += self._decoder.decode(data)
        if len(self._text) > WINDOW:
            self._search(finished=False)
            cut = len(self._text) - OVERLAP
            if cut > 0:
                self._text, self._dropped = self._text[cut:], self._dropped + cut

    def outcome(self) -> Outcome:
        self._text += self._decoder.decode(b"", final=True)
        self._search(finished=True)
        if self._spec.success:
            outcome = Outcome(self._by_words())
        else:
            outcome = self._by_fitness() if self._spec.fitness else self._by_last_line()
        if self._spec.evaluations:
            return outcome._replace(evaluations=self._evaluations(outcome.success))
        return outcome

    def _search(self, finished: bool) -> None:
        """A match at a window's cut edge may be part of something else: a neighbour judges it."""
        if "\x1b" in self._text:
            self._text = TERMINAL_CODES.sub("", self._text)
        start = OVERLAP // 4 if self._dropped else 0
        limit = len(self._text) - (0 if finished else OVERLAP // 4)
        for name, rule in self._rules.items():
            last = None
            for match in rule.finditer(self._text, start):
                if match.end() <= limit:
                    last = match
            if last:
                group = next((n for n in range(1, rule.groups + 1) if last[n] is not None), 0)
                rest = REST_OF_NUMBER.match(self._text, last.end(group))
                end = self._dropped + last.start() + len(last[0].rstrip())
                found = Found(end, len(last[0].strip()), last[group], rest[0] if rest else "")
                self._found[name] = max(found, self._found.get(name, found))

    def _by_words(self) -> bool:
        success, failure = self._found.get("success"), self._found.get("failure")
        if success and failure:
            earlier, later = sorted((success, failure))
            if earlier[:2] == later[:2] or earlier.start < later.start < earlier.end:
                raise NoOutcome(
                    f"`success` and `failure` both matched in one place: {success.text!r:.80} "
                    f"and {failure.text!r:.80}."
                )
            return success > failure
        if not (success or failure or self._spec.otherwise_failure):
            raise NoOutcome("neither `success` nor `failure` matched its output.")
        return success is not None

    def _by_fitness(self) -> Outcome:
        fitness = self._number("fitness")
        assert self._spec.optimum is not None
        shortfall = (self._spec.optimum - fitness) * (-1 if self._spec.minimize else 1)
        if shortfall == -math.inf:
            raise NoOutcome(f"`fitness` read {fitness}, which would pass for a success.")
        return Outcome(shortfall <= OPTIMUM_SLACK, best_fitness=fitness)

    def _evaluations(self, success: bool) -> int | None:
        try:
            count = self._number("evaluations")
            if not 0 <= count < 2**63:
                raise NoOutcome(f"`evaluations` read {count:g}, which is not a count.")
        except NoOutcome:
            if success:
                raise
            return None  # many programs count evaluations only up to a success
        return round(count)

    def _number(self, name: str) -> float:
        if name not in self._found:
            raise NoOutcome(f"`{name}` did not match its output.")
        _, _, text, rest = self._found[name]
        if rest[:1].isdigit() and "." not in text:
            raise NoOutcome(f"`{name}` matched only {text!r:.80} of {text + rest!r:.80}.")
        text += rest
        numbers = NUMBER.findall(text) if not self._rules[name].groups else []
        # Fortran writes its exponent with a D.
        digits = (numbers[-1] if numbers else text).strip().rstrip(",").lower().replace("d", "e")
        if name == "evaluations" and THOUSANDS.fullmatch(digits):
            digits = digits.replace(",", "")
        try:
            value = float(digits)
        except ValueError:
            value = math.nan
        if math.isnan(value):
            raise NoOutcome(f"`{name}` matched {text!r:.80}, which is not a number.")
        return value

    def _by_last_line(self) -> Outcome:
        line = self._text.rstrip().rpartition("\n")[2]
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict) or "success" not in fields:
            seen = f"its last line was {line!r:.120}" if line else "its output was empty"
            raise NoOutcome(
                f"{seen}. Print a last line like {EXPECTED_LINE}, "
                "or say how to read the output with `success` or `fitness`."
            )
        try:
            return checked_outcome(*map(fields.get, Outcome._fields[:4]))
        except ValueError as error:
            raise NoOutcome(f"in its last line, {error}.") from None
