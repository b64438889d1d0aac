"""What editors and type checkers see of the Python calls."""

import doctest
import inspect
import random
import typing
from pathlib import Path

import numpy as np
import pytest

import popsizer
from popsizer.job import Goal, SubjectSpec
from popsizer.job.gas import GAS
from popsizer.job.keywords import (
    GaName,
    GoalOptions,
    MethodName,
    SubjectOptions,
)
from popsizer.job.methods import METHODS
from popsizer.job.options import options_of

CALLS = [name for name in popsizer.__all__ if name.islower()] + ["Sizer"]


def test_the_typed_keywords_are_the_declared_options():
    assert GoalOptions.__annotations__.keys() == options_of(Goal).keys()
    assert {"function", *SubjectOptions.__annotations__} == options_of(SubjectSpec).keys()
    assert set(typing.get_args(MethodName)) == METHODS.keys()
    assert set(typing.get_args(GaName)) == GAS.keys()


def test_a_notebook_shows_every_option():
    shown = inspect.signature(popsizer.size).parameters.keys()
    assert shown >= {*options_of(Goal), *options_of(SubjectSpec), "workers", "slurm"}


@pytest.mark.parametrize("name", CALLS)
def test_each_call_has_arguments_and_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    call = getattr(popsizer, name)
    assert "Args:" in call.__doc__
    names = {"popsizer": popsizer, "random": random, "Path": Path}
    example = doctest.DocTestParser().get_doctest(call.__doc__, names, name, None, None)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried
    assert not failed


def test_one_except_clause_catches_every_error(tmp_path):
    with pytest.raises(popsizer.PopsizerError, match="no session") as caught:
        popsizer.show(tmp_path / "missing")
    assert isinstance(caught.value, popsizer.SessionError)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: popsizer.size(True), "like my_ga.py:run, not True"),
        (lambda: popsizer.size(print, mutation=0.1), "goes in `params`"),
        (lambda: popsizer.size(print, population_size=9), "This finds the size"),
        (lambda: popsizer.compare([print, print]), "A study is a TOML file, or a dict"),
    ],
)
def test_a_usual_mistake_is_named(call, cause):
    with pytest.raises(popsizer.UsageError, match=cause):
        call()


def test_instance_ids_may_be_a_numpy_array():
    assert SubjectSpec.from_options({"function": print, "instance": np.arange(2)}).instance == (
        "0",
        "1",
    )
