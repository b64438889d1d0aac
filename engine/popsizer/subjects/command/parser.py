"""Reading a run's outcome from what a program printed. Whatever is in doubt is an error."""

import codecs
import io
import json
import re
from collections.abc import Callable
from functools import partial

from popsizer.errors import UsageError
from popsizer.job.subject import PATTERNS, SubjectSpec
from popsizer.numerals import read_count, read_number, readings
from popsizer.outcome import Outcome
from popsizer.processes.groups import NoOutcome
from popsizer.processes.output import TERMINAL_CODES
from popsizer.returned import checked_outcome, reaches
from popsizer.subjects.command.printed_number import PatternMatch, check_none_later, number_text

WINDOW = 1 << 20  # characters searched at once
OVERLAP = 1 << 16  # searched again, so that a match may span two windows
# A progress bar moves the cursor to start its line again. Colours and erasing move nothing.
CURSOR_MOVES = re.compile(r"\x1b\[[\d;]*[A-HJf]")
BACKSPACES = re.compile("(\b+)")
NO_COUNT = re.compile(r"(?i)^\D*$|(?<![\w.])(-[\d.]+|nan|inf)\W*$")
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
    if spec.max_evaluations and (spec.success or spec.fitness) and not spec.evaluations:
        raise UsageError(
            "`max_evaluations` needs `evaluations`, to find each run's count in the output.",
            "evaluations",
        )
    given = spec.to_options()
    for name, needed in (
        ("failure", "success"),
        ("otherwise_failure", "success"),
        ("optimum", "fitness"),
        ("minimize", "fitness"),
    ):
        if name in given and needed not in given:
            raise UsageError(f"With `command`, `{name}` needs `{needed}`.", needed)


class OutputReader:
    """Takes output of any length, and keeps only the last match of each rule and the last line."""

    def __init__(self, spec: SubjectSpec, rules: dict[str, re.Pattern[str]]) -> None:
        self._spec = spec
        self._rules = rules
        decoder = codecs.getincrementaldecoder("utf-8-sig")("replace")
        self._decoder = io.IncrementalNewlineDecoder(decoder, translate=True)
        self._text = ""
        self._dropped = 0
        self._found: dict[str, PatternMatch] = {}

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
        """A match near a window's edge may be cut short, so the next window judges it."""
        self._text = _as_shown(self._text)
        start = OVERLAP // 4 if self._dropped else 0
        limit = len(self._text) - (0 if finished else OVERLAP // 4)
        for name, rule in self._rules.items():
            last = None
            for match in rule.finditer(self._text, start):
                if match.end() <= limit:
                    last = match
            if last:
                found = PatternMatch.of(last, self._dropped)
                if name not in self._found or found.extent > self._found[name].extent:
                    self._found[name] = found

    def _by_words(self) -> bool:
        """Of two matches the later counts, or else the longer, as "not solved" is."""
        success, failure = self._found.get("success"), self._found.get("failure")
        if success and failure:
            (end, length), (later_end, later_length) = sorted((success.extent, failure.extent))
            if success.extent == failure.extent or end - length < later_end - later_length < end:
                raise NoOutcome(
                    f"`success` and `failure` both matched in one place: {success.matched!r:.80} "
                    f"and {failure.matched!r:.80}."
                )
            return success.extent > failure.extent
        if not (success or failure or self._spec.otherwise_failure):
            raise NoOutcome("neither `success` nor `failure` matched its output.")
        return success is not None

    def _by_fitness(self) -> Outcome:
        fitness = self._number("fitness", read_number)
        assert self._spec.optimum is not None
        try:
            success = reaches(fitness, self._spec.optimum, self._spec.minimize)
        except ValueError:
            raise NoOutcome(f"`fitness` read {fitness}, which would pass for a success.") from None
        return Outcome(success, best_fitness=fitness)

    def _evaluations(self, success: bool) -> int | None:
        # Many programs count only up to a success, and otherwise print nothing, nan or -1.
        found = self._found.get("evaluations")
        if not success and (not found or NO_COUNT.search(found.matched)):
            return None
        return self._number("evaluations", partial(read_count, rounded=True))

    def _number[Number: (int, float)](self, name: str, read: Callable[[str], Number]) -> Number:
        if not (found := self._found.get(name)):
            raise NoOutcome(f"`{name}` did not match its output.")
        others = [
            other.offset + other.group[0]
            for other in self._found.values()
            if other is not found and other.has_group
        ]
        try:
            check_none_later(found, self._text, self._dropped)
            text = number_text(found, others)
        except ValueError as error:
            raise NoOutcome(f"for `{name}`, {error}.") from None
        try:
            return read(text)
        except ValueError as error:
            raise NoOutcome(f"for `{name}`, {error}.{_locale_advice(text)}") from None

    def _by_last_line(self) -> Outcome:
        line = self._text.rstrip().rpartition("\n")[2]
        try:
            fields = json.loads(line)
        except ValueError, RecursionError:
            fields = None
        if not isinstance(fields, dict) or "success" not in fields:
            seen = f"its last line was {line!r:.120}" if line else "its output was empty"
            raise NoOutcome(
                f"{seen}. Print a last line like {EXPECTED_LINE}, "
                "or say how to read the output with `success` or `fitness`."
            )
        as_printed = json.loads(line, parse_float=str)
        for name in ("evaluations", "generations"):
            # A German locale prints twelve thousand as 12.000, which JSON takes for 12.
            if isinstance(fields.get(name), float) and isinstance(text := as_printed[name], str):
                try:
                    fields[name] = read_count(text)
                except ValueError as error:
                    advice = _locale_advice(text)
                    raise NoOutcome(f"in its last line, {name} {error}.{advice}") from None
        try:
            return checked_outcome(*map(fields.get, Outcome._fields[:4]))
        except ValueError as error:
            raise NoOutcome(f"in its last line, {error}.") from None


def _locale_advice(text: str) -> str:
    if len(set(readings(text).values())) < 2:
        return ""
    return " Print it in plain digits; starting the command with env LC_ALL=C often does that."


def _as_shown(text: str) -> str:
    """Without a terminal's codes, and without what a progress counter took back with backspaces."""
    if "\x1b" in text:
        text = TERMINAL_CODES.sub("", CURSOR_MOVES.sub("\n", text))
    if "\b" not in text:
        return text
    lines = []
    for line in text.split("\n"):
        shown: list[str] = []
        for piece in BACKSPACES.split(line):
            if piece.startswith("\b"):
                del shown[-len(piece) :]
            else:
                shown += piece
        lines.append("".join(shown))
    return "\n".join(lines)
