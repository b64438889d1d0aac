"""The explorer's own words: its help, and its warning before someone else's code runs."""

from popsizer.job import SubjectSpec

INTRODUCTION = """\
A genetic algorithm (GA) succeeds more often with a larger population, but costs more. popsizer \
finds the smallest population size at which it succeeds often enough. It runs the GA once, notes \
success or failure, and lets a method choose the size to try next. The Why panel draws that \
choice, and the sentence at the bottom says it. Click on a row or a plot to look closer, and \
double-click on a panel to enlarge it."""

GLOSSARY = (
    ("run", "One go of the GA, at one population size n."),
    ("target, p*", "The share of runs that should succeed."),
    ("n*", "The smallest size that reaches the target. It is what popsizer looks for."),
    ("to within", "The tolerance: how far the answer may be from n*."),
    (
        "Proven",
        "The sizes that the runs have not ruled out. They hold n* with the chance shown (1−δ), "
        "whenever you stop. The paper's methods answer before their runs prove as much.",
    ),
    ("Likely", "Where a curve that is fitted to the runs puts n*. It is a guess, not a proof."),
    ("True", "The real n*, which is known only for a simulated GA."),
    ("bar", "A size with its counts. ◆ marks the one being worked on, and ▸ the one just run."),
    ("τ⁺ τ⁻ p̂", "A bar's successes, its failures, and the share of its runs that succeeded."),
    ("interval", "Where a bar's true rate probably lies. Its width shrinks as the bar gets runs."),
    (
        "GARL",
        "Runs the bar whose smoothed rate is nearest the target, and now and then (α) a "
        "neighbour. A change of that bar is a hand-over.",
    ),
    ("prior", "GARL's first guess of each bar's rate. It counts as a made-up run."),
    ("smoothed, p̃", "The rate of a bar and its neighbours together, with their priors."),
    (
        "stop chance",
        "The termination probability: the chance that the rate crosses the target between this "
        "bar and the next. GARL stops when one passes 1−δ.",
    ),
    (
        "Precise Bisection",
        "Halves a range of sizes, again and again. It stays at the middle until that size is "
        "almost surely too small, or almost surely large enough.",
    ),
    (
        "Mean of Bisection",
        "The customary method: a size passes if every run of a short round succeeds, and the "
        "answer is the mean of several such bisections.",
    ),
    (
        "Certified",
        "Proves a wide range for n* first, and then rules out more sizes. Each such step is a "
        "narrowing. It stops when one size is within the tolerance of all that are left.",
    ),
    ("fork", "A copy of a session that goes on with other settings. The original is its parent."),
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
