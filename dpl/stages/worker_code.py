"""Send functions to workers that have dpl, but none of the user's files. Nothing here is ever stored."""

import pickle
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.abc import SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

from dpl.errors import DplError
from dpl.functions.decorators import Signal
from dpl.functions.fingerprint import LIBRARIES


@dataclass(frozen=True)
class Parcel:
    """The user's code goes by value, in the state that it is in now.

    Its source goes too, for what is only ever found by name: an import inside a function, or a cached helper.
    """

    pickled: bytes
    files: Mapping[str, str]  # By module.
    sources: Mapping[str, bytes]  # By file.


def pack(value: object) -> Parcel:
    from ray import cloudpickle

    modules = _users_modules()
    files = {name: str(module.__file__) for name, module in modules.items()}
    with _by_value(modules):
        return Parcel(cloudpickle.dumps(value), files, {f: Path(f).read_bytes() for f in files.values()})


def unpack(parcel: Parcel) -> Any:
    # A worker outlives a run, and the user's files may have been edited since the last.
    for earlier in [finder for finder in sys.meta_path if isinstance(finder, _Importer)]:
        sys.meta_path.remove(earlier)
    for name in parcel.files:
        sys.modules.pop(name, None)
    sys.meta_path.insert(0, _Importer(parcel))
    return pickle.loads(parcel.pickled)


def check(signal: Signal) -> None:
    try:
        pack(signal)
    except Exception as error:  # Pickling a stranger's object can raise anything.
        raise DplError(
            f"{signal.name} cannot be sent to Ray's workers ({error}). "
            "Open files and connections inside the function."
        ) from error


class _Importer(SourceLoader):
    def __init__(self, parcel: Parcel) -> None:
        self._parcel = parcel

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name in self._parcel.files:
            return spec_from_loader(name, self)
        # A folder of modules with no __init__.py.
        holds_some = any(other.startswith(f"{name}.") for other in self._parcel.files)
        return ModuleSpec(name, None, is_package=True) if holds_some else None

    def get_filename(self, fullname: str) -> str:
        return self._parcel.files[fullname]

    def get_data(self, path: str) -> bytes:
        return self._parcel.sources[path]


def _users_modules() -> dict[str, ModuleType]:
    found = {}
    for name, module in sys.modules.copy().items():
        file = vars(module).get("__file__") if type(module) is ModuleType else None
        if not isinstance(file, str) or not file.endswith(".py") or file.startswith(LIBRARIES):
            continue
        if module.__name__ == name != "__main__" and not _is_ours(name) and Path(file).is_file():
            found[name] = module
    return found


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] in ("dpl", "dpl_factors", "dpl_labeling_functions", "dpl_readers")


@contextmanager
def _by_value(modules: Mapping[str, ModuleType]) -> Iterator[None]:
    from ray import cloudpickle

    for module in modules.values():
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules.values():
            cloudpickle.unregister_pickle_by_value(module)
