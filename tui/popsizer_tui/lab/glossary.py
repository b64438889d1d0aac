"""The lab's help."""

HELP = (
    "A success rate measured in n runs is only an estimate, and an interval says how far off it "
    "may be. Barrero, Camacho and R-Moreno (2010) compared five intervals and recommend Wilson's. "
    "Pages 2 and 3 are the two figures of their paper, as exact sums in place of simulation. "
    "All of this holds for a number of runs that was fixed in advance."
)
GLOSSARY = (
    ("k, n, p", "The successes, the runs, and the true success rate, which is normally unknown."),
    ("coverage", "How often the interval holds p. It should match the confidence."),
    ("width", "The high end less the low end. Pages 3 and 4 give its mean over all counts."),
    ("Wald", "k/n plus or minus a multiple of its standard error. Poor near 0 and 1."),
    ("Clopper Pearson", "From the binomial's tails. Never covers too little, and is the widest."),
    ("Agresti-Coull", "Wald after adding about two successes and two failures."),
    ("Wilson", "Every rate that a score test would accept. The default throughout popsizer."),
    ("Bayes", "The middle of the Beta(k + 0.5, n − k + 0.5) posterior: Jeffreys' interval."),
    ("batch", "Real runs are cut, in order, into batches of this many."),
    ("Q-Q", "Each batch's successes, sorted, against a binomial's. They should keep to the line."),
    ("usual range", "Where 95% of shuffles of the same outcomes fall."),
    ("p-value", "The chance of a spread between batches this extreme. At most 0.05 rejects."),
    ("generation", "The rate at a generation is the share of all runs that had succeeded by then."),
)
