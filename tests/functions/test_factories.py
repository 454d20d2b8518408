import re

import numpy as np
import pytest
import spacy

import dpl
from dpl.data.settings import Settings
from dpl.functions.batches import Batch
from dpl.functions.fingerprint import fingerprint
from dpl.functions.votes import call
from dpl.models import Models

SENTENCES = ["Cats purr, Because of joy.", "Mara built the bridge in 1990.", "The cause is unknown."]
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
INFERENCE = "cross-encoder/nli-MiniLM2-L6-H768"


def values(function, document=(), question=(), first=(), **settings):
    paragraphs = [
        {"title": "A", "sentences": SENTENCES[:2], **dict(first)},
        {"title": "B", "sentences": SENTENCES[2:]},
    ]
    asked = {"question": "Who built the bridge?", "answer": "Mara", **dict(question)}
    corpus = dpl.load([{"paragraphs": paragraphs, "questions": [asked], **dict(document)}])
    batch = Batch(corpus.documents, Settings(**settings), Models(Settings(**settings)))
    return call(function, batch.questions[0].instances).tolist()


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (dpl.keywords("cause"), [0, 0, 1]),
        (dpl.keywords(["because of", "1990"], vote=dpl.NOT_EVIDENCE), [-1, -1, 0]),
        (dpl.regex(r"\d{4}"), [0, 1, 0]),
        (dpl.regex("because", flags=re.IGNORECASE), [1, 0, 0]),
        (dpl.matcher([{"LOWER": "in"}, {"LIKE_NUM": True}]), [0, 1, 0]),
        (
            dpl.matcher([[{"lower": "cats"}], [{"TEXT": {"IN": ["cause"]}}]], vote=dpl.NOT_EVIDENCE),
            [-1, 0, -1],
        ),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_votes(function, expected):
    assert values(function) == expected


def test_a_pattern_that_needs_a_trained_pipeline(tmp_path):
    for pattern in ({"POS": "VERB"}, {"lemma": "build"}, {"ENT_TYPE": "PERSON"}):
        with pytest.raises(dpl.DplError, match="Set spacy_model"):
            values(dpl.matcher([pattern]))
    nlp = spacy.blank("en")
    nlp.add_pipe("attribute_ruler").add([[{"LOWER": "built"}]], {"POS": "VERB"})
    nlp.to_disk(tmp_path)
    assert values(dpl.matcher([{"POS": "VERB"}]), spacy_model=str(tmp_path)) == [0, 1, 0]


@pytest.mark.parametrize(
    "function",
    [dpl.similarity(ENCODER), dpl.cross_encoder(RERANKER), dpl.cross_encoder(INFERENCE, "Entailment")],
)
def test_models_prefer_the_supporting_sentence(function):
    assert np.argmax(values(function)) == 1


@pytest.mark.parametrize("label", [None, "yes"])
def test_a_cross_encoder_with_several_labels_lists_them(label):
    with pytest.raises(dpl.DplError, match="contradiction, entailment, neutral"):
        values(dpl.cross_encoder(INFERENCE, label))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"question": {"bm25": [1, None, 3]}}, [1, np.nan, 3]),
        ({"question": {"bm25": np.array([1, 2])}}, [1, 1, 2]),
        ({"question": {"bm25": [[1, 2], [3]]}}, [1, 2, 3]),
        ({"document": {"bm25": [0, float("nan"), 2]}}, [0, np.nan, 2]),
        ({"question": {"bm25": ["1.5", "n/a", "−3"]}}, [1.5, np.nan, -3]),
        ({"first": {"bm25": 4}}, [4, 4, np.nan]),
        ({"first": {"bm25": [4, 5]}}, [4, 5, np.nan]),
        ({"first": {"sentences": [{"text": "One.", "bm25": 0}, {"text": "Two."}]}}, [0, np.nan, np.nan]),
    ],
)
def test_column(given, expected):
    np.testing.assert_array_equal(values(dpl.column("bm25"), **given), expected)


@pytest.mark.parametrize(
    ("meta", "message"),
    [
        ({"bm25": [1, 2, 3, 4]}, "3 sentences or of the 2 paragraphs, but it has 4"),
        ({"bm25": 0.5}, "but it is 0.5"),
        ({"bm25": [[1], [2]]}, "1 numbers for the 2 sentences of paragraph 0"),
        ({"bm25": [[1, 2], [3], [4]]}, "paragraphs, but it has 3"),
        ({"bm25": [1, "high", 3]}, "'high', which is not a number"),
        ({"BM25": [1, 2, 3]}, r"no field 'bm25' \(found: BM25\)"),
    ],
)
def test_a_bad_column(meta, message):
    with pytest.raises(dpl.DplError, match=message):
        values(dpl.column("bm25"), question=meta)


def test_an_optional_column_may_be_absent():
    assert np.isnan(values(dpl.column("bm25", optional=True))).all()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: dpl.keywords(), "words or phrases"),
        (lambda: dpl.keywords("%"), "use dpl.regex"),
        (lambda: dpl.keywords("a", vote=1), "vote must be"),
        (lambda: dpl.regex("("), "not a regular expression"),
        (lambda: dpl.matcher({"LOWER": "a"}), "lists its tokens"),
        (lambda: dpl.matcher([{"LOWR": "a"}]), "not a spaCy pattern"),
    ],
)
def test_bad_arguments_fail_at_once(make, message):
    with pytest.raises(dpl.DplError, match=message):
        make()


def test_names_and_fingerprints_tell_functions_apart():
    def make():
        return [
            *(dpl.keywords("because", "of"), dpl.keywords("because of"), dpl.keywords("because")),
            dpl.keywords("because", vote=dpl.NOT_EVIDENCE),
            *(dpl.regex("a+"), dpl.regex("a*"), dpl.regex("a*", flags=re.IGNORECASE)),
            *(dpl.matcher([{"LIKE_NUM": True}]), dpl.matcher([{"LIKE_NUM": False}])),
            *(dpl.similarity(ENCODER), dpl.similarity("a/model"), dpl.similarity("b/model")),
            *(dpl.cross_encoder(INFERENCE, "entailment"), dpl.cross_encoder(INFERENCE, "neutral")),
            *(dpl.column("bm25"), dpl.column("my score")),
        ]

    names, prints = [f.name for f in make()], [fingerprint(f) for f in make()]
    assert len(set(names)) == len(set(prints) - {None}) == len(names)
    assert prints == [fingerprint(f) for f in make()]
    assert all(name.isidentifier() for name in names)
    assert {"keywords_because", "not_keywords_because", "similarity_all_minilm_l6_v2", "bm25"} <= set(names)
    mine = dpl.regex("a", name="mine", weight=2)
    assert (mine.name, mine.weight) == ("mine", 2)
