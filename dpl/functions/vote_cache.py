"""What a function has said about one question, kept under a key of everything that it could have read."""

import json
import pickle
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from dpl.functions.decorators import LabelingFunction, Verifier
from dpl.functions.document_view import DocumentView
from dpl.functions.fingerprint import fingerprint
from dpl.functions.instance import QuestionView
from dpl.models import cached_work
from dpl.system import cache


def identity(signal: LabelingFunction | Verifier) -> str | None:
    """None if its answers may not be cached."""
    form = (signal.kind, signal.batch) if isinstance(signal, LabelingFunction) else ()
    return fingerprint((signal.function, form, signal.version)) if signal.cache else None


class Kept:
    def __init__(self, function: str | None, question: QuestionView) -> None:
        context = question._context
        self.models, self._settings = context.models, cache.digest(context.settings)
        content = function and question.document.once(_document_digest)
        asked = content and content_digest(question.source)
        language = context.settings.language, context.settings.spacy_model
        self.key = asked and cache.digest("votes", function, content, asked, language)
        stored = json.loads(cached_work.recall(self.key, self.models) or "{}")
        # The other settings, such as the seed, count only for a function that looked at them.
        is_current = stored.get("settings") in (None, self._settings)
        self.answers: dict[str, Any] = stored.get("answers", {}) if is_current else {}
        self._read_settings, self.is_changed = is_current and bool(stored.get("settings")), False

    def add(self, name: str, answer: Any, read: set[str]) -> None:
        self.answers[name], self.is_changed = answer, True
        self._read_settings |= "settings" in read

    def encoded(self) -> bytes:
        return json.dumps(
            {"answers": self.answers, "settings": self._settings if self._read_settings else None}
        ).encode()


def keep_all(entries: Iterable[Kept]) -> None:
    if changed := [entry for entry in entries if entry.is_changed and entry.key]:
        cached_work.keep_many([(str(entry.key), entry.encoded()) for entry in changed], changed[0].models)
    for entry in changed:
        entry.is_changed = False


def content_digest(value: object) -> str | None:
    """All that a function can read from a document or a question. None if some of it cannot be read."""
    # Metadata may hold arrays, whose repr leaves values out; their bytes do not.
    try:
        return cache.digest(json.dumps(value, default=_plain))
    except (TypeError, ValueError, AttributeError, pickle.PicklingError):
        return None


def _document_digest(document: DocumentView) -> str | None:
    return content_digest(replace(document.source, questions=()))


def _plain(value: Any) -> object:
    if hasattr(value, "__dataclass_fields__"):
        return [getattr(value, name) for name in value.__dataclass_fields__]
    return [value.start, value.stop] if isinstance(value, range) else pickle.dumps(value).hex()
