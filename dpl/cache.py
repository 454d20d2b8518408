"""The disk cache of votes and model outputs, keyed by content."""

import functools
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

import diskcache
import platformdirs

SIZE_LIMIT = 8 * 2**30


def folder() -> Path:
    return Path(os.environ.get("DPL_CACHE") or platformdirs.user_cache_dir("dpl"))


def digest(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).hexdigest()


def read(key: str) -> bytes | None:
    return _store(folder()).get(key)


def write(entries: Iterable[tuple[str, bytes]]) -> None:
    store = _store(folder())
    with store.transact(retry=True):
        for key, value in entries:
            store.set(key, value)


@functools.cache
def _store(path: Path) -> diskcache.Cache:
    return diskcache.Cache(str(path / "results"), size_limit=SIZE_LIMIT)
