"""The papers that a report cites, as citations in its text and as BibTeX."""

import re
from collections.abc import Iterable
from typing import NamedTuple

GECCO = "Proceedings of the Genetic and Evolutionary Computation Conference (GECCO)"


class Publication(NamedTuple):
    authors: tuple[str, ...]
    year: int
    title: str
    venue: str
    pages: str = ""
    volume: str = ""  # only a journal has a volume and a number
    number: str = ""

    @property
    def short(self) -> str:
        """As in `Hsu and Yu, 2015`."""
        names = [author.split()[-1] for author in self.authors]
        who = " and ".join(names) if len(names) < 3 else f"{names[0]} et al."
        return f"{who}, {self.year}"

    def __str__(self) -> str:
        issue = f"{self.venue} {self.volume}({self.number})" if self.volume else self.venue
        where = ", ".join(filter(None, [issue, self.pages, str(self.year)]))
        return f"{', '.join(self.authors)}. {self.title}. {where}."


REFERENCES = {
    "chen2018fast": Publication(
        ("Chia-Sheng Chen", "Hung-Wei Hsu", "Tian-Li Yu"),
        2018,
        "Fast Algorithm for Fair Comparison of Genetic Algorithms",
        GECCO,
    ),
    "thierens2011optimal": Publication(
        ("Dirk Thierens", "Peter A. N. Bosman"),
        2011,
        "Optimal Mixing Evolutionary Algorithms",
        GECCO,
        "617–624",
    ),
    "hsu2015optimization": Publication(
        ("Shih-Huan Hsu", "Tian-Li Yu"),
        2015,
        "Optimization by Pairwise Linkage Detection, Incremental Linkage Set, and Restricted / "
        "Back Mixing: DSMGA-II",
        GECCO,
        "519–526",
    ),
    "deb1994sufficient": Publication(
        ("Kalyanmoy Deb", "David E. Goldberg"),
        1994,
        "Sufficient Conditions for Deceptive and Easy Binary Functions",
        "Annals of Mathematics and Artificial Intelligence",
        "385–408",
        "10",
        "4",
    ),
    "ramdas2023game": Publication(
        ("Aaditya Ramdas", "Peter Grünwald", "Vladimir Vovk", "Glenn Shafer"),
        2023,
        "Game-Theoretic Statistics and Safe Anytime-Valid Inference",
        "Statistical Science",
        "576–601",
        "38",
        "4",
    ),
    "lai1976confidence": Publication(
        ("Tze Leung Lai",),
        1976,
        "On Confidence Sequences",
        "The Annals of Statistics",
        "265–280",
        "4",
        "2",
    ),
    "wilson1927probable": Publication(
        ("Edwin B. Wilson",),
        1927,
        "Probable Inference, the Law of Succession, and Statistical Inference",
        "Journal of the American Statistical Association",
        "209–212",
        "22",
        "158",
    ),
    "firth1993bias": Publication(
        ("David Firth",),
        1993,
        "Bias Reduction of Maximum Likelihood Estimates",
        "Biometrika",
        "27–38",
        "80",
        "1",
    ),
    "auger2005performance": Publication(
        ("Anne Auger", "Nikolaus Hansen"),
        2005,
        "Performance Evaluation of an Advanced Local Search Evolutionary Algorithm",
        "Proceedings of the IEEE Congress on Evolutionary Computation (CEC)",
        "1777–1784",
    ),
}

# A citation is set off by control characters, which are removed from all of a user's text.
CITATION = re.compile(f" \x02({'|'.join(REFERENCES)})\x03")


def cite(key: str) -> str:
    """A citation to put into a paragraph, straight after a word."""
    return f" \x02{key}\x03"


def cited(paragraphs: Iterable[str]) -> dict[str, Publication]:
    """In the order of their first citation."""
    return {key: REFERENCES[key] for text in paragraphs for key in CITATION.findall(text)}


def with_authors(paragraph: str) -> str:
    """The paragraph as plain text, with each citation as its authors and year."""
    return CITATION.sub(lambda found: f" ({REFERENCES[found[1]].short})", paragraph)
