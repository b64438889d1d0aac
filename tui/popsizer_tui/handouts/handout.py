"""A lesson or a session as a page to read after the class."""

from collections.abc import Iterable, Iterator, Sequence

from popsizer.classroom.lessons.lesson import Lesson
from popsizer.classroom.lessons.runner import Slide
from popsizer.classroom.lessons.syntax import Phrase
from popsizer.job.methods import METHODS
from popsizer.naming import as_flags
from popsizer.session.result import Result
from popsizer.session.session import Session
from popsizer.text import counted, size_range
from popsizer_tui.classroom.pictures import (
    SlideViewer,
    picture_of,
    question_picture,
    slide_pictures,
)
from popsizer_tui.explorer.viewer import Moment, Viewer
from popsizer_tui.handouts.figures import TEXT_WIDTH, figure
from popsizer_tui.handouts.page import Html, page, table_of_columns, table_of_rows, tag
from popsizer_tui.widgets.lines import percent

TAGS = {"figure": "b", "term": "dfn"}
FIRST_DECISIONS, LATER_DECISIONS = 3, 3
MOST_BARS = 30
METHOD_WORDS = {
    "certified": "The certified method starts with every size as a candidate for n*. Many failures "
    "at a size show that n* is larger, and a long string of successes that it is no larger. The "
    "sizes that are left are the proven interval. The likely range is a guess, with no promise.",
    "garl": "GARL tries evenly spaced sizes, called bars. A first guess, the prior, gives each bar "
    "some made-up runs. A bar's smoothed rate, p̃, pools its runs with its neighbours'. GARL runs "
    "the bar whose p̃ is nearest the target, and a change of that bar is a hand-over.",
    "pb": "Precise Bisection keeps a bracket: the range of sizes still in play. It runs the middle "
    "size until it is nearly sure that the rate there is under the target, or over it. Then it "
    "keeps the half of the bracket that must hold n*.",
    "bisection": "A bisection keeps a bracket: the range of sizes still in play. It tests the "
    "middle size with a short round of runs, and keeps the lower half if the size passes, or else "
    "the upper half. The answer is the mean of several bisections.",
}


def _paragraph(phrases: Sequence[Phrase], **attributes: str) -> Html:
    marked = (tag(TAGS[kind], text) if kind in TAGS else text for text, kind in phrases)
    return tag("p", *marked, **attributes)


def _slide_section(number: int, slide: Slide, moment: Moment) -> Html:
    heading = tag("h2", tag("span", str(number), class_="number"), " ", slide.moment.heading)
    body = [_paragraph(slide.phrases), *map(figure, slide_pictures(slide, moment, TEXT_WIDTH))]
    if not slide.question:
        return tag("section", heading, *body)
    asked = [_paragraph(slide.question, class_="question"), figure(question_picture(slide, moment))]
    if choices := [tag("span", f"{size:,}") for size in slide.moment.choices]:
        asked.append(tag("p", *choices, class_="choices"))
    return tag("section", heading, *asked, tag("details", tag("summary", "The answer"), *body))


def lesson_page(lesson: Lesson, slides: Iterable[Slide]) -> str:
    viewer = SlideViewer()
    sections = (
        _slide_section(number, slide, viewer.moment(slide, slide.run))
        for number, slide in enumerate(slides, start=1)
    )
    return page(lesson.title, lesson.summary, sections)


def _problem(result: Result) -> Html:
    return tag(
        "section",
        tag("h2", "The problem"),
        tag(
            "p",
            "A genetic algorithm (GA) improves a population of solutions until it succeeds or "
            "gives up. One such try is a ",
            tag("dfn", "run"),
            ". The ",
            tag("dfn", "size"),
            " is how many solutions the population holds, and the ",
            tag("dfn", "success rate"),
            " is the share of runs that succeed. This session looks for ",
            tag("dfn", "n*"),
            f": the smallest size whose success rate reaches the target, {result.target:g}.",
        ),
        tag("p", METHOD_WORDS[result.method]),
    )


def _answer(result: Result) -> Html:
    if result.size is not None:
        headline = f"Use a population size of {result.size:,}."
    else:
        headline = (
            "There is no answer yet." if result.status == "unfinished" else "No size was found."
        )
    promise = f"{percent(1 - result.delta)} sure" if result.guaranteed else "with no guarantee"
    facts = [
        ("n* is", f"{size_range(result.interval)}, {promise}"),
        ("Tolerance", f"the answer may be {result.tolerance} away from n*"),
        ("Method", f"{METHODS[result.method].title}, seed {result.seed}"),
        ("Runs", f"{result.runs:,}"),
    ]
    if result.evaluations is not None:
        facts.append(("Evaluations", f"{result.evaluations:,}"))
    remarks = [] if result.status == "unfinished" else [result.message]
    return tag(
        "section",
        tag("h2", "The answer"),
        tag("p", headline, class_="result"),
        tag("div", table_of_rows(facts), class_="facts"),
        *(tag("p", as_flags(remark)) for remark in (*remarks, *result.notes)),
    )


def _bar_table(result: Result) -> Iterator[Html]:
    busiest = sorted(sorted(result.bars, key=lambda bar: -bar.runs)[:MOST_BARS])
    rows = (
        [*(f"{count:,}" for count in bar), f"{bar.successes / bar.runs:.2f}"] for bar in busiest
    )
    yield table_of_columns(("size", "successes", "failures", "success rate"), rows)
    if hidden := len(result.bars) - len(busiest):
        yield tag("p", f"The table leaves out {counted(hidden, 'size')} with fewer runs.")


def _runs_to_explain(milestones: Sequence[int], last: int) -> list[int]:
    """The start, the first decisions, a few that are spread over the rest, and the end."""
    later = milestones[FIRST_DECISIONS:]
    spread = later[len(later) // (2 * LATER_DECISIONS) :: len(later) // LATER_DECISIONS + 1]
    return sorted({0, *milestones[:FIRST_DECISIONS], *spread, last})


def session_page(session: Session) -> str:
    result, viewer = session.result(), Viewer(session.state.history, session.state)
    end = viewer.moment(len(session.runs))
    sections = [_problem(result), _answer(result)]
    if result.runs:
        plots = (
            figure(picture_of(name, end, TEXT_WIDTH))
            for name in ("runs-by-size", "rate", "interval")
        )
        sections.append(tag("div", tag("h2", "The runs"), *plots))
        sections.append(tag("section", tag("h2", "The runs at each size"), *_bar_table(result)))
    for run in _runs_to_explain(viewer.timeline.milestones, end.frame.run):
        moment = viewer.moment(run)
        heading = tag("h2", f"After run {run:,}" if run else "Before the first run")
        sentence = tag("p", as_flags(moment.frame.sentence))
        sections.append(
            tag("section", heading, sentence, figure(picture_of("why", moment, TEXT_WIDTH)))
        )
    return page("Finding a population size", result.subject, sections)
