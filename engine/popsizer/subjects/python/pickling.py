"""Copying a subject to another process, closures and a notebook's functions included."""

import io
import site
import sys
import threading
from annotationlib import ForwardRef
from contextlib import ExitStack, suppress
from importlib.machinery import PathFinder
from operator import itemgetter
from pathlib import Path
from pkgutil import resolve_name
from types import FunctionType, LazyImportType, ModuleType, NoneType
from typing import Any, TypeAliasType

import cloudpickle

from popsizer.errors import UsageError
from popsizer.job.subject import SubjectSpec
from popsizer.subjects.python.loading import find_module, module_of
from popsizer.subjects.python.origin import Origins
from popsizer.subjects.python.reachable import reachable

# `random.randint` is a method of such an object. A copy of it would never be seeded for a run.
GLOBAL_GENERATORS = (("random", "_inst"), ("numpy.random.mtrand", "_rand"))
_PICKLING = threading.Lock()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """It also copies the objects of newer Pythons that cloudpickle does not know."""

    def reducer_override(self, value: Any) -> Any:
        for module, name in GLOBAL_GENERATORS:
            if module in sys.modules and value is getattr(sys.modules[module], name):
                return resolve_name, (f"{module}:{name}",)
        kind = type(value)
        if kind is LazyImportType:  # one that the function does not use, or that is not installed
            with suppress(ImportError):
                return itemgetter(0), ([value.resolve()],)
            return NoneType, ()
        if kind is ForwardRef:  # It would take its whole module along.
            return ForwardRef, (value.__forward_arg__,)
        if kind in (sentinel, TypeAliasType) and _travels_whole(value.__module__):
            return kind, (value.__name__,) if kind is sentinel else (value.__name__, object)
        if kind is FunctionType and value.__annotate__:
            try:
                value.__annotations__  # noqa: B018  cloudpickle evaluates them
            except NameError, ImportError:  # They name what only a type checker imports.
                return self._without_annotations(value)
        return super().reducer_override(value)

    def _without_annotations(self, function: FunctionType) -> Any:
        annotate, function.__annotations__ = function.__annotate__, {}
        try:
            return super().reducer_override(function)
        finally:
            function.__annotate__ = annotate


def _travels_whole(module: str) -> bool:
    return module == "__main__" or module in cloudpickle.list_registry_pickle_by_value()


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
    if not callable(code):
        return _dump(spec, [])
    list(reachable(code, Origins(code)))  # This loads the modules that it imports lazily.
    sent = _WithDeapClasses(spec) if "deap.creator" in sys.modules else spec
    module = module_of(code)
    # What the other process could not import has to travel whole.
    importable = site.getsitepackages() if for_another_machine else sys.path
    needed = []
    if module and hasattr(module, "__file__") and not _is_importable(module.__name__, importable):
        needed.append(module)
    # So do the user's own modules where they can, as the script may have changed their settings.
    with suppress(Exception):
        return _dump(sent, [*needed, *_local_modules(spec)])
    try:
        return _dump(sent, needed)
    except Exception as error:  # pickling runs the object's own code
        raise UsageError(
            f"{spec.users_code} cannot be sent to another process ({error}). "
            "Use one worker and no time limit, or name it as file.py:name.",
            "function",
        ) from None


def _is_importable(name: str, folders: list[str]) -> bool:
    """Another package of the same name may come first on the path, and hide the module's own."""
    package, _, rest = name.partition(".")
    found = PathFinder.find_spec(package, folders)
    if not (found and rest):
        return bool(found)
    return bool(find_module(rest, list(found.submodule_search_locations or ())))


def _local_modules(spec: SubjectSpec) -> list[ModuleType]:
    """Those that were imported from beside the script, or from the job's folder."""
    folders = {str(Path(sys.path[0]).absolute()), spec.directory}
    modules = (each for each in sys.modules.copy().values() if type(each) is ModuleType)
    files = {module: str(vars(module).get("__file__")) for module in modules}
    sources = {module: file for module, file in files.items() if file.endswith(".py")}
    return [module for module, file in sources.items() if file.rpartition("/")[0] in folders]


def _dump(value: object, by_value: list[ModuleType]) -> bytes:
    with _PICKLING, ExitStack() as undo, io.BytesIO() as file:
        for module in set(by_value):
            cloudpickle.register_pickle_by_value(module)
            undo.callback(cloudpickle.unregister_pickle_by_value, module)
        _Pickler(file).dump(value)
        return file.getvalue()
