"""The Python calls for runs that are done elsewhere."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Unpack

from popsizer.elsewhere.importing import import_files
from popsizer.elsewhere.opening import editing
from popsizer.elsewhere.planning import PlannedRun, plan_session
from popsizer.job.keywords import FilePath, JobOptions, with_keywords
from popsizer.job.subject import Code
from popsizer.session.result import Result


@with_keywords
def import_runs(
    files: FilePath | Sequence[FilePath],
    function: Code | None = None,
    *,
    session: FilePath | None = None,
    name: str | None = None,
    seed: int | None = None,
    all_new: bool = False,
    **options: Unpack[JobOptions],
) -> Result:
    """Add runs that were done elsewhere to a session, and return what all its runs show.

    Example:
        >>> _ = Path("old.csv").write_text("size,successes,runs\\n40,50,100\\n80,100,100\\n")
        >>> popsizer.import_runs("old.csv", session="mine", target=0.9).interval
        (41, 80)

    Args:
        files: One CSV file or several. The columns are `size`, `success` and, if you have them,
            `seed` and `evaluations`; or `size`, `successes` and `runs`.
        function: Your GA, as for `size`, if `resume` is to carry on with it. It is not run here.
        session: The session to add to. It is made if it does not exist. Without it or `name`,
            nothing is written.
        name: The same, for a session in your data folder.
        seed: The seed of a new session.
        all_new: Count every row that has no seed, even if it looks like an earlier one.
        **options: The subject and the goal, as for `size`.

    Raises:
        PopsizerError: A row is bad. The message gives its line, and nothing is imported.
    """
    paths = [Path(file) for file in ([files] if isinstance(files, str | PathLike) else files)]
    given = {"function": function, "seed": seed, **options}
    with editing(session, name, given) as opened:
        import_files(opened.sizing(), paths, all_new)
    return opened.result()


@with_keywords
def plan(
    session: FilePath,
    runs: int = 100,
    function: Code | None = None,
    *,
    seed: int | None = None,
    **options: Unpack[JobOptions],
) -> list[PlannedRun]:
    """List a session's next runs. Do them anywhere, and give the results to `import_runs`.

    Example:
        >>> wave = popsizer.plan("mine", runs=10, target=0.9, seed=1)
        >>> len(wave), sorted(wave[0])
        (10, ['seed', 'size'])

    Args:
        session: The session's path or name. With a goal, a subject or a seed, it is made if it
            does not exist.
        runs: How many runs to list, at most.
        function: Your GA, as for `size`, if `resume` is to carry on with it. It is not run here.
        seed: The seed of a new session.
        **options: The subject and the goal, as for `size`.

    Returns:
        A dict with `size` and `seed` for each run. The list is empty once the session has ended.
    """
    return plan_session(session, runs, {"function": function, "seed": seed, **options})[1]
