"""What `size`, `resume` and `run` share: drive a session with progress, and report."""

from argparse import Namespace

from popsizer import PopsizerError
from popsizer.driver.background import Snapshot
from popsizer.driver.driver import Driver
from popsizer.driver.headless import run_to_end
from popsizer.errors import Interrupted, RunError
from popsizer.job.methods import METHODS
from popsizer.session.session import Session
from popsizer.text import counted, one_line
from popsizer_tui.cli.arguments import worker_options
from popsizer_tui.console.background import detach, stopping_on_signals
from popsizer_tui.console.output import INTERRUPTED, NO_ANSWER, say, warn
from popsizer_tui.console.progress import ProgressLine, describe
from popsizer_tui.console.results import report, session_word


def drive(driver: Driver, args: Namespace) -> int:
    """Run the session to its end, here or detached, print the result and give the exit status."""
    session = driver.session
    announce(session)
    if getattr(args, "detach", False) and session.path and session.plan.ask() is not None:
        with driver:
            driver.start()  # so that a subject that can't run is reported here and now
        detach(session.path, worker_options(args))
        if args.json:
            report(session, as_json=True)
        else:
            say(str(session.path))
        return 0
    finished = run_with_progress(driver)
    report(session, args.json)
    if not finished:
        return INTERRUPTED
    return 0 if session.job.schedule or session.result().status == "found" else NO_ANSWER


def announce(session: Session) -> None:
    job = session.job
    if session.has_file and session.plan.ask() is None:
        return
    action = "Measuring" if job.schedule else f"Sizing ({METHODS[job.goal.method].title})"
    saving = f", session {session_word(session.path)}" if session.path else ""
    warn(f"{action}: {one_line(session.state.label)}{saving}")


def run_with_progress(driver: Driver) -> bool:
    """False if it was interrupted."""
    with stopping_on_signals(driver.interrupt), ProgressLine() as line:

        def watch(snapshot: Snapshot) -> None:
            words = describe(snapshot, driver.workers.count_for(driver.session.job.subject))
            # What holds the job up comes first, as a narrow terminal cuts the line's end.
            parts = [driver.workers.waiting, snapshot.slow_run, words]
            line.show("; ".join(str(part) for part in parts if part))

        try:
            run_to_end(driver, watch)
        except Interrupted:
            return False
        except RunError as error:
            raise PopsizerError(f"{error}{_resume_advice(driver.session)}") from None
    return True


def _resume_advice(session: Session) -> str:
    if not (session.path and session.has_file):
        return ""
    return (
        f"\nThe session is paused with {counted(len(session.runs), 'run')} saved. After a fix: "
        f"popsizer resume {session_word(session.path)}"
    )
