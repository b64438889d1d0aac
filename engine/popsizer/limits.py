"""The cores and memory that this process may use.

In a container or a Slurm job they are less than the machine's. Linux keeps such limits in control
groups, which are nested folders, and the limit of each enclosing group holds too.
"""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

OWN_GROUPS = Path("/proc/self/cgroup")
GROUPS_ROOT = Path("/sys/fs/cgroup")
MEGABYTE = 2**20


def available_cores() -> int:
    has_affinity = hasattr(os, "sched_getaffinity")
    limits: list[float] = [len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1]
    # Slurm need not enforce what it allots, but a job must keep to it.
    limits += _slurm("CPUS_PER_TASK") or _slurm("CPUS_ON_NODE")
    for group in _groups("cpu"):
        files = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        match [number for name in files for number in _numbers(group / name)]:
            case [quota, period]:
                limits.append(quota / period)
    return max(1, math.floor(min(limits)))


def available_memory() -> int:
    """In bytes."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    limits += [MEGABYTE * each for each in _slurm("MEM_PER_NODE")]
    for cores in _slurm("CPUS_ON_NODE"):
        limits += [MEGABYTE * cores * each for each in _slurm("MEM_PER_CPU")]
    for group in _groups("memory"):
        limits += _numbers(group / "memory.max") + _numbers(group / "memory.limit_in_bytes")
    return min(limits)


def _groups(controller: str) -> Iterator[Path]:
    """This process's group and those round it. Version 2 of control groups names no controller."""
    with suppress(OSError):
        for line in OWN_GROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                own = Path(path.lstrip("/"))
                yield from (GROUPS_ROOT / controllers / each for each in (own, *own.parents))


def _numbers(file: Path) -> list[int]:
    try:
        return _positive(file.read_text())
    except OSError:
        return []


def _slurm(name: str) -> list[int]:
    return _positive(os.environ.get(f"SLURM_{name}", ""))


def _positive(text: str) -> list[int]:
    """The words that are limits. "max", -1 and 0 all mean that there is none."""
    return [int(word) for word in text.split() if word.isdecimal() and int(word)]
