"""Running the app in a terminal, and leaving it cleanly however it ends."""

import asyncio
import gc
import signal
import sys
from typing import Any

from textual.screen import Screen

from popsizer.errors import UsageError
from popsizer_tui.app import Popsizer
from popsizer_tui.console.background import leave_terminal
from popsizer_tui.console.output import INTERRUPTED

SETTLED_SECONDS = 3
SWITCH_SECONDS = 0.0005  # how long a busy engine may keep the interpreter from the screen


def launch(screen: Screen[Any], ascii_only: bool, instead: str) -> int:
    """Show `screen`, and give the exit status. `instead` is what to use without a terminal."""
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        raise UsageError(f"This needs a terminal. Without one, use {instead}.")
    sys.setswitchinterval(SWITCH_SECONDS)
    app = Popsizer(screen, ascii_only or not sys.stderr.encoding.lower().startswith("utf"))
    try:
        asyncio.run(_run(app))
    finally:
        for player in app.players:
            player.leave(app.hung_up, detach=player is app.return_value)
    return app.return_code or 0


async def _run(app: Popsizer) -> None:
    def hang_up() -> None:
        app.hung_up = True
        leave_terminal()
        app.exit()

    def interrupt() -> None:
        for player in app.players:
            player.stop()
        app.exit(return_code=INTERRUPTED)

    loop = asyncio.get_running_loop()
    loop.add_signal_handler(signal.SIGHUP, hang_up)
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, interrupt)
    # Collections would otherwise walk every library, and stall the screen for 60 ms each time.
    gc.freeze()
    loop.call_later(SETTLED_SECONDS, gc.freeze)
    try:
        await app.run_async()
    finally:
        loop.remove_signal_handler(signal.SIGHUP)
        signal.signal(signal.SIGHUP, lambda *_: leave_terminal())
