"""Find, in the input's metadata, the scores that a user computed elsewhere."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dpl.errors import DplError
from dpl.formats.fields import MISSING
from dpl.functions.instance import Instance, describe


def read_scores(instances: Sequence[Instance], field: str, optional: bool) -> list[float | None]:
    if not optional and not any(field in meta for x in instances for meta in _metadata(x)):
        known = ", ".join(sorted({str(key) for x in instances for meta in _metadata(x) for key in meta}))
        raise DplError(
            f"{describe(instances[0].question)} has no field {field!r} (found: {known or 'none'}). "
            "Check the name or, if only some documents have it, pass optional=True."
        )
    return [_number(x, field) for x in instances]


def _metadata(x: Instance) -> tuple[Mapping[str, Any], ...]:
    return x.sentence.meta, x.sentence.paragraph.meta, x.question.meta, x.document.meta


def _number(x: Instance, field: str) -> float | None:
    sentence, paragraph, document = x.sentence, x.sentence.paragraph, x.document
    own, of_paragraph, *shared = (meta.get(field) for meta in _metadata(x))
    value: Any = of_paragraph if own is None else own
    place = f"{describe(x.question)}: {field!r}"
    if value is None and (listed := next((v for v in shared if not _is_missing(v)), None)) is not None:
        indices = {len(document.paragraphs): paragraph.index}
        if not (_is_list(listed) and any(map(_is_list, listed))):
            indices[len(document.sentences)] = sentence.index
        if not _is_list(listed) or len(listed) not in indices:
            raise DplError(
                f"{place} must list a number for each of the {len(document.sentences)} sentences or of the "
                f"{len(document.paragraphs)} paragraphs, but it "
                + (f"has {len(listed)}." if _is_list(listed) else f"is {listed!r:.40}.")
            )
        value = listed[indices[len(listed)]]
    if _is_list(value):
        if len(value) != len(paragraph.sentences):
            raise DplError(
                f"{place} has {len(value)} numbers for the {len(paragraph.sentences)} sentences of "
                f"paragraph {paragraph.index}. Give one for each."
            )
        value = value[sentence.position]
    try:
        return (
            None
            if _is_missing(value)
            else float(value.replace("−", "-") if isinstance(value, str) else value)
        )
    except (TypeError, ValueError):
        raise DplError(f"{place} holds {value!r:.40}, which is not a number.") from None


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray)


def _is_missing(value: object) -> bool:
    if isinstance(value, float | np.floating):
        return math.isnan(value)
    return value is None or (isinstance(value, str) and value.strip().casefold() in MISSING)
