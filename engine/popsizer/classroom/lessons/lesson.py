"""Lessons as TOML files. Reading one checks all of it, and runs nothing that it names."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from popsizer.classroom.lessons.quantities import QUANTITIES
from popsizer.classroom.lessons.syntax import (
    NAME,
    Caption,
    Condition,
    Reference,
    Threshold,
    parse_caption,
    parse_condition,
    references_in,
    word_pattern,
)
from popsizer.classroom.repeat import parse_repeats
from popsizer.errors import UsageError
from popsizer.files import read_toml
from popsizer.job import Goal, Job, SubjectSpec, parse_seed
from popsizer.job.goal import LARGEST_SIZE
from popsizer.job.options import known_keys, nearest, options_of
from popsizer.job.subject import KINDS
from popsizer.study.spec.expand import located
from popsizer.subjects import build_subject
from popsizer.text import one_line

SHIPPED = Path(__file__).parent
MOST_MOMENTS = 200
LONGEST_TEXT = 2_000
MOST_CHOICES = 4
TEXT_KEYS = ("heading", "ask", "caption", "until", "show", "name")
MOMENT_KEYS = (*TEXT_KEYS, "restart", "change", "repeats", "choices", "defines")
# The pictures that `show` may name, each with what it needs of the moment.
PANELS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("rate", "sizes", "gauges", "widths", "interval", "why", "runs-by-size"), ()),
    **dict.fromkeys(("samples", "curve", "five-intervals"), ("curve",)),
    **dict.fromkeys(("answers", "costs"), ("repeats",)),
    "prior": ("garl",),
    "hand-overs": ("curve", "garl"),
}


class MomentSpec(NamedTuple):
    """One [[moments]] table, checked."""

    job: Job
    restarts: bool  # it begins a sizing of its own
    until: Condition | None
    repeats: int | None
    panel: str | None
    caption: Caption
    name: str | None
    heading: str
    question: Caption  # empty where the class is not asked
    choices: tuple[int, ...]  # the sizes that the question offers
    defines: tuple[str, ...]  # the words that its text introduces

    @property
    def references(self) -> list[Reference]:
        return references_in(self.question + self.caption)


class Lesson(NamedTuple):
    title: str
    summary: str
    moments: tuple[MomentSpec, ...]

    @property
    def users_code(self) -> list[SubjectSpec]:
        """The subjects that would run a command or a function."""
        subjects = dict.fromkeys(moment.job.subject for moment in self.moments)
        return [subject for subject in subjects if subject.users_code]


def shipped_lessons() -> dict[str, Path]:
    """The lessons that come with popsizer, in the order of a lecture."""
    return {path.stem.partition("-")[2]: path for path in sorted(SHIPPED.glob("*.toml"))}


def find_lesson(name: str) -> Lesson:
    """The shipped lesson of this name, or else the file at this path."""
    shipped = shipped_lessons()
    if name.lower() in shipped:
        return read_lesson(shipped[name.lower()])
    if re.fullmatch(r"[\w-]{0,100}", name) and not Path(name).is_file():
        raise UsageError(
            f"There is no lesson {name!r}. Did you mean {nearest(name, shipped)!r}? "
            "`popsizer demo` lists them."
        )
    return read_lesson(Path(name))


def read_lesson(path: Path) -> Lesson:
    written = read_toml(path)
    with located(str(path)):
        parts = known_keys(written, ("title", "summary", "job", "moments"))
        title, summary = _text(parts, "title") or path.stem, _text(parts, "summary") or ""
        tables = parts.get("moments")
        if not isinstance(tables, list) or not 0 < len(tables) <= MOST_MOMENTS:
            raise UsageError(f"A lesson needs 1 to {MOST_MOMENTS} [[moments]].")
        if not isinstance(parts.get("job"), dict):
            raise UsageError("A lesson needs a [job].")
    with located(f"{path}, [job]"):
        job = _job(parts["job"], path.parent)
    moments: list[MomentSpec] = []
    for number, table in enumerate(tables, start=1):
        with located(f"{path}, moment {number}"):
            moments.append(_moment(_table(table, "It"), job, moments))
    return Lesson(title, summary, tuple(moments))


def _table(value: Any, what: str) -> Mapping[str, Any]:
    if not isinstance(value, dict):
        raise UsageError(f"{what} must be a table of options.")
    return value


def _text(values: Mapping[str, Any], key: str) -> str | None:
    value = values.get(key, "")
    if not isinstance(value, str) or len(value) > LONGEST_TEXT:
        raise UsageError(f"`{key}` must be text in quotes, of up to {LONGEST_TEXT:,} characters.")
    return one_line(value) or None


def _job_options(table: Mapping[str, Any]) -> dict[str, Any]:
    options = known_keys(table, [*options_of(SubjectSpec), *options_of(Goal), "seed"])
    if options.get("manual"):
        raise UsageError("A lesson runs by itself, so it cannot take manual outcomes.")
    return options


def _job(table: Mapping[str, Any], directory: Path) -> Job:
    return Job.from_options({"seed": 1} | _job_options(table), directory)


def _restarted(job: Job, table: Mapping[str, Any]) -> Job:
    """The lesson's job with some options replaced."""
    changes = _job_options(table)
    subject = {name: changes.pop(name) for name in options_of(SubjectSpec) if name in changes}
    if not any(kind in subject and kind != job.subject.kind for kind in KINDS):
        subject = job.subject.to_options() | subject
    seed = parse_seed(changes.pop("seed", job.seed))
    return Job(
        SubjectSpec.from_options(subject, job.subject.directory), job.goal.changed(**changes), seed
    )


def _moment(table: Mapping[str, Any], job: Job, earlier: list[MomentSpec]) -> MomentSpec:
    values = known_keys(table, MOMENT_KEYS)
    heading, ask, caption, until, panel, name = (_text(values, key) for key in TEXT_KEYS)
    if "restart" in values and "change" in values:
        raise UsageError("Give `restart` or `change`, not both.")
    if caption is None:
        raise UsageError("It needs a caption.")
    if "restart" in values:
        job = _restarted(job, _table(values["restart"], "`restart`"))
    elif earlier:
        job = earlier[-1].job
    if "change" in values:
        changes = known_keys(_table(values["change"], "`change`"), options_of(Goal))
        job = job.changed(**changes)
    moment = MomentSpec(
        job=job,
        restarts="restart" in values or not earlier,
        until=parse_condition(until) if until else None,
        repeats=parse_repeats(values["repeats"]) if "repeats" in values else None,
        panel=panel and panel.lower(),
        caption=parse_caption(caption),
        name=name and name.lower(),
        heading=heading or "",
        question=parse_caption(ask) if ask else (),
        choices=_choices(values),
        defines=_defined_words(values, f"{ask or ''} {caption}"),
    )
    _check_question(moment)
    _check(moment, {each.name: each for each in earlier if each.name})
    return moment


def _choices(values: Mapping[str, Any]) -> tuple[int, ...]:
    if "choices" not in values:
        return ()
    sizes = values["choices"]
    are_sizes = isinstance(sizes, list) and all(
        type(size) is int and 0 < size <= LARGEST_SIZE for size in sizes
    )
    if not are_sizes or not 2 <= len(set(sizes)) == len(sizes) <= MOST_CHOICES:
        raise UsageError(f"`choices` must list 2 to {MOST_CHOICES} different sizes, like [50, 60].")
    # In order of size, so that a choice's place says nothing of the answer.
    return tuple(sorted(sizes))


def _defined_words(values: Mapping[str, Any], text: str) -> tuple[str, ...]:
    words = values.get("defines", [])
    words = [words] if isinstance(words, str) else words
    if not isinstance(words, list) or not all(isinstance(w, str) and w.strip() for w in words):
        raise UsageError('`defines` must list words in quotes, like ["run", "size"].')
    words = tuple(dict.fromkeys(map(one_line, words)))
    for word in words:
        if len(word) > len(text) or not word_pattern(word).search(text):
            raise UsageError(f"It defines {word!r:.60}, but its text does not have that word.")
    return words


def _check_question(moment: MomentSpec) -> None:
    if moment.choices and not moment.question:
        raise UsageError('It has choices, so it needs a question: add ask = "...".')
    for source, name, size in references_in(moment.question):
        of_focus = QUANTITIES[name].of_bar and size is None
        if source is None and (of_focus or name in ("focus", "next_size")):
            remedy = f"Name a size, as in {name}(30)" if of_focus else "Move it to the caption"
            raise UsageError(f"In the question, {{{name}}} would give the answer away. {remedy}.")


def _check(moment: MomentSpec, named: Mapping[str, MomentSpec]) -> None:
    if moment.name and (moment.name in named or not re.fullmatch(NAME, moment.name)):
        raise UsageError(f"Its name must be one word that is new, not {moment.name!r:.60}.")
    if moment.panel and moment.panel not in PANELS:
        raise UsageError(f"`show` must be one of {', '.join(PANELS)}, not {moment.panel!r:.60}.")
    if moment.restarts:
        build_subject(moment.job.subject).close()  # so that a mistake does not wait for the lecture
    if moment.repeats:
        _require(moment, ("curve",), "A moment with repeats")
    if moment.panel:
        _require(moment, PANELS[moment.panel], f"The plot {moment.panel!r}")
    awaited = [moment.until.reference] if isinstance(moment.until, Threshold) else []
    for source, figure, _ in moment.references + awaited:
        if source and source not in named:
            raise UsageError(f"No earlier moment has the name {source!r:.60}.")
        _require(named[source] if source else moment, QUANTITIES[figure].needs, f"{figure!r}")


def _require(moment: MomentSpec, needs: tuple[str, ...], who: str) -> None:
    has = [moment.job.subject.kind, moment.job.goal.method, "repeats" if moment.repeats else None]
    wording = {"curve": "a job with a curve", "repeats": "a moment with repeats"}
    for need in needs:
        if need not in has:
            raise UsageError(f"{who} needs {wording.get(need, f'the method {need}')}.")
