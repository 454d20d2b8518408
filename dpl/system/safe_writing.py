"""dpl replaces or deletes only what it wrote itself, never an input, and a kill at any moment keeps the rest.

A file is dpl's own if the cache has its checksum, or if its content shows it to be the same kind of output.
Everything is written to a hidden staging folder beside its destination, and then moved into place. A folder
that exists already stays where it is, with whatever else it holds: only dpl's own files move out and in.
"""

import filecmp
import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from dpl.errors import DplError
from dpl.system import cache

AnyPath = str | os.PathLike[str]

_PREFIX = ".dpl-"
# What a staging folder holds: the writer's lock, what is being written, and what that replaces.
# Renaming the third to the fourth is the point from which a replacement is finished, and no longer undone.
_LOCK, _NEW, _EARLIER, _REPLACED = "lock", "new", "earlier", "replaced"


@dataclass(frozen=True)
class Output:
    """A kind of file or folder that dpl writes. It only ever replaces one of its own kind."""

    name: str  # With its article, as in "a run".
    # Whether an existing file or folder is of this kind, going by its content. It may raise on other content.
    recognises: Callable[[Path], object] = lambda path: False
    parts: tuple[str, ...] = ()  # For a folder: glob patterns for the files that dpl writes there.
    shares_folder: bool = False  # For a folder: whether it may be written among files that are all foreign.
    is_edited: bool = False  # For a file: whether it is written for users to edit.


_FILE = Output("a file")


def first_line(path: Path) -> str:
    """For recognising an output."""
    with path.open(encoding="utf-8-sig") as file:
        return file.readline(2**24)


@contextmanager
def new_file(
    path: AnyPath, output: Output = _FILE, *, overwrite: bool = False, inputs: Iterable[AnyPath | None] = ()
) -> Iterator[Path]:
    """Yield a temporary path, whose file becomes `path` if the block succeeds.

    An earlier output is replaced, but one that has been edited since only with `overwrite`.
    """
    target = _file_target(path, inputs)
    with _staging(path, target) as draft:
        yield draft
        if target.exists():
            if not _is_copy(target, draft):
                _check_replaceable(path, target, output, overwrite)
            _copy_permissions(target, draft)
        checksums = {".": _checksum(draft)}
        draft.replace(target)
    _remember(target, output, checksums)


def check_file(
    path: AnyPath, output: Output, *, overwrite: bool = False, inputs: Iterable[AnyPath | None] = ()
) -> None:
    """Refuse now what `new_file` would refuse after the work is done."""
    with _explained(path):
        if (target := _file_target(path, inputs)).exists():
            _check_replaceable(path, target, output, overwrite)


@contextmanager
def new_folder(
    path: AnyPath, output: Output, *, overwrite: bool = False, inputs: Iterable[AnyPath | None] = ()
) -> Iterator[Path]:
    """Yield an empty temporary folder, whose files go to `path` if the block succeeds.

    A folder that holds anything needs `overwrite`. An earlier output's files then go, and all others stay.
    """
    inputs = list(inputs)
    check_folder(path, output, overwrite=overwrite, inputs=inputs)
    target = _target(path, inputs)
    with _staging(path, target) as draft:
        draft.mkdir()
        yield draft
        checksums = {name: _checksum(draft / name) for name in _files(draft)}
        if target.exists():  # The block may have run for hours, so the folder is looked at again.
            recover(target)
            _swap(path, draft, target, lambda: _own_files(path, target, output, overwrite, inputs))
        else:
            draft.rename(target)
    _remember(target, output, checksums)


def check_folder(
    path: AnyPath, output: Output, *, overwrite: bool = False, inputs: Iterable[AnyPath | None] = ()
) -> None:
    """Refuse now what `new_folder` would refuse after the work is done."""
    inputs = list(inputs)
    with _explained(path):
        recover(target := _target(path, inputs))
        if Path.cwd().is_relative_to(target):
            raise DplError(f"{path} holds the working directory. Name a new folder to write.")
        if target.exists():
            _own_files(path, target, output, overwrite, inputs)


def discard(path: AnyPath, output: Output) -> None:
    """Delete a file that is out of date, if it is as dpl wrote it."""
    file = Path(path).expanduser()
    with suppress(DplError, OSError):
        _check_replaceable(path, file.resolve(), output, overwrite=False)
        if file.stat().st_size and not file.is_symlink():
            file.unlink()


def recover(path: AnyPath) -> None:
    """Finish or undo what writers that were killed left beside `path`. Call it before reading a folder."""
    from filelock import FileLock

    target = Path(path).expanduser().resolve()
    # A draft's folder is made under the lock, so a writer that is only starting is left alone.
    for staging in [drafts.parent for drafts in target.parent.glob(f"{_PREFIX}*/{_NEW}")]:
        patience = 10 if _is_swapping(staging, target) else 0
        # Its writer still holds the lock, or it is not ours to clear.
        with suppress(OSError), FileLock(staging / _LOCK, timeout=patience):
            _settle(staging)
            shutil.rmtree(staging, ignore_errors=True)


# Where dpl may write.


def _target(path: AnyPath, inputs: Iterable[AnyPath | None]) -> Path:
    given = Path(path).expanduser()
    # /dev/stdout resolves to the file that the shell has opened, perhaps to append to it.
    if re.match(r"/dev/(std(in|out|err)$|fd/)|/proc/", given.absolute().as_posix()) or _is_stream(given):
        raise DplError(f"{path} is a stream, which cannot be written whole or not at all. Name a file.")
    target = given.resolve()
    nearest = next((parent for parent in target.parents if parent.exists()), target)
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise DplError(f"cannot write {path}: {nearest} is not a folder that you can write to.")
    _check_no_input(path, target, inputs)
    return target


def _is_stream(path: Path) -> bool:
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return True
    return False


def _file_target(path: AnyPath, inputs: Iterable[AnyPath | None]) -> Path:
    with _explained(path):
        target = _target(path, inputs)
        if target.exists() and not target.is_file():
            problem = "a folder" if target.is_dir() else "not a regular file"
            raise DplError(f"{path} is {problem}. Name a file to write.")
    return target


def _check_no_input(path: AnyPath, file: Path, inputs: Iterable[AnyPath | None]) -> None:
    """An input that is a folder stands for the files in it, less those of any run, which are never read."""
    places = [file]
    for parent in file.parents if file.is_file() else ():
        places.append(parent)
        if (parent / "run.json").exists():
            break
    for name in filter(None, inputs):
        given = Path(name).expanduser().resolve()
        if given == file or (given.exists() and any(p.exists() and p.samefile(given) for p in places)):
            harm = (
                "damage the run, or its input" if (file.parent / "run.json").exists() else "replace the input"
            )
            raise DplError(f"writing {path} would {harm}: {file}. Choose another name.")


def _check_replaceable(path: AnyPath, file: Path, output: Output, overwrite: bool) -> None:
    written = _recall(file, output).get(".")
    if not file.stat().st_size or (written and written == _checksum(file)):
        return
    if not _recognises(output, file):
        raise DplError(
            f"{path} already exists, and is not {output.name} as dpl wrote it. "
            "Choose another name, or move it away."
        )
    if (written or output.is_edited) and not overwrite:
        raise DplError(
            f"{path} already exists, and may hold corrections. "
            "Choose another name, or replace it with --overwrite."
        )


def _own_files(
    path: AnyPath, folder: Path, output: Output, overwrite: bool, inputs: list[AnyPath | None]
) -> set[str]:
    """The files of an earlier output in the folder, once it is clear that they may be replaced."""
    if not folder.is_dir():
        raise DplError(f"{path} is a file. Name a folder for {output.name}.")
    own = {
        name
        for name, checksum in _recall(folder, output).items()
        if (folder / name).is_file() and _checksum(folder / name) == checksum
    }
    if _recognises(output, folder):
        own.update(name for pattern in output.parts for name in _files(folder, pattern))
    if any(folder.iterdir()):
        if not own and not output.shares_folder:
            raise DplError(f"{path} holds other files and is not {output.name}. Name a new or empty folder.")
        if not overwrite:
            raise DplError(
                f"{path} already holds {output.name}. Name another folder, or replace it with --overwrite."
                if own
                else f"{path} already exists. Name another folder, or add to this one with --overwrite."
            )
    # Nothing of dpl's is reached through a link.
    own = {name for name in own if (folder / name).resolve() == folder / name}
    for name in own:
        _check_no_input(path, folder / name, inputs)
    return own


def _recognises(output: Output, path: Path) -> bool:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return bool(output.recognises(path))
    return False


def _is_copy(file: Path, draft: Path) -> bool:
    """Replacing a file with the same bytes loses nothing, whoever wrote it."""
    return file.is_file() and not file.is_symlink() and filecmp.cmp(file, draft, shallow=False)


# What dpl wrote. Without the cache, outputs are still known by their content, but edits to them are not seen.


def _checksum(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _remember(target: Path, output: Output, checksums: dict[str, str]) -> None:
    with suppress(DplError):
        cache.write([(cache.digest("written", output.name, str(target)), json.dumps(checksums).encode())])


def _recall(target: Path, output: Output) -> dict[str, str]:
    with suppress(DplError):
        return dict(json.loads(cache.read(cache.digest("written", output.name, str(target))) or "{}"))
    return {}


# Moving things into place.


@contextmanager
def _staging(path: AnyPath, target: Path) -> Iterator[Path]:
    """A path with the target's name on the target's file system, so that moving it is atomic."""
    from filelock import FileLock

    with _explained(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        recover(target)
        staging = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=target.parent))
        try:
            with FileLock(staging / _LOCK):
                (staging / _NEW).mkdir()
                try:
                    yield staging / _NEW / target.name
                finally:
                    _settle(staging)
        finally:
            if not (staging / _NEW).exists():  # Or else it holds files that `recover` must still move.
                shutil.rmtree(staging, ignore_errors=True)


def _swap(path: AnyPath, draft: Path, target: Path, find_own: Callable[[], set[str]]) -> None:
    """Move the earlier files out. `_settle` then moves the new ones in, so the two are never mixed."""
    staging = draft.parents[1]
    (earlier := staging / _EARLIER / target.name).mkdir(parents=True)
    if any(_is_swapping(other, target) for other in target.parent.glob(f"{_PREFIX}*") if other != staging):
        raise DplError(f"another process is replacing {path} at this moment. Name another folder.")
    own = find_own()
    for name in _files(draft):
        if _is_copy(target / name, draft / name):
            own.add(name)
        if name in own:
            _copy_permissions(target / name, draft / name)
        elif blocker := _in_the_way(target, name):
            raise DplError(f"dpl did not write {blocker}, and will not replace it. Name another folder.")
    for name in sorted(own):
        _move(target / name, earlier / name)
    earlier.parent.rename(staging / _REPLACED)


def _in_the_way(folder: Path, name: str) -> Path | None:
    parents = (folder / parent for parent in Path(name).parents)
    blockers = (p for p in parents if p.is_symlink() or (p.exists() and not p.is_dir()))
    return folder / name if os.path.lexists(folder / name) else next(blockers, None)


def _is_swapping(staging: Path, target: Path) -> bool:
    return any(os.path.lexists(staging / stage / target.name) for stage in (_EARLIER, _REPLACED))


def _settle(staging: Path) -> None:
    """Undo a replacement that had only begun, or finish one that is past undoing. It can be repeated."""
    for earlier in list(staging.glob(f"{_EARLIER}/*")):
        if (staging / _NEW / earlier.name).exists():
            _move_all(earlier, staging.with_name(earlier.name))
    for replaced in list(staging.glob(f"{_REPLACED}/*")):
        _move_all(staging / _NEW / replaced.name, target := staging.with_name(replaced.name))
        for emptied in sorted(replaced.rglob("*/"), reverse=True):
            with suppress(OSError):
                (target / emptied.relative_to(replaced)).rmdir()
    # The drafts' folder goes last, as it is how a leftover is found.
    for stage in (_EARLIER, _REPLACED, _NEW):
        shutil.rmtree(staging / stage, ignore_errors=True)


def _move_all(source: Path, folder: Path) -> None:
    for name in _files(source):
        if not os.path.lexists(folder / name):
            _move(source / name, folder / name)


def _move(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    source.rename(destination)


def _files(folder: Path, pattern: str = "**/*") -> list[str]:
    return sorted(file.relative_to(folder).as_posix() for file in folder.glob(pattern) if file.is_file())


def _copy_permissions(earlier: Path, draft: Path) -> None:
    status = earlier.stat()
    for owner in (-1, status.st_uid):  # Anyone may keep a group of their own, and only root an owner.
        with suppress(OSError, AttributeError):
            os.chown(draft, owner, status.st_gid)
    shutil.copymode(earlier, draft)


@contextmanager
def _explained(path: AnyPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DplError(f"Cannot write {path}: {error.strerror or error}.") from error
    except Exception as error:
        # safetensors and tokenizers report a full disk in errors of their own, worded by Rust.
        if cause := re.search(r"(\w[^:]*) \(os error \d+\)$", str(error)):
            raise DplError(f"Cannot write {path}: {cause[1]}.") from error
        raise
