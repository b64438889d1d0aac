"""What gets run. Each kind is loaded only when used."""

from pkgutil import resolve_name

from popsizer.job.subject import SubjectSpec
from popsizer.subjects.base import Subject

SUBJECTS = {
    "ga": "popsizer.subjects.builtin:BuiltinSubject",
    "function": "popsizer.subjects.python.function:FunctionSubject",
    "command": "popsizer.subjects.command.subject:CommandSubject",
    "curve": "popsizer.subjects.curve:CurveSubject",
    "manual": "popsizer.subjects.manual:ManualSubject",
}
GA_ON_USERS_FITNESS = "popsizer.subjects.python.fitness:FitnessSubject"


def build_subject(spec: SubjectSpec) -> Subject:
    name = GA_ON_USERS_FITNESS if spec.ga and spec.users_code else SUBJECTS[spec.kind]
    subject: type[Subject] = resolve_name(name)
    return subject(spec)
