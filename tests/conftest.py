import gc
import json
import os
from random import Random
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from hypothesis import settings

from popsizer_tui.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # Otherwise each full collection walks every imported library.


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A data folder for this test alone."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("POPSIZER_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def fresh_seeds(monkeypatch):
    """A job that is given no seed gets the same one each time that a test is run."""
    monkeypatch.setattr("popsizer.job.secrets", SimpleNamespace(randbelow=Random(1).randrange))


class Printed(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process."""

    def call(*arguments):
        capsys.readouterr()
        status = main([os.fspath(a) if isinstance(a, os.PathLike) else str(a) for a in arguments])
        return Printed(status, *capsys.readouterr())

    return call
