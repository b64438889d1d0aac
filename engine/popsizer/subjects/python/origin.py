"""Telling the user's own Python code from libraries."""

import os
import site
import sys
import sysconfig
from functools import partial
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

INSTALLED = (
    sysconfig.get_path("stdlib"),
    *site.getsitepackages(),
    site.getusersitepackages(),
    str(Path(__file__).parents[2]),
)


class Origins:
    """Packages on PYTHONPATH are libraries too, except the one that holds the GA's `function`."""

    def __init__(self, function: Any) -> None:
        inner = function.func if type(function) is partial else function
        self._own_package = str(getattr(inner, "__module__", None)).partition(".")[0]
        listed = {Path(each).absolute() for each in os.getenv("PYTHONPATH", "").split(os.pathsep)}
        own = {Path.cwd(), Path(sys.path[0]).absolute()}
        self._libraries = tuple(f"{folder}/" for folder in listed - own)

    def is_users(self, value: Any) -> bool:
        """True if this function, class or module, or this object's class, is the user's code."""
        code = value if isinstance(value, FunctionType | type | ModuleType) else type(value)
        module = code if isinstance(code, ModuleType) else sys.modules.get(str(code.__module__))
        if module is None or module is sys.modules["__main__"]:
            return True
        file = str(vars(module).get("__file__") or "")
        is_own = module.__name__.partition(".")[0] == self._own_package
        is_library = file.startswith(self._libraries) and not is_own
        return bool(file) and not (file.startswith(INSTALLED) or is_library)

    def holds_settings(self, value: Any) -> bool:
        """False for modules, libraries' classes, and Python's own objects, such as loggers."""
        if isinstance(value, ModuleType):
            return False
        kind = type(value)
        is_pythons = str(kind.__module__).partition(".")[0] in sys.stdlib_module_names
        is_machinery = is_pythons and not kind.__name__.endswith("Namespace")
        return self.is_users(value) or not (isinstance(value, type) or is_machinery)
