"""Set up conceptnet-lite's database, and find it again. Nothing is downloaded unless `setup` is asked to."""

import csv
import io
import os
import shutil
import sqlite3
import zipfile
import zlib
from contextlib import closing, redirect_stdout
from pathlib import Path
from typing import Any

from dpl.errors import DplError
from dpl.models import triples
from dpl.system import cache, safe_writing

_REMEDY = "Run `dpl conceptnet --download` (several gigabytes) or `dpl conceptnet --from FILE`."
# conceptnet-lite indexes concepts in LMDB, whose keys hold 511 bytes.
_LONGEST_CONCEPT = 500


def path() -> Path:
    """Where the database is, or will be."""
    chosen = Path(os.environ.get("DPL_CONCEPTNET") or cache.folder() / "conceptnet.db").expanduser()
    return chosen / "conceptnet.db" if chosen.is_dir() else chosen


def require() -> Path:
    """The database's path, or an error that says how to get one."""
    database = path()
    if not database.exists():
        raise DplError(f"ConceptNet is not set up: there is no {database}. {_REMEDY}")
    if not _is_database(database):
        raise DplError(f"{database} is not a ConceptNet database. Move it away. {_REMEDY}")
    return database


def revision() -> str:
    """Changes whenever the database does."""
    if not path().is_file():
        return "missing"
    status = path().stat()
    return cache.digest(status.st_ino, status.st_size, status.st_mtime_ns)


def setup(source: str | os.PathLike[str] | None = None, *, url: str | None = None) -> Path:
    """Download the database or, given a file, make it from that. Returns its path.

    Args:
        source: ConceptNet's dump or a table of triples, gzipped or not, of which the English edges are kept;
            or conceptnet-lite's database, zipped or not. The file is left as it is.
        url: A mirror of conceptnet-lite's zipped database.
    """
    target = path()
    output = safe_writing.Output("a ConceptNet database", _is_database)
    safe_writing.check_file(target, output, overwrite=True)
    if source is not None and not Path(source).expanduser().is_file():
        raise DplError(f"{source}: no such file.")
    with safe_writing.new_file(target, output, overwrite=True, inputs=[source]) as draft:
        if source is None:
            from conceptnet_lite import CONCEPTNET_DB_URL

            origin, file = url or CONCEPTNET_DB_URL, draft.with_name(f"{draft.name}.zip")
            _download(origin, file)
        else:
            origin, file = str(source), Path(source).expanduser()
        if source is None or zipfile.is_zipfile(file):
            _unzip(file, draft, origin)
        elif _is_database(file):
            shutil.copyfile(file, draft)
        else:
            _build(file, draft)
        if not _is_database(draft):
            raise DplError(f"{origin} holds no ConceptNet database. If it is a zipped dump, unzip it first.")
    return target


def _download(url: str, file: Path) -> None:
    from http.client import HTTPException
    from urllib.request import urlopen

    from tqdm import tqdm

    try:
        with urlopen(url, timeout=60) as response, file.open("wb") as out:
            size = int(response.headers.get("Content-Length", 0)) or None
            with tqdm.wrapattr(response, "read", total=size, desc="ConceptNet", delay=1) as counted:
                shutil.copyfileobj(counted, out)
    except (OSError, HTTPException, ValueError) as error:
        raise DplError(
            f"cannot download {url} ({error}). Check the network, or use `dpl conceptnet --from FILE`."
        ) from None


def _unzip(file: Path, draft: Path, origin: str) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            if largest := max(archive.infolist(), key=lambda member: member.file_size, default=None):
                with archive.open(largest) as packed, draft.open("wb") as out:
                    shutil.copyfileobj(packed, out)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise DplError(f"{origin} is not a whole zip archive ({error}). Download it again.") from None


def _build(file: Path, draft: Path) -> None:
    from conceptnet_lite.db import db, load_dump_to_db

    # conceptnet-lite writes beside its input, deletes it, and reads it in the locale's encoding: use a copy.
    dump, count = draft.with_name(f"{draft.name}.csv"), 0
    with dump.open("w", encoding="locale", errors="replace", newline="") as out:
        writer = csv.writer(out, delimiter="\t")
        for triple in triples.read(file):
            if max(len(part.encode()) for part in triple[:3]) <= _LONGEST_CONCEPT:
                writer.writerow(["", *triple])
                count += 1
    if not count:
        raise DplError(f"{file}: holds no triple between English concepts.")
    try:
        with redirect_stdout(io.StringIO()):
            load_dump_to_db(dump, draft, edge_count=count)
    finally:
        if db.obj is not None:
            db.close()


def relations() -> list[str]:
    return [name for (name,) in _query(require(), "select name from relation")]


def _is_database(file: Path) -> bool:
    try:
        return bool(_query(file, "select 1 from edge, concept, label, language limit 1"))
    except sqlite3.Error:
        return False


def _query(file: Path, statement: str) -> list[Any]:
    with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        return connection.execute(statement).fetchall()
