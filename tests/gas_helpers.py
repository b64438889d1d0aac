from popsizer.job.subject import SubjectSpec
from popsizer.subjects import build_subject

# One small instance of each kind. The NK windows are bits (2, 0), (0, 1) and, cut short, (1).
INSTANCES = {
    "maxsat": "p cnf 4 4\n1 -2 3 0\n-1 2 0\n4 0\n-3 -4 0\n",
    "spin-glass": "4\n-0.625\n1 2 1\n2 3 -1\n3 4 0.5\n4 1 1\n",
    "nk": "3 1 1\n0.1 0.2 0.3 0.4\n0.5 0.9 0.7 0.6\n0.25 0.75 0 0\n1.95\n2 0 1\n",
}


def built_in(**options):
    return build_subject(SubjectSpec.from_options(options))
