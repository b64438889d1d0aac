"""Driving any screen through Textual's pilot."""

import asyncio
import time
from contextlib import asynccontextmanager

from popsizer.driver.driver import Driver
from popsizer.job import Job
from popsizer.session.session import Session
from popsizer_tui import screenshot
from popsizer_tui.app import Popsizer
from popsizer_tui.explorer.screen import ExplorerScreen

CURVE = {"curve": "logistic:3,25", "seed": 4}
GARL = CURVE | {"method": "garl", "max_size": 200}
PATIENCE = 90


def new_session(options, directory="."):
    return Session.catalogued(Job.from_options(options, directory))


def saved_session(options, runs=None, directory="."):
    """The path of a session with this many runs, or with all that it wants."""
    session = new_session(options, directory)
    with Driver(session) as driver:
        while len(session.runs) != runs and driver.step():
            pass
    return session.path


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def explorer(self):
        return next(s for s in self.app.screen_stack[::-1] if isinstance(s, ExplorerScreen))

    @property
    def session(self):
        return self.explorer.player.session

    @property
    def text(self):
        return screenshot.as_text(self.app)

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert self.app.is_running and time.monotonic() < deadline, self.text
            await asyncio.sleep(0.05)

    async def sees(self, *phrases):
        """Returns the screen's text. A phrase may be wrapped over lines."""

        def shows_all():
            words = " ".join(self.text.split())
            return all(each in words for each in phrases)

        await self.until(shows_all)
        return self.text

    async def reaches_explorer(self):
        await self.until(lambda: getattr(self.app.screen, "moment", None))
        return self.app.screen

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def click(self, words, times=1):
        await self.until(lambda: words in self.text)
        lines = self.text.splitlines()
        row = next(row for row, line in enumerate(lines) if words in line)
        await self.pilot.click(offset=(lines[row].index(words) + 1, row), times=times)

    async def fill(self, **values):
        for name, value in values.items():
            self.app.screen.fields[name].control.value = value
        await self.pilot.pause()


@asynccontextmanager
async def showing(screen, size=(80, 24), ascii_only=False):
    app = Popsizer(screen, ascii_only)
    try:
        async with app.run_test(size=size) as pilot:
            user = User(pilot)
            if isinstance(screen, ExplorerScreen):
                await user.until(lambda: screen.moment)
            yield user
    finally:
        for player in app.players:
            player.close()


def exploring(session, size=(100, 24), ascii_only=False, **options):
    return showing(ExplorerScreen(session, **options), size, ascii_only)
