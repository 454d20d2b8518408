"""Read Label Studio's JSON and JSON-MIN exports of the tasks that dpl wrote."""

from typing import Any

from dpl.data.documents import Document
from dpl.formats.assembly import locate
from dpl.formats.fields import as_list, need


def matches(record: Any) -> bool:
    if not isinstance(record, dict):
        return False
    is_full = isinstance(record.get("data"), dict) and "question_id" in record["data"]
    return is_full or {"annotation_id", "annotator", "question_id"} <= record.keys()


def evidence(task: dict[str, Any], document: Document) -> list[int] | None:
    """The sentences marked in the task's latest annotation. Predictions and skipped tasks are not gold."""
    if "data" in task:
        annotations = as_list(task.get("annotations", []), "annotations")
        done = [a for a in annotations if isinstance(a, dict) and not a.get("was_cancelled")]
        if not done:
            return None
        latest = max(
            reversed(done), key=lambda a: (bool(a.get("ground_truth")), str(a.get("updated_at", "")))
        )
        results = as_list(need(latest, "result"), "result")
        regions = [need(result, "value") for result in results if need(result, "type") == "labels"]
    elif task["annotation_id"] in (None, ""):
        return None
    else:
        regions = as_list(task.get("evidence", []), "evidence")
    return [index for r in regions for index in _marked(need(r, "start"), need(r, "end"), document)]


def _marked(start: int, end: int, document: Document) -> list[int]:
    """A drag of the mouse often strays a few characters into the next sentence, which does not count."""
    touched = {index: document.sentences[index] for index in locate([[start, end]], document)}
    overlap = {index: min(s.end, end) - max(s.start, start) for index, s in touched.items()}
    most = max(overlap.values())
    return [index for index, size in overlap.items() if 2 * size >= min(len(touched[index].text), most)]
