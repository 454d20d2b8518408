"""The fields of a record that reach the user's functions. Gold never does."""

import math
import re
from collections.abc import Collection, Mapping
from typing import Any

from dpl.formats.fields import normal

# Fields that give away where the evidence is. A name such as `evidence_score` is the user's own signal.
_REVEALS_GOLD = re.compile(
    r"""(?x) (is_|has_)? gold(en)? (_.*)?
    | (is_|has_|num?_)? (evidences?|support(s|ing)?|rationales?|positive|relevant)
      (_(facts?|sent(ence)?s?|ids?|idxs?|index|indices|spans?|texts?|quotes?|labels?|mask|titles?|count
        |paragraphs?|passages?|contexts?|ctxs|doc(ument)?s?|probabilities|confidence|start|end))+
    | (is_|has_)? (evidences?|supporting|supports|rationales?) | is_(relevant|selected|support|positive)
    | (answer|span)_(starts?|ends?|spans?|offsets?|sentences?|sentence_(id|idx|index))
    | (start|end)_positions? | reference_context(s|_ids) | .*_relevant_sentence_keys
    | sentences_used | multisent | has_?answer | detected_answers | question_decomposition
    | paragraph_support_idx | sp"""
)


def meta(record: Mapping[str, Any], known: Collection[str | None]) -> dict[str, Any]:
    """The fields that dpl does not read, less any that reveal gold, at any depth."""
    return {
        name: _without_gold(value)
        for name, value in record.items()
        if name not in known and not _REVEALS_GOLD.fullmatch(normal(name))
    }


def _without_gold(value: Any) -> Any:
    if isinstance(value, dict):
        return meta(value, ())
    if isinstance(value, list):
        return [_without_gold(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
