"""Cached work, which holds only while the models that it may have used stay the same."""

import json
import zlib
from collections.abc import Iterable

from dpl.errors import DplError
from dpl.models import Models
from dpl.system import cache


def recall(key: str | None, models: Models) -> bytes | None:
    if key is None or (stored := cache.read(key)) is None:
        return None
    header, _, result = zlib.decompress(stored).partition(b"\n")
    used = json.loads(header)
    if not all(_is_current(models, name, revision) for name, revision in used.items()):
        return None
    models.revisions.update(used)
    return result


def keep_many(entries: Iterable[tuple[str, bytes]], models: Models) -> None:
    """An analysis that an earlier function asked for is shared, so any model so far may have counted."""
    header = json.dumps(models.revisions).encode() + b"\n"
    cache.write((key, zlib.compress(header + result, 1)) for key, result in entries)


def _is_current(models: Models, name: str, revision: str) -> bool:
    try:
        return revision == (models.revisions.get(name) or models.revision(name))
    except DplError:  # The model is gone. If the work needs it, running it will say so.
        return False
