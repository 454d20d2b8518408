"""The disk cache of votes and model outputs, keyed by content. It holds bytes, and runs may share it."""

import hashlib
import logging
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import platformdirs

from dpl.errors import DplError

T = TypeVar("T")

SIZE_LIMIT = 8 * 2**30
_PATIENCE = 120  # Seconds to wait for another run's write.
# The name carries the format's version. SQLite keeps the other files beside a database in use.
_FILES = ("results-1.db", "results-1.db-journal", "results-1.db-wal", "results-1.db-shm")
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_NO_SPACE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)
_PROTECTED = "create table if not exists protected (key text primary key)"
_of_thread = threading.local()
_failing: set[Path] = set()


def folder() -> Path:
    return Path(os.environ.get("DPL_CACHE") or platformdirs.user_cache_dir("dpl")).expanduser()


def is_own(file_name: str) -> bool:
    """Whether a file is a cache's, be it this one or another."""
    return file_name in _FILES or file_name.startswith("conceptnet.db")


def digest(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).hexdigest()


def read(key: str) -> bytes | None:
    """None if the entry is absent or damaged."""
    query = "select cast(value as blob), cast(checksum as integer) from entries where key = ?"
    value, checksum = _use(lambda database: database.execute(query, [key]).fetchone()) or (None, None)
    return value if value is not None and checksum == _checksum(key, value) else None


def write(entries: Iterable[tuple[str, bytes]]) -> None:
    rows = [(key, value, _checksum(key, value)) for key, value in entries]

    def insert(database: sqlite3.Connection) -> None:
        with database:
            database.execute("begin immediate")
            _make_room(database)
            database.executemany("replace into entries values (?, ?, ?)", rows)

    _use(insert)


def protect(keys: Iterable[str]) -> None:
    """These entries were paid for, so they never go to make room."""
    rows = [(key,) for key in keys]

    def insert(database: sqlite3.Connection) -> None:
        database.execute(_PROTECTED)
        database.executemany("insert or ignore into protected values (?)", rows)

    _use(insert)


def is_usable() -> bool:
    """Whether all that was written so far is kept."""
    return folder() not in _failing


def size() -> int:
    """Bytes on disk."""
    return sum(file.stat().st_size for name in _FILES if (file := folder() / name).exists())


def clear() -> None:
    """Delete every entry, and nothing else in the folder. This needs no free space."""
    _disconnect()
    for name in _FILES:
        (folder() / name).unlink(missing_ok=True)


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))


def _make_room(database: sqlite3.Connection) -> None:
    """Past the limit, the oldest tenth of the entries goes."""
    pages, free, page_size = (
        database.execute(f"pragma {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    if (pages - free) * page_size > SIZE_LIMIT:
        database.execute(_PROTECTED)
        spare = "from entries where key not in (select key from protected)"
        database.execute(f"delete {spare} and rowid <= (select (9 * min(rowid) + max(rowid)) / 10 {spare})")


def _use(action: Callable[[sqlite3.Connection], T]) -> T | None:
    """None, after one warning, if the cache cannot be used: it only saves time.

    A full disk is an error, since the results would be lost as well, and later.
    """
    deadline, is_new = time.monotonic() + (0 if _failing and folder() in _failing else _PATIENCE), False
    while True:
        try:
            try:
                return action(_connection())
            except sqlite3.Error as error:
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                if code in _DAMAGE and not is_new:
                    clear()
                    is_new = True
                elif code == sqlite3.SQLITE_BUSY and time.monotonic() < deadline:
                    time.sleep(0.02)
                else:
                    raise
        except (sqlite3.Error, OSError) as error:
            problem = f"cannot use the cache in {folder()}: {getattr(error, 'strerror', None) or error}."
            if getattr(error, "sqlite_errorcode", 0) in _NO_SPACE:
                raise DplError(
                    f"{problem} If the disk is full, free some space (`dpl cache --clear` empties the "
                    "cache); or set DPL_CACHE to another folder."
                ) from None
            if folder() not in _failing:
                _failing.add(folder())
                logging.getLogger(__name__).warning(
                    f"{problem} The work goes on, but is not kept for another run. Set DPL_CACHE to keep it."
                )
            return None


def _connection() -> sqlite3.Connection:
    # A connection must cross neither threads nor a fork.
    owner = os.getpid(), os.environ.get("DPL_CACHE")
    if getattr(_of_thread, "owner", None) != owner:
        folder().mkdir(parents=True, exist_ok=True)
        _of_thread.owner = None
        database = _of_thread.database = sqlite3.connect(folder() / _FILES[0], isolation_level=None)
        # A write-ahead log needs shared memory, which network file systems lack.
        database.execute("pragma journal_mode = delete")
        database.execute("pragma synchronous = off")  # Checksums find whatever a power cut damages.
        database.execute(
            "create table if not exists entries (key text primary key, value blob, checksum integer)"
        )
        _of_thread.owner = owner
    return _of_thread.database


def _disconnect() -> None:
    if database := vars(_of_thread).pop("database", None):
        database.close()
    _of_thread.owner = None
