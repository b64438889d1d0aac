"""Naming, finding, renaming, deleting and forking sessions."""

import pytest

import popsizer
from popsizer.driver.driver import Driver
from popsizer.job import Job
from popsizer.session.listing import list_sessions
from popsizer.session.session import Session

JOB = Job.from_options(
    {"curve": "logistic:3.8,23.67", "method": "garl", "max_size": 200, "seed": 3}
)


def saved(session):
    with Driver(session) as driver:
        for _ in range(5):
            driver.step()
    return session


def named(name):
    return saved(Session.catalogued(JOB, name=name))


def names():
    return {entry.name for entry in list_sessions()}


def test_a_unique_prefix_opens_a_session_but_deletes_none(cli):
    for name in ("trap", "trap 100", "onemax"):
        named(name)
    assert [Session.read(text).name for text in ("trap", "trap ", "o")] == [
        "trap",
        "trap 100",
        "onemax",
    ]
    assert "could mean trap 100, trap." in cli("show", "tr").err
    assert "Give the whole name" in cli("delete", "one").err
    assert cli("delete", "onemax", "trap").status == 0
    assert names() == {"trap 100"}


@pytest.mark.parametrize("name", ["taken", "", "a/b", "..", "-x", "a\x1b[2J", "x" * 300])
def test_a_bad_or_taken_name_changes_nothing(name, cli):
    named("taken"), named("mine")
    with pytest.raises(popsizer.UsageError) as refusal:
        Session.catalogued(JOB, name=name)
    assert refusal.value.option == "name"
    assert cli("rename", "mine", "--", name).status == 1
    assert names() == {"taken", "mine"}


def test_a_session_outside_the_data_folder_is_renamed_where_it_is(tmp_path, cli):
    saved(Session.catalogued(JOB, tmp_path / "s"))
    assert cli("rename", tmp_path / "s", "best").status == 0
    assert names() == {str(tmp_path / "best.popsizer")}
    assert len(Session.read("best").runs) == 5


def test_a_running_session_can_be_renamed_and_not_deleted(cli):
    named("idle")
    with Driver(Session.catalogued(JOB, name="old")) as driver:
        driver.step()
        assert "old is running" in cli("delete", "idle", "old").err
        assert cli("rename", "old", "new").status == 0
        driver.step()
    assert (driver.session.name, names()) == ("new", {"idle", "new"})
    assert len(Session.read("new").runs) == 2


def test_other_files_are_never_deleted_or_renamed(tmp_path, cli):
    (notes := tmp_path / "notes.txt").write_text("mine")
    for command in (("delete", notes), ("delete", tmp_path), ("rename", notes, "x")):
        assert cli(*command).status == 1
    assert notes.read_text() == "mine"


def test_a_fork_knows_its_parent_even_after_a_rename(cli):
    fork = saved(named("first").fork(3, alpha=0, window=1))
    cli("rename", "first", "parent")
    entry = next(entry for entry in cli("list", "--json").json if entry["name"] == fork.name)
    assert (entry["parent"], entry["forked_at"], entry["changes"]) == (
        "parent",
        3,
        {"alpha": [0.1, 0]},
    )
    assert f"{fork.name} is a fork of parent at run 3: alpha 0.1 to 0." in cli("list").out
    assert Session.read(fork.path).parent().name == "parent"
    cli("delete", "parent")
    assert Session.read(fork.path).parent() is None
