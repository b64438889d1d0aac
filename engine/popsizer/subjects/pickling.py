"""Copying a subject to another process, closures and a notebook's functions included."""

import inspect
import io
import site
import sys
import threading
from contextlib import ExitStack
from operator import itemgetter
from pkgutil import resolve_name
from typing import Any

import cloudpickle

from popsizer.errors import UsageError
from popsizer.job.subject import SubjectSpec
from popsizer.subjects.code import find_module

# `random.randint` is a method of such an object. A copy of it would never be seeded for a run.
GLOBAL_GENERATORS = (("random", "_inst"), ("numpy.random.mtrand", "_rand"))
_PICKLING = threading.Lock()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        for module, name in GLOBAL_GENERATORS:
            if module in sys.modules and value is getattr(sys.modules[module], name):
                return resolve_name, (f"{module}:{name}",)
        return super().reducer_override(value)


class _WithDeapClasses:
    """Unpickles as the spec. The classes that `creator.create` made register themselves first."""

    def __init__(self, spec: SubjectSpec) -> None:
        self._spec = spec

    def __reduce__(self) -> Any:
        made = vars(sys.modules["deap.creator"]).values()
        classes = [each for each in made if type(each).__name__ == "MetaCreator"]
        return itemgetter(1), ((classes, self._spec),)


def pickled(spec: SubjectSpec, for_another_machine: bool = False) -> bytes:
    code = spec.function or spec.problem
    module = inspect.getmodule(getattr(code, "func", code)) if callable(code) else None
    # What the other process could not import has to travel whole.
    importable = site.getsitepackages() if for_another_machine else sys.path
    whole = module and hasattr(module, "__file__") and not find_module(module.__name__, importable)
    may_use_deap = callable(code) and "deap.creator" in sys.modules
    try:
        with _PICKLING, ExitStack() as undo, io.BytesIO() as file:
            if whole:
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
            _Pickler(file).dump(_WithDeapClasses(spec) if may_use_deap else spec)
            return file.getvalue()
    except Exception as error:  # pickling runs the object's own code
        raise UsageError(
            f"{spec.users_code} cannot be sent to another process ({error}). "
            "Use one worker and no time limit, or name it as file.py:name.",
            "function",
        ) from None
