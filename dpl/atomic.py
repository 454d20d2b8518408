"""Write a file or a folder whole, or not at all."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from dpl.errors import DplError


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
        earlier = draft.with_name(f"{draft.name}.earlier")
        try:
            if target.exists():
                target.rename(earlier)
            draft.rename(target)
        except BaseException:
            if earlier.exists():
                earlier.rename(target)
            raise


@contextmanager
def _staging(path: str | PathLike[str]) -> Iterator[tuple[Path, Path]]:
    """The target, and a path of the same name on the same file system, so that moving it is atomic."""
    try:
        target = Path(path).expanduser().resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(prefix=".dpl-", dir=target.parent))
        try:
            yield target, staging / target.name
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    except OSError as error:
        raise DplError(f"Cannot write {path}: {error.strerror or error}.") from error
