"""The built-in problems. Each is loaded only when used, so that this registry imports quickly.

A problem is a module with one of two functions, which give a `terms.Problem`: `build(length)`,
perhaps with `trap_size` too, or `read(path)` for an instance file.
"""

from typing import NamedTuple


class ProblemEntry(NamedTuple):
    location: str
    version: int  # raise it with any change to a fitness, as for a GA


PROBLEMS = {
    "onemax": ProblemEntry("popsizer.problems.onemax", 1),
    "trap": ProblemEntry("popsizer.problems.trap", 1),
    "folded-trap": ProblemEntry("popsizer.problems.folded_trap", 1),
    "cyclic-trap": ProblemEntry("popsizer.problems.cyclic_trap", 1),
    "nk": ProblemEntry("popsizer.problems.nk", 1),
    "spin-glass": ProblemEntry("popsizer.problems.spin_glass", 1),
    "maxsat": ProblemEntry("popsizer.problems.maxsat", 1),
}
