"""The explorer's own words: its help, and its warning before someone else's code runs."""

from popsizer.job import SubjectSpec

INTRODUCTION = """\
A genetic algorithm (GA) succeeds more often with a larger population, but costs more. popsizer \
looks for n*, the smallest population size whose success rate reaches the target. It runs the GA \
once, notes success or failure, and lets a method choose the size to try next. The sentence at \
the bottom says what happened and why."""

GLOSSARY = (
    ("run", "One execution of the GA, at one size n."),
    ("target, p*", "The success rate wanted."),
    ("±", "The tolerance: how far the answer may be from n*."),
    ("δ", "The chance of a wrong answer that you allow."),
    (
        "bar",
        "A size with its counts. ◆ marks the one that the method is working on (GARL's greedy "
        "bar), and ▸ the one just run.",
    ),
    ("τ⁺ τ⁻", "The bar's successes and failures."),
    ("p̂", "Its observed success rate, τ⁺ / (τ⁺ + τ⁻)."),
    (
        "interval",
        "Where the bar's true rate probably lies, at 95%, and that range's width. It only "
        "describes: the guarantee is in the interval for n*.",
    ),
    (
        "n* is ...",
        "The sizes that the runs have not ruled out. It holds n* with chance 1−δ, whenever you "
        "stop, if success never falls as size grows. The paper's methods answer before their runs "
        "prove as much, so for them it is labelled proven, and is wider than their own claim.",
    ),
    (
        "GARL",
        "Runs the bar whose p̃ is closest to the target, and now and then (α) a neighbour. A "
        "change of that bar is a hand-over.",
    ),
    ("p̃", "The rate smoothed over a bar, its neighbours and the prior."),
    (
        "prior⁺ prior⁻",
        "The made-up successes and failures with which GARL's first guess of the curve, the "
        "prior, starts each bar.",
    ),
    (
        "stop",
        "The termination probability: the chance that the rate crosses the target between this "
        "bar and the next. GARL stops when one passes 1−δ.",
    ),
    (
        "Precise Bisection",
        "Halves a bracket of sizes. It stays at the middle until P(p<p*), the chance that the "
        "rate there is under the target, is below δ′ or above 1−δ′. δ′ is each decision's share"
        " of δ.",
    ),
    (
        "Mean of Bisection",
        "The customary method: a size passes if every run of a short round succeeds, and the "
        "answer is the mean of several such bisections.",
    ),
    (
        "Certified",
        "Bets on each run against the sizes that it doubts, and rules a size out when the "
        "evidence against it reaches 1/δ. That is a narrowing. It stops when one size is within"
        " the tolerance of all that are left.",
    ),
    (
        "fit, q",
        "The certified method's fitted curve, and its forecast for one run. They steer it; the "
        "guarantee does not rest on them.",
    ),
    ("true", "The real curve and n*, known only for a simulated subject."),
)


def about_to_run(subject: SubjectSpec) -> str:
    facts = {
        "It runs": subject.users_code,
        "In the folder": subject.directory,
        "With the instances": ", ".join(subject.instance),
        "Reading": subject.read,
    }
    listed = "".join(f"{name}:\n    {fact}\n" for name, fact in facts.items() if fact)
    return (
        f"This session was not made here, and nothing of it has run yet.\n\n{listed}\n"
        "That code can do anything that you can. Run it only if you trust where it came from."
    )
