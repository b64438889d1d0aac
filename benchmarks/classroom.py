"""How long 500 repeats of the opening demo's curve take on two processes, start-up included."""

import json
import resource
import subprocess
import sys
import time

TARGET_SECONDS = 20
COMMAND = [sys.executable, "-m", "popsizer_tui.cli.main", "repeat", "--json", "--workers=2"]
JOB = [
    "--curve=logistic:3.80,23.67",
    "--max-size=200",
    "--tolerance=5",
    "--repeats=500",
    "--seed=1",
]


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    for method in ("garl", "certified"):
        started, cpu_before = time.perf_counter(), children_cpu_seconds()
        tally = json.loads(subprocess.check_output([*COMMAND, *JOB, f"--method={method}"]))
        seconds, cpu = time.perf_counter() - started, children_cpu_seconds() - cpu_before
        target = f" (target {TARGET_SECONDS} s)" if method == "garl" else ""
        print(
            f"{method}: {tally['repeats']} repeats in {seconds:.1f} s{target}, {cpu:.1f} s of CPU; "
            f"median {tally['runs']['median']:.0f} runs, {tally['wrong']} wrong"
        )


if __name__ == "__main__":
    main()
