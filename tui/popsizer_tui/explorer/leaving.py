"""What the user is told of an explorer's session when the app has ended."""

from pathlib import Path

from popsizer.driver.background import Snapshot
from popsizer.errors import PopsizerError
from popsizer.naming import as_flags
from popsizer_tui.console.output import say, warn
from popsizer_tui.console.results import print_result, session_word


def report(snapshot: Snapshot, path: Path) -> None:
    if snapshot.following:
        say(f"It is still running. Watch it with: popsizer open {session_word(path)}")
    elif result := snapshot.result:
        print_result(result)
        if not (snapshot.finished or snapshot.history.job.subject.manual):
            say(f"Or in the explorer: popsizer open {session_word(path)}")
    # An error is otherwise kept in the session, and printed with its result.
    if isinstance(snapshot.error, PopsizerError) and not snapshot.saved:
        warn(f"popsizer: {as_flags(str(snapshot.error))}")
