"""Running the real `popsizer` in processes of its own."""

import subprocess
import sys
import time

import popsizer
from popsizer.session.listing import describe

POPSIZER = [sys.executable, "-m", "popsizer_tui.cli.main"]

# Outcomes depend on the seed alone. Runs wait while a file named `hold` exists.
GATED_GA = """\
import os, random, time

def run(size, seed):
    with open("calls", "a") as calls:
        calls.write(f"{size} {seed}\\n")
    time.sleep(float(os.environ.get("GA_SECONDS", 0)))
    while os.path.exists("hold"):
        time.sleep(0.01)
    return random.Random(seed).random() < min(1, size / 40), size * 10
"""


def start(*arguments, **settings):
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*POPSIZER, *map(str, arguments)], **quiet | settings)


def wait_until(condition, patience=90):
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)


def saved_runs(path):
    try:
        return len(popsizer.export(path))
    except popsizer.SessionError:
        return 0


def is_running(path):
    return describe(path).running
