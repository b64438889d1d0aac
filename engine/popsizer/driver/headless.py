"""Driving a session to its end with no screen."""

from collections.abc import Callable

from popsizer.driver.background import BackgroundDriver, Snapshot
from popsizer.driver.driver import Driver
from popsizer.errors import Interrupted

REPORT_SECONDS = 0.2


def run_to_end(driver: Driver, report: Callable[[Snapshot], object] = lambda _: None) -> None:
    """Drive and close. Raises what paused it, or Interrupted; the session is saved either way.

    The runs are done in another thread, as this one must stay free for Ctrl+C, unless they call
    the user's own object: that may need this thread.
    """
    if callable(driver.session.job.subject.function) and driver.runner.subject.runs_in_caller:
        with driver:
            driver.run()
        return
    background = BackgroundDriver(driver, watched=False)
    try:
        background.play()
        while not background.wait_for_rest(REPORT_SECONDS):
            report(background.snapshot)
    finally:
        background.stop()
        background.join()
    if background.snapshot.error:
        raise background.snapshot.error
    if not background.snapshot.finished:
        raise Interrupted
