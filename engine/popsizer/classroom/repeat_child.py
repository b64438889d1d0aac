"""A process that does repeats: it reads a job, then seeds, and writes how each sizing ended.

It ends with its input, so it cannot outlive the process that started it by more than one sizing.
"""

import json
import sys
from dataclasses import replace

from popsizer.classroom.tally import Sizing
from popsizer.driver.driver import Driver
from popsizer.job import Job
from popsizer.session.records import read_job
from popsizer.session.session import Session
from popsizer.workers.workers import Workers


def size_once(job: Job, workers: Workers) -> Sizing:
    session = Session(job)
    with Driver(session, workers) as driver:
        driver.run()
    verdict = session.replay.sizer.verdict()
    assert verdict, "a driver runs until there is one"
    return Sizing(job.seed, verdict.status, verdict.size, len(session.runs))


def main() -> None:
    job = read_job(json.loads(sys.stdin.readline()))
    with Workers(1) as workers:
        for seed in sys.stdin:
            print(json.dumps(size_once(replace(job, seed=int(seed)), workers)), flush=True)


if __name__ == "__main__":
    main()
