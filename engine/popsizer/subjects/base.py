"""The interface of a subject: the thing that gets run."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

from popsizer.errors import RunError
from popsizer.job.subject import SubjectSpec
from popsizer.outcome import Outcome, Run
from popsizer.subjects.trial import Trial

DOUBTFUL = "?"  # begins the digest of an input that the GA may well never read
PYTHON_OBJECT = "<python>:"  # begins the name of an object, and of each of its parts
FOR_THIS_PYTHON = "~"  # ends a digest that another version of Python would not give


class Subject(ABC):
    """Building one checks its options (UsageError) but runs and imports none of the user's code."""

    # True where runs call the user's object in this process, and so in the caller's thread.
    runs_in_caller = False
    one_at_a_time = False  # True where runs cannot overlap, as when they share an output file

    def __init__(self, spec: SubjectSpec) -> None:
        self.spec = spec
        # By seed, for the runs of a user's code that were done here. A GA may seed from either.
        self.second_of: dict[int, int] = {}  # the clock's, unless it changed during the run
        self.process_of: dict[int, int] = {}

    def fingerprint(self) -> dict[str, str]:
        """A digest of each thing that decides the outcomes, under a name fit for a message.

        Raises PopsizerError where a file is missing.
        """
        return {}

    def inputs(self) -> dict[str, str]:
        """A digest of each further file or value that may decide the outcomes.

        Unlike those in the fingerprint, runs may write these. See `driver/checks/inputs.py`.
        """
        return {}

    @property
    def room_for_runs(self) -> float:
        """The runs that are worth starting at this moment, however many workers are free."""
        return math.inf

    def prepare(self) -> None:  # noqa: B027  most subjects have something to load, not all
        """Compile or import before the first run. May take seconds."""

    @abstractmethod
    def run(self, size: int, seed: int) -> Outcome:
        """Do one run; safe from several threads at once. Raises RunError or Interrupted."""

    @property
    def can_run_afresh(self) -> bool:
        return False

    def run_afresh(self, size: int, seed: int) -> Outcome:
        """Do one run, if possible in a process that no earlier run has left anything in."""
        return self.run(size, seed)

    def trial(self, size: int, seed: int) -> Trial:
        """Do one run and keep what it was given and what it printed."""
        call = f"{self.spec.label} with size {size}, seed {seed}"
        try:
            return Trial(call, "", self.run(size, seed), None)
        except RunError as error:
            return Trial(call, "", None, str(error))

    def remarks(self, runs: Sequence[Run]) -> list[str]:
        """What the user should know about these runs before trusting or blaming the GA."""
        return []

    def close(self) -> None:  # noqa: B027  not every subject holds something
        """From any thread: end the runs in flight with Interrupted, and free everything."""
