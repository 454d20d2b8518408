"""Which questions the user's own functions speak on, and groups of questions."""

import numpy as np
import pandas as pd

from dpl.data.documents import Key
from dpl.errors import DplError
from dpl.inspection import signals
from dpl.inspection.wording import answer_of
from dpl.runs.data import RunData


def groups(run: RunData, by: str) -> dict[Key, str]:
    """Each question's text, or its value of a field of its own metadata, or else of its document's."""
    if by == "question":
        return {key: question.text for key, (_, question) in run.asked.items()}
    fields = {
        key: {"document_id": document.id, **document.meta, **question.meta}
        for key, (document, question) in run.asked.items()
    }
    if not any(by in own for own in fields.values()):
        known = ", ".join(sorted({"question", *(str(name) for own in fields.values() for name in own)}))
        raise DplError(f"no question or document has a field {by!r}. Group by one of: {known}.")
    return {key: str(own.get(by, "")) for key, own in fields.items()}


def unreached(run: RunData, by: str | None) -> pd.DataFrame:
    is_own = np.array([name not in run.summary.built_in for name in run.weight_records])
    functions, scored = len(run.function_kinds), signals.score_columns(run)

    def is_reached(key: Key) -> bool:
        by_function = (signals.fires(run.raw_votes[key], scored) & is_own[:functions]).any()
        return bool(by_function or run.reasons[key][:, functions:][:, is_own[functions:]].any())

    rows = [
        (*key, run.asked[key][1].text, answer_of(run.asked[key][1]), run[key].confidence)
        for key in run.raw_votes
        if not is_reached(key)
    ]
    table = pd.DataFrame(rows, columns=[*Key._fields, "question", "answer", "confidence"])
    if by is None:
        return table.sort_values("confidence", kind="stable", ignore_index=True)
    group = groups(run, by)
    keys = pd.Index([group[Key(*row[:2])] for row in rows], name=by)
    counts = table.groupby(keys).agg(unreached=("confidence", "size"), confidence=("confidence", "mean"))
    counts.insert(1, "questions", pd.Series(list(group.values())).value_counts())
    return counts.sort_values("unreached", ascending=False, kind="stable")
