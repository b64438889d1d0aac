"""Driving the explorer through Textual's pilot."""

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
            await asyncio.sleep(0.03)

    async def sees(self, *phrases):
        """A phrase may be wrapped over lines."""
        await self.until(lambda: all(each in " ".join(self.text.split()) for each in phrases))

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def fill(self, **values):
        for name, value in values.items():
            self.app.screen.fields[name].control.value = value
        await self.pilot.pause()


@asynccontextmanager
async def exploring(session, size=(100, 24), ascii_only=False, **options):
    app = Popsizer(ExplorerScreen(session, **options), ascii_only)
    try:
        async with app.run_test(size=size) as pilot:
            user = User(pilot)
            await user.until(lambda: user.explorer.moment)
            yield user
    finally:
        for player in app.players:
            player.close()
