import dpl

RECORD = {
    "source": "archive",
    "paragraphs": [
        {"title": "Mill", "id": "p1", "text": " It burned.\n\nNobody came.\n\n", "page": 4},
        {"sentences": []},
        {"sentences": [{"text": "Rye grows.", "line": 2}, "Oats too."]},
    ],
    "questions": [
        {"question": "What grows?", "answer": ["Rye", "Oats"], "aliases": ["grain"], "evidence": [2, 3]},
        {"question": "Who came?", "answer": "", "options": ["Ada", "Bo"], "level": 3, "evidence": []},
        {"question": "Why?"},
    ],
}


def test_a_saved_corpus_loads_as_it_was(tmp_path):
    for corpus in (dpl.sample(), dpl.load([RECORD])):
        corpus.save(tmp_path / "saved.jsonl")
        loaded = dpl.load(tmp_path / "saved.jsonl")
        assert (loaded.documents, loaded.gold) == (corpus.documents, corpus.gold)
