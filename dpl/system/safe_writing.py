"""Write a file or a folder whole, or not at all."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path

from dpl.errors import DplError

_PREFIX = ".dpl-"
# What a staging folder holds: the writer's lock, what is being written, and what that replaces.
_LOCK, _NEW, _EARLIER = "lock", "new", "earlier"


@contextmanager
def new_file(path: str | PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path, whose file replaces `path` if the block succeeds."""
    with _staging(path) as (target, draft):
        if target.is_dir():
            raise DplError(f"{path} is a folder. Name a file to write.")
        if target.exists() and not target.is_file():
            raise DplError(f"{path} is not a regular file. Name a file to write.")
        yield draft
        draft.replace(target)


@contextmanager
def new_folder(path: str | PathLike[str], overwrite: bool = False) -> Iterator[Path]:
    """Yield an empty temporary folder, which becomes `path` if the block succeeds."""

    def check(target: Path) -> None:
        if target.exists() and not target.is_dir():
            raise DplError(f"{path} is a file. Name a folder to write.")
        if Path.cwd().is_relative_to(target):
            raise DplError(f"{path} holds the working directory. Name a new folder to write.")
        if not overwrite and target.exists() and any(target.iterdir()):
            raise DplError(f"{path} already exists. Name another folder, or ask to overwrite this one.")

    with _staging(path) as (target, draft):
        check(target)
        draft.mkdir()
        yield draft
        check(target)  # The block may have run for hours.
        earlier = draft.parents[1] / _EARLIER / target.name
        if target.exists():
            earlier.parent.mkdir()
            target.rename(earlier)
        draft.rename(target)


def recover(path: Path) -> None:
    """Clear up beside `path` after writers that were killed, and put back what one was about to replace."""
    from filelock import FileLock

    # A draft's folder is made under the lock, so a writer that is only starting is left alone.
    for drafts in list(path.expanduser().resolve().parent.glob(f"{_PREFIX}*/{_NEW}")):
        with suppress(OSError):  # Its writer still holds the lock, or it is not ours to clear.
            FileLock(drafts.with_name(_LOCK), timeout=0).acquire().lock.release()
            _clear(drafts.parent)


@contextmanager
def _staging(path: str | PathLike[str]) -> Iterator[tuple[Path, Path]]:
    """The target, and a path of the same name on the same file system, so that moving it is atomic."""
    from filelock import FileLock

    try:
        target = Path(path).expanduser().resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        recover(target)
        staging = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=target.parent))
        try:
            with FileLock(staging / _LOCK):
                (staging / _NEW).mkdir()
                yield target, staging / _NEW / target.name
        finally:
            _clear(staging)
    except OSError as error:
        raise DplError(f"Cannot write {path}: {error.strerror or error}.") from error
    except Exception as error:
        # safetensors and tokenizers report a full disk in errors of their own, worded by Rust.
        if cause := re.search(r"(\w[^:]*) \(os error \d+\)$", str(error)):
            raise DplError(f"Cannot write {path}: {cause[1]}.") from error
        raise


def _clear(staging: Path) -> None:
    for earlier in staging.glob(f"{_EARLIER}/*"):
        # While its draft is still here, the second of the two renames has not happened.
        if (staging / _NEW / earlier.name).exists():
            earlier.rename(staging.with_name(earlier.name))
    # The drafts' folder goes last, as it is how a leftover is found.
    shutil.rmtree(staging / _EARLIER, ignore_errors=True)
    shutil.rmtree(staging, ignore_errors=True)
