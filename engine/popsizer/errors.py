"""Errors that reach the user as one message, with no traceback."""

from popsizer_sessions.errors import PopsizerError as PopsizerError


class UsageError(PopsizerError, ValueError):
    """The job as described makes no sense. `option` names the one at fault, if one is."""

    exit_status = 2

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


class RunError(PopsizerError):
    """One run gave no outcome: a crash, a timeout, unreadable output. Never a failed run."""


class TimedOut(RunError):
    """A run passed `timeout`."""


class SubjectChanged(PopsizerError):
    """The subject's code or data is not what the session's earlier runs came from."""


class NotIndependent(PopsizerError):
    """The GA's runs depend on each other, so they prove nothing. `option` names one that helps."""

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


class Interrupted(Exception):
    """A run was ended from outside before it had an outcome."""
