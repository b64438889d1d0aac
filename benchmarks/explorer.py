"""The explorer's speed and appetite, through a real pseudo-terminal at 120×40. Linux only.

python benchmarks/explorer.py [--large]
"""

import argparse
import os
import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from popsizer.driver.driver import Driver
from popsizer.job import Job
from popsizer.session.session import Session

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from explorer_terminal import POPSIZER, Terminal

BARE_APP = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("Loading")
Bare().run()
"""
# Precise Bisection's first size has a rate of exactly the target, so it runs for a long time.
ENDLESS = {
    "curve": "logistic:1e9,100",
    "method": "pb",
    "target": 0.5,
    "delta": 1e-9,
    "max_size": 200,
}
THOUSAND_BARS = ENDLESS | {"method": "garl", "max_size": 2000, "tolerance": 1, "max_runs": 5000}


def report(name, figure, target=""):
    print(f"{name:<52}{figure:<30}{target and 'target: ' + target}", flush=True)


def flags(options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def seconds_until(terminal, words):
    """Looks at the bytes, as emulating the screen would take longer than drawing it."""
    started, seen = time.perf_counter(), len(terminal.output)
    while words.encode() not in terminal.output[seen:]:
        terminal.read()
        assert time.perf_counter() - started < 180, terminal.text
    return time.perf_counter() - started


def bytes_in(terminal, seconds):
    end, before = time.perf_counter() + seconds, len(terminal.output)
    while (left := end - time.perf_counter()) > 0:
        terminal.read(left)
    return len(terminal.output) - before


def cpu_seconds(terminal):
    fields = Path(f"/proc/{terminal.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(terminal):
    status = Path(f"/proc/{terminal.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1000


def start_up(command, words):
    with Terminal(command) as terminal:
        return seconds_until(terminal, words)


def first_frame():
    bare, ours = [], []
    for _ in range(7):
        bare.append(start_up([sys.executable, "-c", BARE_APP], "Loading"))
        ours.append(start_up(POPSIZER, "GARL"))
    figure = f"{min(ours):.2f} s, {min(ours) / min(bare):.2f}×"
    report("First frame, against a bare Textual app", figure, "2×")


def key_delays(terminal):
    """`i` changes the interval, which takes a whole new frame: table and plots."""
    delays = []
    for name in ["Bayes", "Wald", "Clopper-Pearson", "Agresti-Coull", "Wilson"] * 4:
        terminal.press("i")
        delays.append(1000 * seconds_until(terminal, f"{name} 95%"))
        bytes_in(terminal, 0.23)
    return f"{median(delays):.0f} ms (worst {max(delays):.0f})"


def demo():
    with Terminal([*POPSIZER, "--seed=3"]) as terminal:
        seconds_until(terminal, "Press space")
        terminal.press("\x1b[C")
        seconds_until(terminal, "Run 1:")
        bytes_in(terminal, 1)
        cpu = cpu_seconds(terminal)
        sent = bytes_in(terminal, 4)
        share = (cpu_seconds(terminal) - cpu) / 4
        report("Paused", f"{sent} bytes, {share:.1%} CPU", "none, 1%")
        terminal.press(" ")
        report("Playing the demo", f"{bytes_in(terminal, 8) / 8000:.0f} kB/s", "40 kB/s")
        report("Peak memory of the demo", f"{peak_megabytes(terminal):.0f} MB", "300 MB")


def flat_out(name, options):
    with Terminal([*POPSIZER, "explore", "--seed=1", *flags(options)]) as terminal:
        seconds_until(terminal, "Press space")
        terminal.press("e")
        bytes_in(terminal, 1)
        report(f"Flat out, {name}", f"{bytes_in(terminal, 3) / 3000:.0f} kB/s", "40 kB/s")
        delays = key_delays(terminal)
        assert "flat out" in terminal.text, terminal.text
        report(f"Key to screen, flat out, {name}", delays, "50 ms")


def saved(options):
    session = Session.catalogued(Job.from_options(options | {"seed": 1}))
    with Driver(session) as driver:
        driver.run()
    return session


def opening(runs, method, target=""):
    session = saved(ENDLESS | {"method": method, "max_runs": runs})
    assert len(session.runs) == runs
    command = [*POPSIZER, "open", session.path]
    seconds = median(start_up(command, "Undecided") for _ in range(3))
    report(f"Opening {runs:,} runs of {method}, from the shell", f"{seconds:.2f} s", target)
    with Terminal(command) as terminal:
        seconds_until(terminal, "Undecided")
        bytes_in(terminal, 1)
        terminal.press("\x1b[5~")
        report(
            "  a leap back", f"{1000 * seconds_until(terminal, f'Run {runs * 9 // 10:,}'):.0f} ms"
        )
        report("  peak memory", f"{peak_megabytes(terminal):.0f} MB", target and "300 MB")
    with Terminal([*POPSIZER, "explore", *flags(ENDLESS)]) as terminal:
        seconds_until(terminal, "Press space")
        terminal.press("o")
        seconds_until(terminal, "1 of")
        terminal.press("\r")
        report(
            "  from the browser, all drawn", f"{seconds_until(terminal, 'Undecided'):.2f} s", target
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="ten times the usual sizes instead")
    large = parser.parse_args().large
    with tempfile.TemporaryDirectory() as home:
        os.environ["POPSIZER_HOME"] = home
        if large:
            flat_out("1,000 bars", THOUSAND_BARS | {"max_runs": 10**7})
            opening(500_000, "garl")
        else:
            first_frame()
            demo()
            flat_out("simulated runs", ENDLESS | {"max_runs": 10**7})
            opening(50_000, "pb", "1 s")
            opening(50_000, "garl", "1 s")


if __name__ == "__main__":
    main()
