import pickle
from dataclasses import replace

import pytest

from dpl import DplError, load
from dpl.data.documents import Marked

ROW = {"sentences": ["It cracked.", "It rained.", "A crack showed."], "question": "Why?", "answer": "a crack"}


def gold(corpus):
    [evidence] = corpus.gold.values()
    return evidence


@pytest.mark.parametrize("given", [{}, {"evidence": [2, 0]}])
def test_alternatives_are_gold_and_reach_no_function(given, tmp_path):
    corpus = load([ROW | given | {"gold_alternatives": [[0], ["A crack showed."]]}])
    corpus.save(tmp_path / "saved.jsonl")
    for copy in (corpus, load(tmp_path / "saved.jsonl"), pickle.loads(pickle.dumps(corpus))):
        assert gold(copy) == (0, 2) and gold(copy).alternatives == ((0,), (2,))
        assert next(copy.questions())[1].meta == {}


def test_alternatives_in_a_csv_cell(write):
    table = 'question,answer,text,gold_alternatives\nWhy?,rain,It rained. Rain fell.,"[[0], [1]]"\n'
    assert gold(load(write(table))).alternatives == ((0,), (1,))


def test_evidence_that_was_edited_overrules_the_alternatives():
    evidence = gold(load([ROW | {"evidence": [1], "gold_alternatives": [[0], [2]]}]))
    assert evidence == (1,) and not getattr(evidence, "alternatives", ())


def test_an_empty_list_of_alternatives_labels_nothing():
    assert load([ROW | {"gold_alternatives": []}]).gold == {}


def test_alternatives_must_be_sets_of_sentences():
    with pytest.raises(DplError, match="`gold_alternatives` must be a list of lists"):
        load([ROW | {"gold_alternatives": [0, 2]}])


def test_unseen_sentences_stay_unknown_when_saved(tmp_path):
    corpus = load([ROW])
    replace(corpus, gold={corpus.order[0]: Marked([0], unseen=[2])}).save(tmp_path / "saved.jsonl")
    assert gold(load(tmp_path / "saved.jsonl")).unseen == {2}
