"""BEIR's folder: a corpus, queries, and judgements of which texts are relevant to which query."""

import csv
import logging
from collections import defaultdict
from itertools import groupby
from pathlib import Path

from dpl.errors import DplError
from dpl.export.selection import Selection, Unit
from dpl.export.text_files import write_jsonl
from dpl.text import words

_log = logging.getLogger(__name__)

# Relevance must be an integer, so a soft label is the probability in tenths.
_GRADES = 10
# BEIR counts any grade above 0 as relevant, so a text that is not evidence needs at least this probability.
_LIKELY = 0.5

_Indexed = tuple[dict[str, tuple[str, str]], dict[str, list[tuple[Unit, str]]]]


def write(selection: Selection, path: Path) -> int:
    entries, ids = _index_collection(selection) if selection.corpus.collection else _index(selection)
    query_ids = selection.query_ids()
    # BEIR's evaluator drops a hit that has the query's own id.
    while not entries.keys().isdisjoint(query_ids.values()):
        query_ids = {key: f"q-{id}" for key, id in query_ids.items()}
    queries, judgements = [], []
    for item in selection.items:
        grades: dict[str, int] = {}
        for unit, id in ids[item.document.id] if item.label.evidence else ():
            probability = item.probability(unit) if selection.soft else 0
            if item.is_evidence(unit) or probability >= _LIKELY:
                grades[id] = max(round(_GRADES * probability), 1, grades.get(id, 0))
        if grades:
            query_id, metadata = (
                query_ids[item.label.key],
                {"answer": item.answer, **item.label.key._asdict()},
            )
            queries.append({"_id": query_id, "text": item.query, "metadata": metadata})
            judgements += [(query_id, id, grade) for id, grade in grades.items()]
    if not queries:
        raise DplError("Nothing to write: no label has evidence.")
    if 2 * len({query["text"] for query in queries}) <= len(queries):
        _log.warning(
            "Most questions are asked of several documents, which BEIR pools, so no retriever can tell which "
            "is meant. The format `ranking` keeps each question with its own document."
        )
    corpus = ({"_id": id, "title": title, "text": text} for id, (title, text) in entries.items())
    write_jsonl(corpus, path / "corpus.jsonl")
    write_jsonl(queries, path / "queries.jsonl")
    (path / "qrels").mkdir()
    with (path / "qrels" / "test.tsv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerows([("query-id", "corpus-id", "score"), *judgements])
    return len(queries)


def _index_collection(selection: Selection) -> _Indexed:
    """Every text of the collection has an entry. Copies of the evidence are as relevant as it is."""
    entries: dict[str, tuple[str, str]] = {}
    by_wording: dict[int, list[str]] = defaultdict(list)
    for source, passages in groupby(selection.collection_passages(), lambda passage: passage.id):
        texts = [(p.paragraphs[0].title, unit.text) for p in passages for unit in selection.units(p)]
        for number, (title, text) in enumerate(texts):
            id = (
                source
                if selection.unit == "passage" and len(texts) == 1
                else f"{source}#{selection.unit[0]}{number}"
            )
            while id in entries:  # A record's id may itself hold a #.
                id += "#"
            entries[id] = title, text
            by_wording[_wording(text)].append(id)
    return entries, {
        document.id: [
            (unit, id) for unit in selection.units(document) for id in by_wording[_wording(unit.text)]
        ]
        for document in selection.corpus.documents
    }


def _wording(text: str) -> int:
    return hash(words.split(text))


def _index(selection: Selection) -> _Indexed:
    """Title and text by id, and each document's units with their ids.

    A text that comes again gets one entry, or its copies would count as wrong results.
    """
    entries: dict[str, tuple[str, str]] = {}
    known: dict[tuple[str | None, str, str], str] = {}
    ids: dict[str, list[tuple[Unit, str]]] = {}
    for document in selection.corpus.documents:
        ids[document.id] = []
        for unit in selection.units(document):
            paragraph = document.paragraphs[unit.paragraph]
            if (content := (paragraph.id, paragraph.title, unit.text)) not in known:
                own = document.id if len(document.paragraphs) == 1 else f"{document.id}#p{unit.paragraph}"
                suffix = f"#s{unit.sentences.start - paragraph.sentences.start}" * (
                    selection.unit == "sentence"
                )
                # The user's id may stand for another text in another document.
                names = (paragraph.id or own, own, f"{own}#{len(entries)}")
                known[content] = next(name + suffix for name in names if name + suffix not in entries)
                entries[known[content]] = paragraph.title, unit.text
            ids[document.id].append((unit, known[content]))
    return entries, ids
