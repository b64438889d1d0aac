"""The consumed runs of a session, and the job in force at each."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

from popsizer.job import Job
from popsizer.outcome import Run


class Stage(NamedTuple):
    start: int  # how many runs came before this job took effect
    job: Job


@dataclass(eq=False)
class History:
    """Only ever appended to, so another thread may read any part that it has been told of."""

    stages: list[Stage]
    runs: list[Run] = field(default_factory=list)

    @classmethod
    def starting(cls, job: Job) -> Self:
        return cls([Stage(0, job)])

    @property
    def job(self) -> Job:
        return self.stages[-1].job

    def change_job(self, job: Job) -> None:
        self.stages.append(Stage(len(self.runs), job))

    def up_to(self, count: int) -> History:
        """A separate history of the first `count` runs."""
        return History([stage for stage in self.stages if stage.start <= count], self.runs[:count])

    def without_last_run(self) -> History:
        """A separate history that keeps every change of job."""
        count = len(self.runs) - 1
        stages = [Stage(min(start, count), job) for start, job in self.stages]
        return History(stages, self.runs[:count])
