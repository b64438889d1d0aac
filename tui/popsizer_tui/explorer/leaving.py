"""What becomes of an explorer's session when the app has ended."""

from popsizer.errors import PopsizerError
from popsizer_tui.console.background import detach, stopping_on_signals
from popsizer_tui.console.output import say, warn
from popsizer_tui.console.results import print_result, session_word
from popsizer_tui.explorer.player import Player

SIGNAL_SECONDS = 0.2


def leave(player: Player, hung_up: bool) -> None:
    with stopping_on_signals(player.stop):
        if hung_up and player.snapshot.playing and player.snapshot.path:
            player.engine.play()
            while not player.engine.wait_for_rest(SIGNAL_SECONDS):
                pass
        player.close()
    if player.session.has_file and not player.watch_only:
        _report(player)


def _report(player: Player) -> None:
    snapshot = player.snapshot
    if snapshot.path is None:
        return
    if player.detach_wanted and not snapshot.finished:
        detach(snapshot.path, *player.options)
    elif snapshot.following:
        say(f"It is still running. Watch it with: popsizer open {session_word(snapshot.path)}")
    elif result := snapshot.result:
        print_result(result)
        if not (snapshot.finished or player.session.job.subject.manual):
            say(f"Or in the explorer: popsizer open {session_word(snapshot.path)}")
    # An error is otherwise kept in the session, and printed with its result.
    if isinstance(snapshot.error, PopsizerError) and not snapshot.saved:
        warn(f"popsizer: {snapshot.error}")
