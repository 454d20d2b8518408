import numpy as np
import pytest
import spacy
from snorkel.labeling import LabelingFunction, LFAnalysis, PandasLFApplier, labeling_function
from snorkel.labeling.model import LabelModel
from snorkel.preprocess import preprocessor
from snorkel.preprocess.nlp import SpacyPreprocessor

import dpl
from dpl.data.documents import Key
from dpl.data.settings import Settings
from dpl.functions.batches import Batch, answered
from dpl.functions.fingerprint import fingerprint
from dpl.functions.snorkel import from_snorkel, is_snorkel, label_matrix, to_frame
from dpl.functions.votes import call
from dpl.models import Models

CORPUS = dpl.load(
    [
        {
            "id": "d",
            "tags": ["town", {"era": 1990}],
            "paragraphs": [{"title": "Mill", "sentences": ["Mara built it.", "It closed in 1990.", "Rain."]}],
            "questions": [
                {"id": "who", "question": "Who built it?", "answer": "Mara", "level": 1},
                {"id": "none", "question": "Why?", "answer": "", "level": 2},
                {"id": "when", "question": "When did it close?", "answer": "1990", "level": 3},
            ],
        }
    ]
)


def matrix(lfs):
    functions = [from_snorkel(lf) for lf in lfs]
    batch = Batch(answered(CORPUS.documents), Settings(), Models(Settings()))
    raw = [np.transpose([call(function, q.instances) for function in functions]) for q in batch.questions]
    return label_matrix(raw, [False] * len(lfs))


@preprocessor(memoize=True)
def count_words(x):
    x.length = len(x.text.split())
    return x


@labeling_function()
def holds_answer(x):
    """The sentence holds the answer."""
    return 1 if x["answer"] in x.sentence.text and x.question.text.endswith("?") else -1


@labeling_function(pre=[count_words], resources={"least": 2})
def too_short(x, least):
    return np.int64(0 if x.length < least else -1)


@labeling_function()
def by_metadata(x):
    return x.level == 3 and x.get("title") == "Mill" and x.sentence_index == 1 and "town" in x.tags


def test_functions_vote_as_they_do_under_snorkel():
    lfs = [holds_answer, too_short, by_metadata]
    ours = matrix(lfs)
    assert ours.T.tolist() == [[1, -1, -1, -1, 1, -1], [-1, -1, 0, -1, -1, 0], [0, 0, 0, 0, 1, 0]]
    count_words.reset_cache()
    np.testing.assert_array_equal(ours, PandasLFApplier(lfs).apply(to_frame(CORPUS), progress_bar=False))
    assert LFAnalysis(ours, lfs).lf_summary()["Coverage"].tolist() == pytest.approx([1 / 3, 1 / 3, 1])
    model = LabelModel(verbose=False)
    model.fit(ours, n_epochs=20, seed=0, progress_bar=False)
    assert model.predict_proba(ours)[:, 1].argmax() == 4


@pytest.mark.parametrize("field", ["text", "sentence"])
def test_a_spacy_preprocessor_runs_after_another_and_stays_cacheable(field, tmp_path):
    spacy.blank("en").to_disk(tmp_path)
    parse = SpacyPreprocessor(field, "doc", language=str(tmp_path), pre=[count_words], memoize=True)
    lf = LabelingFunction(
        "number",
        lambda x: int(x.length > 1 and x.sentence.text and any(t.like_num for t in x.doc)),
        pre=[parse],
    )
    before = fingerprint(from_snorkel(lf))
    assert matrix([lf])[:, 0].tolist() == [0, 1, 0, 0, 1, 0]
    assert before is not None
    assert fingerprint(from_snorkel(lf)) == before


@pytest.mark.parametrize("label", [0.9, 2, None, "1", float("nan"), [1]])
def test_any_other_label_is_an_error(label):
    with pytest.raises(dpl.DplError, match=r"odd: returned .* question 'who', sentence 0.*1, 0 or -1"):
        matrix([LabelingFunction("odd", lambda x: label)])


def test_spacy_reads_the_frames_strings():
    nlp = spacy.blank("en")
    assert nlp(to_frame(CORPUS).text[0])[0].text == "Mara"
    assert nlp(to_frame(CORPUS, plain=True).question[0])[0].text == "Who"


def test_an_error_points_into_the_users_file():
    with pytest.raises(dpl.DplError, match=r"test_snorkel.py, line \d+.*no attribute 'txt'"):
        matrix([LabelingFunction("typo", lambda x: x.txt)])


def test_only_snorkel_functions_are_recognised():
    class Subclass(LabelingFunction):
        pass

    assert is_snorkel(holds_answer) and is_snorkel(Subclass("s", len))
    assert not any(map(is_snorkel, [dpl.keywords("a"), count_words, LabelingFunction, len]))
    assert from_snorkel(holds_answer).description == "The sentence holds the answer."


def test_the_frame_is_in_input_order():
    rows = [
        {"context": c, "question": q, "answer": "a"} for c, q in (("A.", "1?"), ("B.", "2?"), ("A.", "3?"))
    ]
    assert to_frame(dpl.load(rows))[["text", "question"]].to_numpy().tolist() == [
        ["A.", "1?"],
        ["B.", "2?"],
        ["A.", "3?"],
    ]


def test_scores_are_thresholded_within_their_question():
    nan = np.nan
    raw = {
        Key("d", "a"): np.array([[9, 0.1], [5, 0.1], [1, 0.1], [1, 0.1], [nan, 0.1]]),
        Key("d", "b"): np.array([[-20, nan], [-10, nan]]),
    }
    labels = label_matrix(raw.values(), [True, True])
    assert labels.T.tolist() == [[1, -1, 0, 0, -1, 0, 1], [-1] * 7]
