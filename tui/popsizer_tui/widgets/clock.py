"""The pace of a screen that plays: how many runs are due, and when to draw the next frame."""

import asyncio
import time
from contextlib import suppress

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, None)  # runs a second; None is flat out
WATCHING_SPEED = 20
FRAME_SECONDS = 1 / 12


def speed_label(speed: float | None) -> str:
    return f"{speed:,.0f}/s" if speed else "flat out"


class PlaybackClock:
    """Use it in a loop: advance by `due`, draw, and await `next_frame`."""

    def __init__(self, speed: float | None = WATCHING_SPEED) -> None:
        self.speed = speed
        self._counted_until: float | None = None  # None while stopped
        self._changed, self._woken = asyncio.Event(), asyncio.Event()
        self._loop: asyncio.AbstractEventLoop | None = None

    @property
    def running(self) -> bool:
        return self._counted_until is not None

    @property
    def label(self) -> str:
        return speed_label(self.speed)

    def start(self) -> None:
        self._counted_until = time.monotonic()

    def stop(self) -> None:
        self._counted_until = None

    def due(self, most: int) -> int:
        """The whole runs that have fallen due since the last call, but no more than `most`."""
        if self._counted_until is None:
            return 0
        if self.speed is None:
            self.start()
            return most
        runs = int((time.monotonic() - self._counted_until) * self.speed)
        self._counted_until += runs / self.speed
        return min(runs, most)

    def change_speed(self, notches: int) -> None:
        place = sum(speed < (self.speed or float("inf")) for speed in SPEEDS if speed)
        self.speed = SPEEDS[min(max(place + notches, 0), len(SPEEDS) - 1)]

    def wake(self) -> None:
        """Ask for a frame at once, as after a key."""
        self._changed.set()
        self._woken.set()

    def changed(self) -> None:
        """Ask for a frame at the usual pace. Any thread may call it."""
        if self._loop and not self._changed.is_set():
            with suppress(RuntimeError):  # the caller may outlive the app
                self._loop.call_soon_threadsafe(self._changed.set)

    async def next_frame(self, seconds: float = FRAME_SECONDS, moving: bool | None = None) -> bool:
        """Wait `seconds`, and then for a change unless `moving`, which defaults to `running`.

        Returns True if `wake` cut the wait short.
        """
        if self._loop is None:
            self._loop = asyncio.get_running_loop()
            self._changed.set()  # changes before this first call could not be noted
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._woken.wait()
        if not (self.running if moving is None else moving):
            await self._changed.wait()
        woken = self._woken.is_set()
        self._changed.clear()
        self._woken.clear()
        return woken
