"""Identify a function by its code and everything that it refers to, so that no stale vote is served."""

import functools
import hashlib
import os
import pickle
import re
import site
import sys
import sysconfig
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from dpl.cache import digest
from dpl.functions import Signal

_LIBRARIES = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
_ENGINE = str(Path(__file__).parent) + os.sep


def fingerprint(function: object) -> str | None:
    """None when the function holds something whose state cannot be read: its votes are then not cached."""
    try:
        return digest(sys.version, _engine_digest(), _Walk().describe(function, frozenset()))
    except Exception:  # Pickling a stranger's object can raise anything.
        return None


class _Walk:
    def __init__(self) -> None:
        # Holds the objects too, so that no id is reused during the walk.
        self._seen: dict[tuple[int, frozenset[str]], tuple[int, object]] = {}

    def describe(self, value: Any, names: frozenset[str]) -> object:
        """`names` are those that the calling code mentions: the only attributes of a module that matter."""
        if value is None or type(value) in (bool, int, float, complex, str, bytes, range):
            return value
        if isinstance(value, Enum):
            return repr(value)
        if isinstance(value, re.Pattern):
            return value.pattern, value.flags
        if type(value) in (set, frozenset):
            return sorted(ascii(self.describe(item, names)) for item in value)
        if type(value) is tuple:
            return tuple(self.describe(item, names) for item in value)
        visit = id(value), names if isinstance(value, ModuleType) else frozenset()
        if visit in self._seen:
            return "seen", self._seen[visit][0]
        self._seen[visit] = len(self._seen), value
        return self._describe_object(value, names)

    def _describe_object(self, value: Any, names: frozenset[str]) -> object:
        if type(value) is list:
            return [self.describe(item, names) for item in value]
        if type(value) is dict:
            return [self.describe(item, names) for item in value.items()]
        if isinstance(value, Signal):
            return self.describe(value.function, names)
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, value.co_exceptiontable, self.describe(value.co_consts, names)
        if isinstance(value, FunctionType):
            return self._describe_function(value)
        if isinstance(value, MethodType):
            return self.describe((value.__func__, value.__self__), names)
        if isinstance(value, functools.partial | functools.cached_property):
            return self.describe((value.func, getattr(value, "args", ()), getattr(value, "keywords", ())), names)
        if isinstance(value, property):
            return self.describe(value.fget, names)
        if isinstance(value, ModuleType):
            if _is_library(value.__name__):
                return _library_version(value.__name__)
            return self.describe({n: vars(value)[n] for n in sorted(names & vars(value).keys())}, names)
        if isinstance(value, type):
            if _is_library(value.__module__):
                return value.__qualname__, _library_version(value.__module__)
            members = {n: m for n, m in vars(value).items() if callable(m) or not n.startswith(("__", "_abc"))}
            return self.describe((members, value.__bases__), names)
        if hasattr(value, "__wrapped__"):
            return self.describe(value.__wrapped__, names)
        return self._describe_state(value, names)

    def _describe_function(self, function: FunctionType) -> object:
        names = frozenset(_names(function.__code__))
        closure = tuple(cell.cell_contents for cell in function.__closure__ or ())
        if _is_library(function.__globals__.get("__name__", "")):
            own: object = function.__qualname__, _library_version(function.__globals__["__name__"])
            return own, self.describe(closure, names)
        # A module imported inside the body is a name in the code, and no global.
        imported = {n: sys.modules[n] for n in sorted(names) if n in sys.modules and not _is_library(n)}
        used = {n: function.__globals__[n] for n in sorted(names & function.__globals__.keys())}
        own = function.__code__, function.__defaults__, function.__kwdefaults__, vars(function)
        return self.describe((own, closure, used, imported), names)

    def _describe_state(self, value: Any, names: frozenset[str]) -> object:
        """Pickle reads any object's state, and hands back the code that it meets on the way."""
        walk, hashed = self, hashlib.blake2b()

        class Sink:
            write = hashed.update

        class Reader(pickle.Pickler):
            def persistent_id(self, item: Any) -> str | None:
                is_code = isinstance(item, FunctionType | type | ModuleType | Signal)
                return digest(walk.describe(item, names)) if is_code or type(item) in (set, frozenset) else None

        Reader(Sink()).dump(value)
        return hashed.hexdigest()


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _is_library(module_name: str) -> bool:
    if module_name in sys.builtin_module_names:
        return True
    path = getattr(sys.modules.get(module_name), "__file__", None)
    return module_name != "__main__" and path is not None and path.startswith((*_LIBRARIES, _ENGINE))


def _library_version(module_name: str) -> tuple[str, int]:
    path = getattr(sys.modules[module_name], "__file__", None)
    return module_name, Path(path).stat().st_mtime_ns if path else 0


@functools.cache
def _engine_digest() -> str:
    """Votes also depend on the code behind `Instance`."""
    root = Path(_ENGINE)
    files = [root / "instance.py", root / "words.py", root / "votes.py", *sorted(root.glob("models/*.py"))]
    return digest(*(file.read_bytes() for file in files))
