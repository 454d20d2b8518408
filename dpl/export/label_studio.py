"""Label Studio tasks, with the evidence as predictions to correct. docs/exporting.md has their config."""

from pathlib import Path
from typing import Any

from dpl.export.selection import Item, Selection
from dpl.export.text_files import write_json


def write(selection: Selection, path: Path) -> int:
    write_json([_task(item) for item in selection.items], path)
    return len(selection.items)


def _task(item: Item) -> dict[str, Any]:
    document, question, label, _ = item
    regions = [
        {
            "id": f"s{index}",
            "from_name": "evidence",
            "to_name": "text",
            "type": "labels",
            "score": label.probabilities[index],
            "value": {"start": s.start, "end": s.end, "text": s.text, "labels": ["Evidence"]},
        }
        for index in label.evidence
        if (s := document.sentences[index]).text
    ]
    return {
        "data": {
            **label.key._asdict(),
            "question": question.text,
            "answer": item.answer,
            "text": document.text,
        },
        "predictions": [{"model_version": "dpl", "score": label.confidence, "result": regions}],
    }
