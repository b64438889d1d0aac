"""The built-in problems. Each is loaded only when used, so that this registry imports quickly.

A problem is a module with one of two functions, which give a `terms.Problem`: `build(length)`,
perhaps with `trap_size` too, or `read(path)` for an instance file.
"""

PROBLEMS = {
    "onemax": "popsizer.problems.onemax",
    "trap": "popsizer.problems.trap",
    "folded-trap": "popsizer.problems.folded_trap",
    "cyclic-trap": "popsizer.problems.cyclic_trap",
    "nk": "popsizer.problems.nk",
    "spin-glass": "popsizer.problems.spin_glass",
    "maxsat": "popsizer.problems.maxsat",
}
