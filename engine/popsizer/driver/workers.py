"""Where runs are done. One `Workers` may serve several sessions at once."""

from concurrent.futures import Executor
from typing import Self

from popsizer.driver.runner import Runner
from popsizer.session.session import Session
from popsizer.subjects import build_subject


class Workers:
    """Building one only validates; pools start and connect on first use."""

    def __init__(
        self,
        count: int | str | None = None,
        scheduler: str | None = None,
        executor: Executor | None = None,
    ) -> None:
        self.count = 1

    def runner(self, session: Session) -> Runner:
        """A runner on a freshly built subject."""
        return Runner(build_subject(session.job.subject), session)

    def close(self) -> None:
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
