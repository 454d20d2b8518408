"""What a function has said about one question, kept under a key of everything that it could have read."""

import json
import logging
import pickle
from collections.abc import Iterable
from dataclasses import fields, replace
from functools import cached_property
from typing import Any

from dpl.data.settings import Settings
from dpl.functions.decorators import LabelingFunction, Verifier
from dpl.functions.document_view import DocumentView, ParagraphView, SentenceView
from dpl.functions.fingerprint import engine_digest, read_code
from dpl.functions.instance import Instance, Query, QuestionView
from dpl.models import Models, cached_work
from dpl.system import cache

_VIEWS = (Instance, Query, QuestionView, DocumentView, ParagraphView, SentenceView)
_AS_GIVEN = {"sentence", "question", "document", "answer", "statement", "query", "settings", "instances"}
# What dpl works out for a function, and another version may work out differently.
_ANALYSES = {name for view in _VIEWS for name in dir(view) if not name.startswith("_")} - _AS_GIVEN
_ANALYSES |= {"__contains__", "stated", "subject", "queries", "statements", "earlier"}
_warned: set[str] = set()


def identity(signal: LabelingFunction | Verifier) -> str | None:
    """None if its answers may not be cached."""
    return VoteCache(signal).identity


class VoteCache:
    """One function's part of the cache."""

    def __init__(self, signal: LabelingFunction | Verifier) -> None:
        self.identity: str | None = None
        self._signal, self._names = signal, None
        form = (signal.kind, signal.batch, signal.per_query) if isinstance(signal, LabelingFunction) else ()
        if signal.cache and (code := read_code((signal.function, form, signal.version))):
            self.identity, self._names = code
        elif signal.cache and signal.is_bought and signal.name not in _warned:
            _warned.add(signal.name)
            logging.getLogger(__name__).warning(
                f"{signal.name} uses something whose state cannot be read, such as an open file or a "
                "connection, so its answers are not kept. To keep them, open that inside the function, or "
                "in a helper with @functools.cache."
            )

    @cached_property
    def reads_analyses(self) -> bool:
        return self._names is None or not self._names.isdisjoint(_ANALYSES)

    @cached_property
    def is_paid(self) -> bool:
        """Whether its answers are worth more than a change in how dpl splits or stems words."""
        is_ours = str(getattr(self._signal.function, "__module__", "")).startswith(("dpl.", "dpl_labeling"))
        return not is_ours and (self._signal.is_bought or getattr(self._signal, "is_costly", False))

    def settings_digest(self, settings: Settings) -> str:
        """Of those that it names. If it names none, it may read them all."""
        named = [getattr(settings, f.name) for f in fields(settings) if f.name in (self._names or ())]
        return cache.digest(named or settings)

    def keep(self, entries: Iterable["Kept"]) -> None:
        if changed := [entry for entry in entries if entry.is_changed and entry.key]:
            encoded = [(str(entry.key), entry.encoded()) for entry in changed]
            # A function that reads no analysis used none of the run's models.
            models = changed[0].models if self.reads_analyses else Models(Settings())
            cached_work.keep_many(encoded, models)
            if self._signal.is_bought:
                cache.protect(key for key, _ in encoded)
        for entry in changed:
            entry.is_changed = False


class Kept:
    def __init__(self, function: VoteCache, question: QuestionView) -> None:
        context, settings = question._context, question._context.settings
        self.models, self._settings = context.models, function.settings_digest(settings)
        content = function.identity and question.document.once(_document_digest)
        asked = content and content_digest(question.source)
        language = function.reads_analyses and (settings.language, settings.spacy_model)
        self.key = asked and cache.digest("votes", function.identity, content, asked, language)
        self._engine = engine_digest() if function.reads_analyses else None
        stored = json.loads(cached_work.recall(self.key, self.models) or "{}")
        # The other settings, such as the seed, count only for a function that looked at them.
        is_current = stored.get("settings") in (None, self._settings)
        is_current &= function.is_paid or stored.get("engine") == self._engine
        self.answers: dict[str, Any] = stored.get("answers", {}) if is_current else {}
        self._read_settings, self.is_changed = is_current and bool(stored.get("settings")), False

    def add(self, name: str, answer: Any, read: set[str]) -> None:
        self.answers[name], self.is_changed = answer, True
        self._read_settings |= "settings" in read

    def encoded(self) -> bytes:
        settings = self._settings if self._read_settings else None
        return json.dumps({"answers": self.answers, "settings": settings, "engine": self._engine}).encode()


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
