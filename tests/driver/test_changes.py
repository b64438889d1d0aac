"""A resume refuses a GA that has changed, however it changed, and accepts one that has not."""

import os
import random
import runpy
import shutil
from itertools import count
from pathlib import Path

import pytest

import popsizer
from popsizer.driver.checks.record import CheckRecord
from popsizer.errors import SubjectChanged
from popsizer.session.session import Session
from popsizer.subjects.python.origin import Origins
from popsizer.subjects.python.reachable import reachable
from user_programs import write

READING = {"success": "yes", "failure": "no"}
DRAW = "[ $(($2 % 1000 * need / 1000)) -lt $1 ] && echo yes || echo no"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "reading"),
    [("--settings=need.xyz", 'read need < "${3#*=}"'), ("", "read need < need.xyz")],
)
def test_a_settings_file_counts_and_a_log_does_not(arguments, reading, tmp_path):
    write(tmp_path / "ga.sh", f"{reading}; echo $2 >> log.txt; echo $1 > last.ini; {DRAW}")
    for name in ("need.xyz", "log.txt", "last.ini"):
        write(tmp_path / name, "50\n")
    command = f"sh ga.sh {{size}} {{seed}} {arguments} log.txt last.ini"
    popsizer.size(command=command, max_runs=10, seed=1, session="s", **READING)
    assert popsizer.resume("s", max_runs=12).runs == 12
    write(tmp_path / "need.xyz", "51\n")
    with pytest.raises(SubjectChanged, match=r"^need\.xyz changed"):
        popsizer.resume("s", max_runs=14)
    assert popsizer.resume("s", max_runs=14, accept_changes=True).runs == 14
    assert popsizer.resume("s", max_runs=16).runs == 16


@pytest.mark.parametrize("need", ["5", "500"])
@pytest.mark.parametrize("detailed", [True, False])
def test_a_change_that_no_digest_sees_shows_in_redone_runs(need, detailed, monkeypatch):
    def ga(size, seed):
        success = random.random() < size / int(os.environ["NEED"])
        return (success, random.randrange(10**4)) if detailed else success

    monkeypatch.setenv("NEED", "50")
    popsizer.size(ga, max_runs=150, seed=1, session="s")
    assert popsizer.resume("s", ga, max_runs=160).runs == 160
    monkeypatch.setenv("NEED", need)
    with pytest.raises(SubjectChanged, match=r"at size \d+, seed \d+ gave"):
        popsizer.resume("s", ga, max_runs=170)


class Settable:
    def __init__(self, scale, entropy=None, note=""):
        self.scale, self.entropy, self.calls = scale, entropy, 0
        self.note = note

    def set_scale(self, scale):
        self.scale = scale

    def __call__(self, size, seed):
        self.calls += 1
        rng = random.Random(next(self.entropy) if self.entropy else seed)
        return rng.random() < size / self.scale, rng.randrange(10**4)


def test_an_attribute_counts_unless_it_is_not_read_and_runs_come_out_the_same():
    popsizer.size(Settable(20), max_runs=30, seed=1, session="s")
    assert popsizer.resume("s", Settable(20, note="unread"), max_runs=31).runs == 31
    with pytest.raises(SubjectChanged, match=r"Settable\.scale"):
        popsizer.resume("s", Settable(20.1, note="unread"), max_runs=32)


def test_the_digest_decides_for_a_ga_that_seeds_itself():
    entropy = (number for number in count())  # Like real entropy, it can't be copied.
    popsizer.size(Settable(20, entropy), max_runs=30, seed=1, session="s")
    assert popsizer.resume("s", Settable(20, entropy), max_runs=31).runs == 31
    with pytest.raises(SubjectChanged, match=r"Settable\.scale"):
        popsizer.resume("s", Settable(21, entropy), max_runs=32)


def test_many_resumes_share_one_allowance():
    ga = Settable(20)
    popsizer.size(ga, max_runs=5, seed=1, session="s")
    for runs in range(10, 60, 5):
        popsizer.resume("s", ga, max_runs=runs)
    assert ga.calls <= 55 + 3


def test_a_package_on_pythonpath_is_not_the_users_code(tmp_path, monkeypatch):
    write(tmp_path / "site/helpers.py", "TABLE = 'inside'\ndef helper(): return TABLE")
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.syspath_prepend(tmp_path)
    helper = __import__("helpers").helper

    def ga():
        return helper()

    def reached():
        return [value for _, value in reachable(ga, Origins(ga))]

    assert "inside" in reached()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    assert "inside" not in reached()


def test_a_session_of_the_first_release_resumes_only_with_its_own_ga(tmp_path):
    """Its digest covered the function's source and the values that it read, as one."""
    source = "def ga(size, seed): return random.Random(seed).random() < size / SCALE\n"
    names = runpy.run_path(str(write(tmp_path / "script.py", source)), {"SCALE": 50})
    shutil.copy(Path(__file__).with_name("first-release-object.popsizer"), "s")
    ga = names["ga"]
    ga.__globals__.update(random=random, SCALE=51)
    with pytest.raises(SubjectChanged, match=r"^ga changed"):
        popsizer.resume("s", ga, max_runs=35, directory=tmp_path)
    ga.__globals__.update(SCALE=50)
    assert popsizer.resume("s", ga, max_runs=35, directory=tmp_path).runs == 35


def test_a_session_that_an_older_python_saved_resumes_only_with_its_own_ga(tmp_path):
    """Its redone runs must also find the object's generator seeded as it was then."""
    ga = runpy.run_path(str(Path(__file__).with_name("saved_ga.py")))["Ga"]
    shutil.copy(Path(__file__).with_name("python-3.11-object.popsizer"), "s")
    with pytest.raises(SubjectChanged, match=r"^Ga\.settings\.scale changed"):
        popsizer.resume("s", ga(51), max_runs=35, directory=tmp_path)
    assert popsizer.resume("s", ga(50), max_runs=35, directory=tmp_path).runs == 35
    assert CheckRecord.of(Session.read("s")).repeatable
