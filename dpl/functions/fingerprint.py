"""Identify a function by its code and everything that it refers to, so that no stale vote is served."""

import dis
import functools
import hashlib
import importlib.util
import os
import pickle
import re
import site
import sys
import sysconfig
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from enum import Enum
from importlib import metadata, resources
from pathlib import Path, PurePath
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from dpl.functions.decorators import Signal
from dpl.functions.working_state import WorkingState
from dpl.system.cache import digest

_IMMUTABLE_TYPE = 1 << 8  # CPython's flag on types written in C.
_ENGINE = Path(str(resources.files("dpl")))
# Code under these folders is installed. Any other is the user's own.
LIBRARIES = tuple(
    f"{folder}{os.sep}"
    for folder in (_ENGINE, sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
)
# Code that uses one of these may reach any attribute of a module, or any global, without naming it.
_READS_ATTRIBUTES = {"getattr", "hasattr", "vars", "dir", "__dict__", "__getattribute__", "attrgetter"}
_READS_ATTRIBUTES |= {"methodcaller", "getmembers", "getattr_static", "format_map"}
_READS_GLOBALS = {"globals", "eval", "exec", "__globals__", "f_globals"}
_FINDS_MODULES = {"import_module", "__import__", "getmodule", "run_path"}
_READS_FILES = re.compile(r"open|read_\w+|load\w*|genfromtxt|connect")
_WRITES_FILES = re.compile(r"write\w*|to_(csv|json|parquet)|dump|save\w*|commit|touch")
_LARGE_FILE = 2**24  # Bytes. Past this, a file's size and date stand for its content.


class Code(NamedTuple):
    digest: str  # It does not change with the version of dpl.
    names: frozenset[str] | None  # The attributes that it may read, with "__contains__" for `in`. None: any.


def read_code(function: object) -> Code | None:
    """None when the function holds something whose state cannot be read: its votes are then not cached."""
    try:
        working, known = WorkingState(), -1
        while known < len(working):  # A helper that changes a variable may be met after the variable.
            walk, known = _Walk(working), len(working)
            code = walk.describe(function), list(walk.describe_modules())
        return Code(digest(sys.version_info[:2], *code, walk.describe_files()), walk.names())
    except Exception:  # Pickling a stranger's object can raise anything.
        return None


def fingerprint(function: object) -> str | None:
    code = read_code(function)
    return code and code.digest


class _Walk:
    def __init__(self, working: WorkingState) -> None:
        self._working = working
        # Holds the objects too, so that no id is reused during the walk.
        self._seen: dict[int, tuple[int, object]] = {}
        self._modules: list[ModuleType] = []
        self._mentioned: set[str] = set()
        self._reads_any_attribute = False
        self._calls_library = False
        self._code_names: set[str] = set()
        self._folders = {Path()}  # Those of the user's code, and the working one.

    def describe(self, value: Any) -> object:
        if value is None or type(value) in (bool, int, float, complex, str, bytes, range):
            if type(value) is str:
                self._mentioned.add(value)  # It may be given to getattr.
            return value
        value = self._working.before_work(value)
        if isinstance(value, PurePath):
            return "path", self.describe(str(value))
        if isinstance(value, re.Pattern):
            return "pattern", value.pattern, value.flags
        if type(value) in (set, frozenset):
            return "set", sorted(ascii(self.describe(item)) for item in value)
        if type(value) is tuple:
            return tuple(map(self.describe, value))
        if id(value) in self._seen:
            return "seen", self._seen[id(value)][0]
        self._seen[id(value)] = len(self._seen), value
        return self._describe_object(value)

    def names(self) -> frozenset[str] | None:
        return None if self._reads_any_attribute or self._calls_library else frozenset(self._mentioned)

    def describe_modules(self) -> Iterator[object]:
        """Of the user's modules, the attributes that any code met so far names. Other edits do not matter."""
        done: set[tuple[int, str]] = set()
        while new := sorted({(i, n) for i, m in enumerate(self._modules) for n in self._read(m)} - done):
            done.update(new)
            yield [(i, name, self.describe(vars(self._modules[i])[name])) for i, name in new]

    def describe_files(self) -> list[object]:
        """The files that the code names and may read. If it also writes, one may be its own log."""
        writes = any(map(_WRITES_FILES.fullmatch, self._code_names)) or {"print", "file"} <= self._mentioned
        if writes or not any(map(_READS_FILES.fullmatch, self._code_names)):
            return []
        names = sorted(name for name in self._mentioned if "." in name or "/" in name)
        files = (folder / name for name in names for folder in sorted(self._folders))
        return [content for file in files if file.suffix != ".py" and (content := _content(file))]

    def _read(self, module: ModuleType) -> Set[str]:
        members = self._working.without_counters(vars(module), vars(module))
        members = self._working.without_counters(module, members)
        return _own_names(members) if self._reads_any_attribute else self._mentioned & members.keys()

    def _describe_object(self, value: Any) -> object:
        if type(value) is list:
            return list(map(self.describe, value))
        if type(value) is dict:
            return "dict", list(map(self.describe, self._working.without_counters(value, value).items()))
        if isinstance(value, Enum):
            return self.describe((type(value), value.name, value.value))
        if isinstance(value, Signal):
            return self.describe(value.function)
        if isinstance(value, CodeType):
            shape = value.co_argcount, value.co_kwonlyargcount, value.co_varnames, value.co_exceptiontable
            return value.co_code, shape, self.describe((value.co_names, value.co_consts))
        if isinstance(value, FunctionType):
            return self._describe_function(value)
        if isinstance(value, MethodType):
            return self.describe((value.__func__, value.__self__))
        if isinstance(value, functools.partial | functools.cached_property):
            return self.describe((value.func, getattr(value, "args", ()), getattr(value, "keywords", ())))
        if isinstance(value, property):
            return self.describe(value.fget)
        if isinstance(value, ModuleType):
            if version := _library_version(vars(value)):
                return version
            self._modules.append(value)
            return "module", len(self._modules)
        if isinstance(value, type):
            if version := _home_version(value):
                return value.__module__, value.__qualname__, version
            members = {
                n: m for n, m in vars(value).items() if callable(m) or not n.startswith(("__", "_abc"))
            }
            return self.describe((self._working.without_counters(value, members), value.__bases__))
        if (essence := _essence(value)) is not None:
            return self.describe(essence)
        for kind in type(value).__mro__:
            for method in () if _home_version(kind) else vars(kind).values():
                if isinstance(method, FunctionType):
                    self._working.find(method, list(_instructions(method.__code__)), value)
        if self._working.is_in(value):
            return self.describe((type(value), self._working.without_counters(value, vars(value))))
        return self._describe_state(value)

    def _describe_function(self, function: FunctionType) -> object:
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        closure = [self._working.without_counters(cell, {name: cell.cell_contents}) for name, cell in cells]
        if version := _library_version(function.__globals__):
            self._calls_library |= version[0] not in sys.stdlib_module_names
            return function.__module__, function.__code__.co_qualname, version, self.describe(closure)
        steps = list(_instructions(function.__code__))
        self._working.find(function, steps)
        self._mentioned.update("__contains__" for step in steps if step.opname == "CONTAINS_OP")
        names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        # `g = getattr` and `from importlib import import_module as load` go by other names.
        reflective = {
            *_names_not_given_a_literal(steps),
            *_true_names(names - _READS_ATTRIBUTES, function.__globals__),
        }
        self._code_names |= reflective
        self._folders.add(Path(function.__code__.co_filename).parent)
        if reflective & _FINDS_MODULES or {"sys", "modules"} <= reflective:
            raise LookupError("There is no telling which module it will read.")
        self._reads_any_attribute |= bool(reflective & (_READS_ATTRIBUTES | _READS_GLOBALS))
        if reflective & _READS_GLOBALS:
            names |= _own_names(function.__globals__)
        used = {name: function.__globals__[name] for name in sorted(names & function.__globals__.keys())}
        used = self._working.without_counters(function.__globals__, used)
        own = self._working.without_counters(function, vars(function))
        imported = list(_imports(steps, function.__globals__.get("__package__")))
        defaults = function.__defaults__, function.__kwdefaults__
        return self.describe((function.__code__, defaults, own, closure, used, imported))

    def _describe_state(self, value: Any) -> object:
        """Pickle reads any object's state, and hands back the code that it meets on the way."""
        walk, hashed = self, hashlib.blake2b()

        class Sink:
            write = hashed.update

        class Reader(pickle.Pickler):
            def persistent_id(self, item: Any) -> str | None:
                if type(item) is str:
                    walk._mentioned.add(item)
                    return item  # Pickle would tell equal strings apart by whether they are one object.
                is_code = isinstance(item, FunctionType | type | ModuleType | Signal)
                if is_code or type(item) in (set, frozenset) or _known_as(item) or walk._working.is_in(item):
                    return digest(walk.describe(item))
                return None

        Reader(Sink()).dump(value)
        return hashed.hexdigest()


def _content(file: Path) -> object:
    with suppress(OSError, ValueError):  # Most strings name no file.
        if file.is_file():
            status = file.stat()
            is_large = status.st_size > _LARGE_FILE
            return (
                (status.st_size, status.st_mtime_ns)
                if is_large
                else hashlib.blake2b(file.read_bytes()).digest()
            )
    return None


def _pipeline(nlp: Any) -> object:
    components = [
        pipe for _, pipe in nlp.pipeline if isinstance(pipe, FunctionType) or not _home_version(type(pipe))
    ]
    return nlp.vocab, nlp.pipe_names, components, hashlib.blake2b(nlp.to_bytes(exclude=["vocab"])).digest()


# What matters of objects that change as they are used, that pickle their address, or that cannot be pickled.
_ESSENCES: dict[str, Callable[[Any], object]] = {
    **{
        f"{library}.BaseClient": lambda client: str(client.base_url)
        for library in ("anthropic", "httpx", "httpx2", "openai")
    },
    **dict.fromkeys(("_thread.lock", "_thread.RLock", "threading.Semaphore"), type),
    **dict.fromkeys(("asyncio.Lock", "asyncio.Semaphore", "itertools.count", "requests.Session"), type),
    "dpl.Consultant": lambda consultant: consultant.identity,
    "snorkel.BaseMapper": lambda mapper: (type(mapper), {**vars(mapper), "_cache": None}),
    "spacy.Language": _pipeline,
    "spacy.Vocab": lambda vocab: (vocab.lang, vocab.vectors.name, vocab.vectors.data),
    "torch.Tensor": lambda tensor: (str(tensor.dtype), tensor.detach().cpu().double().numpy()),
}


def _essence(value: Any) -> object:
    if known := _known_as(value):
        return _ESSENCES[min(known)](value)
    if hasattr(value, "__wrapped__"):
        return value.__wrapped__ if _home_version(type(value)) else (type(value), vars(value))
    return None


def _known_as(value: object) -> frozenset[str]:
    kind: Any = type(value)
    return _ancestry(kind).intersection(_ESSENCES)


@functools.lru_cache(maxsize=1024)
def _ancestry(kind: type) -> frozenset[str]:
    return frozenset(f"{str(base.__module__).partition('.')[0]}.{base.__name__}" for base in kind.__mro__)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _names_not_given_a_literal(steps: list[dis.Instruction]) -> Iterator[str]:
    """The names and attributes that code loads, but for the likes of `getattr(helpers, "LIMIT")`."""
    for number, step in enumerate(steps):
        if step.opcode in dis.hasname:
            following = [later.opname for later in steps[number + 2 : number + 4]]
            if step.argval != "getattr" or following not in (
                ["LOAD_CONST", "PRECALL"],
                ["LOAD_CONST", "CALL"],
            ):
                yield step.argval


def _true_names(names: set[str], namespace: dict[str, Any]) -> Iterator[str]:
    values = (namespace.get(name) for name in names)
    return (
        value.__name__ for value in values if isinstance(value, FunctionType | BuiltinFunctionType | type)
    )


def _own_names(namespace: dict[str, Any]) -> set[str]:
    if "get_ipython" in namespace:
        raise LookupError("A notebook's globals change with every cell, and may be huge.")
    return {name for name in namespace if not name.startswith("__")}


def _imports(steps: list[dis.Instruction], package: str | None) -> Iterator[object]:
    """What a function imports in its body, which may not have run yet. Libraries are left unimported."""
    for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            name = importlib.util.resolve_name("." * level.argval + step.argval, package)
            top = name.partition(".")[0]
            try:
                spec = importlib.util.find_spec(top)
            except ValueError:  # A module made by hand has no spec.
                spec = None
            if spec and (version := _library_version({"__file__": spec.origin, "__name__": top})):
                yield version
            elif spec or top in sys.modules:
                yield __import__(name, fromlist=members.argval or ())


def _library_version(namespace: dict[str, Any]) -> tuple[str, object] | None:
    """What stands for the content of installed code. None for the user's own."""
    name, path = namespace.get("__name__", ""), namespace.get("__file__")
    top = name.partition(".")[0]
    if path in (None, "built-in", "frozen"):
        return (top, 0) if top in sys.stdlib_module_names else None
    if name == "__main__" or not path.startswith(LIBRARIES):
        return None
    if top == "dpl" or top in sys.stdlib_module_names:
        return top, 0
    return name, _release(top, path, Path(path).stat().st_mtime_ns)


@functools.cache
def _release(package: str, path: str, changed: int) -> object:
    """Installing the same release again changes its dates, so those count only where nothing else tells."""
    try:
        return metadata.version(package), _content(Path(path))
    except metadata.PackageNotFoundError:
        return changed


def _home_version(kind: type) -> tuple[str, object] | None:
    home = getattr(sys.modules.get(kind.__module__), "__dict__", {})
    # A user's file may be loaded under a library's name.
    belongs = kind.__flags__ & _IMMUTABLE_TYPE or kind.__qualname__.partition(".")[0] in home
    return _library_version(home) if belongs else None


@functools.cache
def engine_digest() -> str:
    """It stands for the code behind `Instance`, wherever in the engine that lies."""
    return digest(*(file.read_bytes() for file in sorted(_ENGINE.rglob("*.py"))))
