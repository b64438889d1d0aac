"""Small stand-ins for users' GAs, and ways to watch their processes."""

import subprocess
import textwrap
import time
from contextlib import closing

from popsizer.job import SubjectSpec
from popsizer.subjects import build_subject


def subject_in(folder, **options):
    return closing(build_subject(SubjectSpec.from_options(options, folder)))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text))
    return path


def wait_until(condition, limit=40):
    deadline = time.monotonic() + limit
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return value


def pids_in(file, count):
    """The process ids that runs have appended to a file, once there are enough."""
    wait_until(lambda: file.exists() and len(file.read_text().split()) >= count)
    return file.read_text().split()


def alive(pids):
    listing = ["ps", "-o", "stat=", "-p", ",".join(pids)]
    states = subprocess.run(listing, capture_output=True, text=True).stdout.split()
    return [state for state in states if not state.startswith("Z")]
