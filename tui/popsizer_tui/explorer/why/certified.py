"""The certified method's reasons: what is proven, what is likely, and how far it has come."""

from popsizer.chart import Axis
from popsizer.methods.view import Proof
from popsizer.session.timeline import Frame
from popsizer_tui.explorer.why.rows import WhyRow, gap, words
from popsizer_tui.widgets.lines import Line, meter, percent, ruler, written
from popsizer_tui.widgets.scale import Scale, clamp
from popsizer_tui.widgets.wording import likely_sizes, proven_sizes, work_left

LABELS = 10  # columns for the names of the rows
MOST_BARS = 7
PURPOSES = {
    "search": "The next run, at {size:,}, looks for where success sets in.",
    "prove": "The next run, at {size:,}, narrows what is proven.",
    "check": "The next run, at {size:,}, is a last look for a good size before giving up.",
}


def _scale(frame: Frame) -> Scale:
    """Round all that is known. An end that is not yet proven lies off the scale."""
    low, high = frame.interval
    sizes = [frame.estimate, frame.focus, *filter(None, (high, *(frame.likely or ())))]
    if low > frame.job.goal.sizes[0]:
        sizes.append(low)
    margin = max(max(sizes) / min(sizes), 1.5) ** (0.2 if high else 0.5)
    first, last = min(sizes) / margin, max(sizes) * margin
    return Scale(Axis(first, last, log=last > 10 * first, whole=True), ())


def _purpose(frame: Frame, proof: Proof | None) -> str:
    if frame.next_size is None:
        return ""
    for claim in proof.claims if proof else ():
        if claim.size == frame.next_size:
            verdict = "large enough" if claim.large_enough else "too small"
            return f"The next run helps to prove that {claim.size:,} is {verdict}."
    return PURPOSES[proof.purpose if proof else "prove"].format(size=frame.next_size)


def shortfall_rows(frame: Frame, width: int) -> list[WhyRow]:
    """When no size was found: the rates of the most tried sizes, against the target."""
    target = frame.job.goal.target
    bars = sorted((bar for bar in frame.bars if bar.runs), key=lambda bar: -bar.runs)[:MOST_BARS]
    counts = {bar: f" {bar.successes:,} of {bar.runs:,}" for bar in bars}
    label = len(f"size {max((bar.size for bar in bars), default=0):,} ")
    room = max(width - label - max(map(len, counts.values()), default=0), 1)
    heading = f"Successes at the most tried sizes. ┃ is the target, {percent(target)}."
    rows = [words(width, heading, f"┃ is the target, {percent(target)}.", tone="muted")]
    for bar in sorted(bars):
        filled = meter(bar.successes / bar.runs, room, "primary", [target])
        line = [(f"size {bar.size:,}".ljust(label), "bold"), *filled, (counts[bar], "")]
        rows.append(WhyRow(line, need=MOST_BARS - bars.index(bar)))
    return rows


def proof_rows(frame: Frame, proof: Proof | None, width: int, guaranteed: bool) -> list[WhyRow]:
    scale, room = _scale(frame), width - LABELS

    def column(size: float) -> int:
        return LABELS + round(clamp(scale.place(size)) * (room - 1))

    def band(sizes: tuple[int, int | None] | None, tone: str) -> WhyRow:
        parts = [(LABELS, "░" * room, "faint")]
        if sizes:
            start, end = column(sizes[0]), column(sizes[1]) if sizes[1] else width - 1
            parts.append((start, "█" * (end - start + 1), tone))
        line = written(width, *parts)
        return WhyRow(line, filler=line)

    def heading(label: str, text: str, tone: str, more: str = "") -> Line:
        more = more if len(text + more) <= room else ""
        parts = (LABELS, text, "bold"), (LABELS + len(text), more, "muted")
        return written(width, (0, label, f"bold {tone}"), *parts)

    goal = frame.job.goal
    is_proven = frame.interval != (goal.sizes[0], None)
    sure = f", {percent(1 - goal.delta)} sure" if guaranteed else ", with no guarantee"
    ticks = {
        LABELS + round(at * (room - 1)): text for at, text in scale.ticks(room // 9 + 2).items()
    }
    axis = [(0, ruler(ticks, width), "muted"), (0, "size", "muted")]
    if size := frame.next_size:
        mark = f"▲ {size:,}"
        axis = [(0, ruler({column(size) + len(mark) // 2: mark} | ticks, width), "muted"), axis[1]]
        axis.append((axis[0][1].find(mark), mark, "bold accent"))
    answered = frame.verdict is not None and frame.verdict.size is not None
    progress = 1.0 if answered else proof.progress if proof else frame.progress or 0.0
    left = f" {int(100 * progress)}%" + (f", {work_left(frame)}" if work_left(frame) else "")
    left = left if len(left) < room // 2 else f" {int(100 * progress)}%"
    bar = [
        ("Progress".ljust(LABELS), "bold success"),
        *meter(progress, room - len(left), "success"),
    ]
    label = "Proven" if guaranteed else "Allowed"
    guess = ", by a curve fitted to the runs" if frame.likely else ""
    return [
        words(width, "Where is the smallest size that reaches the target?", tone="muted", need=4),
        gap(1),
        WhyRow(heading(label, proven_sizes(frame), "primary", sure if is_proven else "")),
        band(frame.interval if is_proven else None, "primary"),
        gap(3),
        WhyRow(heading("Likely", likely_sizes(frame), "secondary", guess)),
        band(frame.likely, "secondary"),
        WhyRow(written(width, *axis)),
        gap(7),
        words(width, _purpose(frame, proof), need=8),
        gap(2),
        WhyRow([*bar, (left, "")]),
    ]
