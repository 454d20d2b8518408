"""Read Label Studio's JSON and JSON-MIN exports of the tasks that dpl wrote."""

import re
from typing import Any, NamedTuple

from dpl.data.documents import Document
from dpl.errors import DplError
from dpl.formats.assembly import locate
from dpl.formats.fields import as_list, list_cell, need, show


class Annotation(NamedTuple):
    precedence: tuple[bool, str]  # The ground truth counts, or else the latest.
    regions: list[Any]


def matches(record: Any) -> bool:
    if not isinstance(record, dict):
        return False
    is_full = isinstance(record.get("data"), dict) and "question_id" in record["data"]
    return is_full or {"annotation_id", "annotator", "question_id"} <= record.keys()


def annotations(task: dict[str, Any]) -> list[Annotation]:
    """Those that were submitted. JSON-MIN has a record for each, where JSON has one for the task."""
    if "data" in task:
        given = [a for a in as_list(task.get("annotations", []), "annotations") if isinstance(a, dict)]
    else:
        given = [task] if task["annotation_id"] not in (None, "") else []
    return [
        Annotation((bool(a.get("ground_truth")), str(a.get("updated_at") or "")), _regions(a, "data" in task))
        for a in given
        if not a.get("was_cancelled")
    ]


def _regions(annotation: dict[str, Any], is_full: bool) -> list[Any]:
    if not is_full:
        return as_list(list_cell(annotation.get("evidence")) or [], "evidence")
    results = as_list(need(annotation, "result"), "result")
    return [need(result, "value") for result in results if need(result, "type") == "labels"]


def evidence(annotation: Annotation, document: Document) -> list[int]:
    return [index for region in annotation.regions for index in _marked(region, document)]


def _marked(region: Any, document: Document) -> list[int]:
    start, end, text = need(region, "start"), need(region, "end"), document.text
    if not isinstance(start, int) or not isinstance(end, int):
        raise DplError(f"a region's `start` and `end` must be whole numbers, not {show([start, end])}.")
    # A browser counts an emoji as two characters.
    units = text.encode("utf-16-le")
    in_browser = [len(units[: 2 * offset].decode("utf-16-le", "ignore")) for offset in (start, end)]
    if quote := str(region.get("text") or "").strip():
        return _covered(*_find(quote, text, ([start, end], in_browser)), document)
    found = _covered(start, end, document)
    if in_browser != [start, end] and found != _covered(in_browser[0], in_browser[1], document):
        raise DplError(
            f"the region from {start} to {end} quotes no text, and depends on whether an emoji counts as one "
            'character or two. Set saveTextResult="yes" on the Text tag, and submit the task again.'
        )
    return found


def _find(quote: str, text: str, readings: tuple[list[int], ...]) -> tuple[int, int]:
    """The place of the quote that is nearest to its offsets. Label Studio writes a line end in it as \\n."""
    pattern = r"(?:\s|\\[nr])+".join(map(re.escape, re.sub(r"\\[nr]", " ", quote).split()))
    if not pattern or not (places := [match.span() for match in re.finditer(pattern, text)]):
        raise DplError(f"the marked text {show(quote)} is not in the document.")
    return min(places, key=lambda place: min(abs(place[0] - start) for start, _ in readings))


def _covered(start: int, end: int, document: Document) -> list[int]:
    """A drag of the mouse often strays a few characters into the next sentence, which does not count."""
    touched = {index: document.sentences[index] for index in locate([[start, end]], document)}
    overlap = {index: min(s.end, end) - max(s.start, start) for index, s in touched.items()}
    most = max(overlap.values())
    return [index for index, size in overlap.items() if 2 * size >= min(len(touched[index].text), most)]
