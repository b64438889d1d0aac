"""How long the interval lab takes to redraw coverage for 2,001 rates at about 1,000 runs."""

import asyncio
import gc
import statistics
import time
from dataclasses import replace

from popsizer_tui.app import Popsizer
from popsizer_tui.lab.screen import PAPER_FIGURES, LabScreen

TARGET_MS = 100
REDRAWS = 15


async def redraw_times(size: tuple[int, int], all_five: bool, first_runs: int) -> list[float]:
    """CPU milliseconds for sums, plots and painting. Every n is new, so no cache helps."""
    screen = LabScreen(page=PAPER_FIGURES[0])
    app = Popsizer(screen)
    times = []
    async with app.run_test(size=size) as pilot:
        await pilot.press(*["a"] * all_five)
        await pilot.pause(0.5)  # plotext is loaded in the background
        gc.freeze()  # as `launch` does for the real app
        for runs in range(first_runs, first_runs + REDRAWS):
            await pilot.pause(0.05)
            start = time.process_time()
            screen.settings = replace(screen.settings, runs=runs)
            screen.draw()
            screen._compositor.render_full_update().render_segments(app.console)
            times.append(1000 * (time.process_time() - start))
    return times


def main() -> None:
    cases = [(size, five) for size in ((80, 24), (120, 40), (200, 60)) for five in (False, True)]
    for index, (size, all_five) in enumerate(cases):
        times = asyncio.run(redraw_times(size, all_five, 1000 + index * REDRAWS))
        shown = "all five intervals" if all_five else "one interval"
        print(
            f"{size[0]}x{size[1]}, {shown}: median {statistics.median(times):.0f} ms, "
            f"worst {max(times):.0f} ms (target {TARGET_MS} ms)"
        )


if __name__ == "__main__":
    main()
