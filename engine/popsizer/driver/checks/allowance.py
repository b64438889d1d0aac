"""How many runs the checks may take."""

from popsizer.session.session import Session

LEAST_ALLOWED, SHARE_ALLOWED = 3, 0.02


def allowed_for(runs: int) -> int:
    return max(LEAST_ALLOWED, int(SHARE_ALLOWED * runs))


class Allowance:
    """The check runs of one command. All the sessions of a study draw on one."""

    def __init__(self) -> None:
        self.spent = 0
        self._runs: dict[object, int] = {}  # by session, which a study may read afresh

    def note(self, session: Session) -> None:
        """Count the runs that a session has now."""
        self._runs[session.job.seed, session.created] = len(session.runs)

    @property
    def left(self) -> int:
        return allowed_for(sum(self._runs.copy().values())) - self.spent
