"""A job's limits on cores and memory, wherever Slurm or a container puts them."""

import os

import pytest

from popsizer import limits

GIB = 2**30


@pytest.fixture
def groups(tmp_path, monkeypatch):
    """Lays out control groups on a machine with 64 cores."""
    monkeypatch.setattr(limits, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(limits, "GROUPS_ROOT", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return write


def test_the_tightest_enclosing_group_counts(groups):
    groups(
        {
            "own": "0::/slurm/job_7/step_0",
            "slurm/cpu.max": "800000 100000",
            "slurm/job_7/cpu.max": "350000 100000",
            "slurm/job_7/memory.max": GIB,
            "slurm/job_7/step_0/cpu.max": "max 100000",
            "slurm/job_7/step_0/memory.max": "max",
            "slurm/job_8/memory.max": 1,
        }
    )
    assert (limits.available_cores(), limits.available_memory()) == (3, GIB)


def test_version_1_has_a_tree_for_each_controller(groups):
    groups(
        {
            "own": "4:memory:/job\n2:cpu,cpuacct:/job\n0::/",
            "memory/job/memory.limit_in_bytes": GIB,
            "cpu,cpuacct/job/cpu.cfs_quota_us": 50000,
            "cpu,cpuacct/job/cpu.cfs_period_us": 100000,
            "cpu,cpuacct/cpu.cfs_quota_us": -1,
            "cpu,cpuacct/cpu.cfs_period_us": 100000,
        }
    )
    assert (limits.available_cores(), limits.available_memory()) == (1, GIB)


def test_what_slurm_allots_counts_even_where_nothing_enforces_it(groups, monkeypatch):
    assert limits.available_cores() == 64
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "8")
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "128")
    assert (limits.available_cores(), limits.available_memory()) == (8, GIB)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "4")
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "0")  # which means all of it
    assert (limits.available_cores(), limits.available_memory()) == (4, GIB)
