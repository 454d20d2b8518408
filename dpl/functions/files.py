"""Load the user's Python files, such as those of labeling functions and factors."""

import site
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from dpl.errors import DplError
from dpl.functions.decorators import Signal
from dpl.functions.presets import as_signal
from dpl.functions.snorkel import is_snorkel
from dpl.system.cache import digest

_LIBRARIES = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())


@contextmanager
def loaded(paths: Iterable[Path]) -> Iterator[list[Signal]]:
    """The labeling functions and factors that the files define."""
    absent = "labeling function or factor at its top level. "
    absent += "Decorate one with @dpl.labeling_function or @dpl.factor."
    with definitions(paths, lambda item: isinstance(item, Signal) or is_snorkel(item), absent) as items:
        yield list(map(as_signal, items))


@contextmanager
def definitions(paths: Iterable[Path], is_wanted: Callable[[Any], bool], absent: str) -> Iterator[list[Any]]:
    """Run Python files, and yield the wanted values at their top level, or in a list or dict there.

    Until the block ends, they can import the modules beside them. `absent` completes "FILE has no …".
    """
    importer, found = _Importer(), {}
    sys.meta_path.insert(sys.meta_path.index(PathFinder), importer)
    try:
        for path in paths:
            items = list(filter(is_wanted, _flattened(vars(_execute(path, importer)).values())))
            if not items:
                raise DplError(f"{path} has no {absent}")
            found.update({id(item): item for item in items})
        yield list(found.values())
    finally:
        sys.meta_path.remove(importer)
        for name in _own_modules():
            del sys.modules[name]


class _FromSource(SourceFileLoader):
    """Python trusts bytecode whose source has the same size and second, as it may after a quick edit."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


class _Importer:
    """Finds modules beside the user's files. Installed ones come first, so a random.py breaks no library."""

    def __init__(self) -> None:
        self.folders: list[str] = []

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if path is None and not (spec and (spec.origin or "").startswith(_LIBRARIES)):
            spec = PathFinder.find_spec(name, [*self.folders, *sys.path])
        if spec and isinstance(spec.loader, SourceFileLoader) and self.is_users(spec.loader.path, name):
            spec.loader = _FromSource(name, spec.loader.path)
        return spec

    def is_users(self, file: str, name: str) -> bool:
        top = name.partition(".")[0]
        homes = [Path(folder, top) for folder in self.folders if top != "dpl"]
        return any(file == f"{home}.py" or Path(file).is_relative_to(home) for home in homes)

    def load(self, file: Path) -> ModuleType:
        self.folders.insert(0, str(file.parent))
        # Two folders may each have a helpers.py.
        for name, origin in _own_modules().items():
            home = file.with_name(name.partition(".")[0])
            namesake = home.is_dir() or Path(f"{home}.py").is_file()
            if namesake and origin != Path(f"{home}.py") and not origin.is_relative_to(home):
                del sys.modules[name]
        # Under its own name if that is free, so that another file which imports it gets the same functions.
        name = file.stem if _origin(file.stem) == str(file) else f"functions_{digest(file)}"
        if name not in sys.modules:
            loader = _FromSource(name, str(file))
            spec = spec_from_file_location(name, file, loader=loader)
            assert spec is not None
            sys.modules[name] = module_from_spec(spec)
            loader.exec_module(sys.modules[name])
        return sys.modules[name]


def _execute(path: Path, importer: _Importer) -> ModuleType:
    file = path.expanduser().resolve()
    if not file.is_file():
        raise DplError(f"{path}: no such file. Name a Python file.")
    try:
        return importer.load(file)
    except (Exception, SystemExit) as error:
        own = {str(file), *map(str, _own_modules().values())}
        places = [
            (frame.f_code.co_filename, line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_code.co_filename in own
            or importer.is_users(frame.f_code.co_filename, frame.f_globals.get("__name__", "dpl"))
        ]
        cause = str(error) if isinstance(error, DplError) else f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError) and error.filename and Path(error.filename).is_file():
            places, cause = [(error.filename, error.lineno or 1)], f"{type(error).__name__}: {error.msg}"
        source, line = places[-1] if places else (str(file), 1)
        raise DplError(f"{path if source == str(file) else source}, line {line}: {cause}") from error


def _origin(name: str) -> str | None:
    if name in sys.modules:
        return getattr(sys.modules[name], "__file__", None)
    spec = find_spec(name) if name.isidentifier() else None
    return spec.origin if spec else None


def _own_modules() -> dict[str, Path]:
    modules = [(name, module) for name, module in sys.modules.copy().items() if type(module) is ModuleType]
    loaders = {name: vars(module).get("__loader__") for name, module in modules}
    return {name: Path(loader.path) for name, loader in loaders.items() if isinstance(loader, _FromSource)}


def _flattened(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        yield from (
            value.values() if type(value) is dict else value if type(value) in (list, tuple) else [value]
        )
