"""Finding, fingerprinting and loading the Python code that a job names."""

import ast
import hashlib
import importlib
import inspect
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from importlib.machinery import PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from popsizer.errors import PopsizerError
from popsizer.files import file_digest
from popsizer.job.subject import Code, SubjectSpec, code_name
from popsizer.subjects.base import PYTHON_OBJECT
from popsizer.subjects.mentioned import mentioned_files
from popsizer.subjects.python.definition import Definition

TRACEBACK_FRAMES = 8
OWN_CODE = (
    str(Path(__file__).parents[1]),
    str(Path(importlib.__file__).parent),
    "<frozen importlib",
)


def load_function(spec: SubjectSpec, code: Code) -> Callable[..., Any]:
    """Import the function that `code` names, which runs the top level of its file."""
    if callable(code):
        return code
    place, name = _split(code)
    file = _named_file(spec, place)
    _search_first(Path(spec.directory))
    try:
        module = _import_file(file) if file else importlib.import_module(place)
    except (Exception, SystemExit) as error:
        raise PopsizerError(f"Cannot import {place}:\n{describe_exception(error)}") from error
    try:
        function: Callable[..., Any] = attrgetter(name)(module)
    except AttributeError:
        offered = [
            key
            for key, value in vars(module).items()
            if inspect.isfunction(value) and value.__module__ == module.__name__
        ]
        hint = f" It defines {', '.join(offered[:10])}." if offered else ""
        raise PopsizerError(f"{place} has no function {name!r}.{hint}") from None
    if not callable(function):
        raise PopsizerError(f"{code} is of type {type(function).__name__}, not a function.")
    return function


def code_fingerprint(spec: SubjectSpec, code: Code) -> dict[str, str]:
    """Digests of the function's file and of the files beside it that it imports. Runs nothing."""
    if callable(code):
        # A script's own file is left out: it changes with every option of the sizing.
        module = module_of(code)
        source = Path(getattr(module, "__file__", None) or "")
        is_own = module is not sys.modules["__main__"] and source.is_relative_to(spec.directory)
        return source_digests(spec, source) if is_own and source.is_file() else {}
    place, _ = _split(code)
    file = _named_file(spec, place) or find_module(place, [spec.directory, *sys.path])
    return source_digests(spec, file) if file else {}


def code_inputs(spec: SubjectSpec, code: Code) -> dict[str, str]:
    """Digests of an object's values, and of the files that the code or its parameters mention."""
    names = [value for _, value in spec.params if isinstance(value, str)]
    if not callable(code):
        return mentioned_files(spec, names=[*names, *code_fingerprint(spec, code)])
    definition = Definition(code, code_name(code))
    whole = {PYTHON_OBJECT: definition.whole_digest}
    return whole | definition.digests | mentioned_files(spec, definition.text, names)


def module_of(function: Callable[..., Any]) -> ModuleType | None:
    """Where it was defined; for a partial, where the function inside was."""
    return inspect.getmodule(getattr(function, "func", function))


def source_digests(spec: SubjectSpec, file: Path) -> dict[str, str]:
    """Digests of a Python file and of all that it imports from its own or the job's folder."""
    folders = [str(file.parent), spec.directory]
    digests: dict[Path, str] = {}
    waiting = [file]
    while waiting:
        if (path := waiting.pop()) not in digests:
            digests[path] = file_digest(path)
            waiting += _local_imports(path, folders)
    return {
        str(path.relative_to(spec.directory) if path.is_relative_to(spec.directory) else path): text
        for path, text in digests.items()
    }


def find_module(name: str, folders: Sequence[str]) -> Path | None:
    """A module's file. Unlike importlib's own search, this imports no package on the way."""
    *packages, last = name.split(".")
    found = PathFinder.find_spec(last, [str(Path(folder, *packages)) for folder in folders])
    return Path(found.origin) if found and found.origin else None


def describe_exception(error: BaseException) -> str:
    """The end of a traceback through the user's code, without the frames that led there."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(OWN_CODE)]
    lines = traceback.format_list(theirs[-TRACEBACK_FRAMES:])
    return "".join(lines + traceback.format_exception_only(error)).rstrip()


def _split(code: str) -> tuple[str, str]:
    place, _, name = code.rpartition(":")
    if place == "<python>":
        raise PopsizerError(
            f"This session ran the Python object {name!r}, which no file can rebuild. "
            "Carry on from Python, and pass the object again."
        )
    return place, name


def _named_file(spec: SubjectSpec, place: str) -> Path | None:
    """The file that `place` names, or None if it names a module."""
    if not place.lower().endswith(".py") and all(map(str.isidentifier, place.split("."))):
        return None
    file = spec.path(place)
    if not file.is_file():
        raise PopsizerError(f"There is no file {file}.")
    return file


def _search_first(folder: Path) -> None:
    if str(folder) not in sys.path[:2]:
        sys.path.insert(0, str(folder))


def _import_file(file: Path) -> ModuleType:
    """Run a file under its natural module name, which pickle and numba's cache look for."""
    name, root = file.stem.replace(".", "_"), file.parent
    while (root / "__init__.py").exists() and root.name.isidentifier():
        name, root = f"{root.name}.{name}", root.parent
    _search_first(root)
    _search_first(file.parent)
    if name in sys.modules and getattr(sys.modules[name], "__file__", None) != str(file):
        name += "_" + hashlib.sha256(bytes(file)).hexdigest()[:8]
    loader = SourceFileLoader(name, str(file))
    # The stubs still ask for `load_module`, which Python no longer has.
    found = spec_from_file_location(name, file, loader=loader)  # type: ignore[arg-type]
    assert found is not None  # only a missing loader gives None
    module = sys.modules[name] = module_from_spec(found)
    # From source: cached bytecode misses an edit of the same length within the same second.
    exec(loader.source_to_code(file.read_bytes(), str(file)), vars(module))
    return module


@lru_cache(maxsize=256)  # A study asks for each of its cells.
def _import_statements(source: bytes) -> list[ast.Import | ast.ImportFrom]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except SyntaxError, ValueError:
        return []  # Importing it will say what is wrong.
    return [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]


def _local_imports(file: Path, folders: Sequence[str]) -> Iterator[Path]:
    for node in _import_statements(file.read_bytes()):
        names, places = [alias.name for alias in node.names], folders
        if isinstance(node, ast.ImportFrom):
            if node.module:
                names = [node.module, *(f"{node.module}.{name}" for name in names)]
            if node.level:
                places = [str(folder) for folder in file.parents[node.level - 1 : node.level]]
        yield from filter(None, (find_module(name, places) for name in names))
