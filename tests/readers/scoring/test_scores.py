import itertools
import json

import pandas as pd
import pytest
from dpl_readers import consistency
from dpl_readers.scoring.intervals import estimate
from scipy.stats import binomtest

import dpl

LABELS = ["more", "less", "no effect"]
SIGN = {"more": 1, "less": -1, "no effect": 0}


def linked(text, answers, options=None, **origin):
    """Questions q0, q1, …, of which the last follows from the others."""
    questions = [
        {"question_id": f"q{n}", "question": text, "answer": answer, "options": options}
        for n, answer in enumerate(answers)
    ]
    sources = [question["question_id"] for question in questions[:-1]]
    questions[-1] |= {"relation": "symmetric", "sources": sources, "rule": "test", **origin}
    return {"id": "d", "text": "Ada Quill met Bo Marsh.", "questions": questions}


def score(record, *answers):
    return consistency({f"q{n}": answer for n, answer in enumerate(answers)}, dpl.load([record]))


@pytest.mark.parametrize("reverses", [True, False])
def test_symmetry_agrees_with_the_arithmetic_of_signs(reverses):
    record = linked("What then?", ["more", "less"], LABELS, reverses=reverses)
    for a, b in itertools.product(LABELS, repeat=2):
        assert score(record, a, b).symmetric.broken == (SIGN[b] != SIGN[a] * (-1 if reverses else 1))


def test_transitivity_binds_only_when_the_first_answer_is_more():
    record = linked("What then?", ["more", "less", "less"], LABELS, relation="transitive")
    for a, b, c in itertools.product(LABELS, repeat=3):
        result = score(record, a, b, c)
        assert (result.transitive.broken, result.symmetric.links) == (a == "more" and b != c, 0)


def test_a_model_that_never_commits_is_consistent_and_wrong():
    result = score(linked("What then?", ["more", "less"], LABELS), "no_effect", "No effect")
    assert (result.metric, result.score.value, result.v, result.overall.all_right.value) == (
        "accuracy",
        0,
        0,
        0,
    )


@pytest.mark.parametrize(
    ("answers", "f1", "v", "right"),
    [
        (("Ada Quill", "Bo Marsh"), 100, 0, 100),
        (("Quill", "Bo “Boots” Marsh"), 200 / 3, 0, 100),
        (("Bo Marsh", "Ada Quill"), 0, 0, 0),
        (("Ada Quill", "Ada Quill"), 100, 100, 0),
        (("1950", "Wales"), 0, 100, 0),
    ],
)
def test_spans_are_scored_by_f1_on_the_original_alone(answers, f1, v, right):
    result = score(linked("Who is older, Ada Quill or Bo Marsh?", ["Ada Quill", "Bo Marsh"]), *answers)
    assert (result.metric, result.questions, result.v) == ("F1", 1, v)
    assert (result.score.value, result.overall.all_right.value) == pytest.approx((f1, right))


def test_leaving_questions_out_does_not_lower_v():
    result = score(linked("Which?", ["ice", "felt"], ["ice", "felt"]), "ice")
    assert (result.missing, result.v, result.score.value) == (1, 100, 100)


def test_v_needs_no_answers():
    result = score(linked("Which?", [None, None], ["ice", "felt"]), "A", "(B)")
    assert (result.score, result.v, result.overall.all_right) == (None, 0, None)


def test_the_worst_are_the_most_confident():
    sureness = {"a": (0.9, 0.6), "b": (0.8, 0.8), "c": (0.7, 0.99)}
    corpus = dpl.load([linked("Which?", ["ice", "felt"], ["ice", "felt"]) | {"id": id} for id in sureness])
    rows = [
        {"document_id": id, "question_id": f"q{n}", "answer": "ice", "probability": p}
        for id, both in sureness.items()
        for n, p in enumerate(both)
    ]
    assert [one.link.document_id for one in consistency(pd.DataFrame(rows), corpus, worst=2).worst] == [
        "b",
        "c",
    ]
    with pytest.raises(dpl.DplError, match="several documents have a question 'q0'"):
        consistency({"q0": "ice"}, corpus)


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_independent_scores_get_wilsons_interval(hits):
    expected = binomtest(hits, 20).proportion_ci(method="wilson")
    found = estimate((f"d{n}", n < hits) for n in range(20))
    assert found == pytest.approx((5 * hits, 100 * expected.low, 100 * expected.high))


def test_copies_within_a_document_add_no_certainty():
    scores = [(f"d{n}", n < 7) for n in range(20)]
    assert estimate(scores * 5) == pytest.approx(estimate(scores))


ROWS = [
    {"document_id": "d", "question_id": "q0", "prediction": "ice"},
    {"id": "q1", "prediction": "felt", "answer": "?"},
]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + "\r\n\r\n".join(map(json.dumps, ROWS)),
        json.dumps(ROWS, indent=2),
        '{"q0": "ice", "q1": ["felt"], "elsewhere": "ice"}',
        '{"answer": {"q0": "ice", "q1": "felt"}, "sp": {}}',
        "Question ID;Answer\nq0;Ice\n;\nq1; felt\n",
    ],
)
def test_layouts_of_predictions(content, tmp_path):
    (tmp_path / "p").write_text(content, encoding="utf-8")
    result = consistency(tmp_path / "p", dpl.load([linked("Which?", ["ice", "felt"], ["ice", "felt"])]))
    assert (result.missing, result.overall.all_right.value) == (0, 100)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the file is empty"),
        (b"[]", "holds no predictions"),
        (b'{"id": "q0", "pred": "ice"}\n{"id": "q1", "answer": "felt"}', "line 2: has no pred"),
        (b'{"id": "q0", "answer": "ice"}\n{"id": ', "line 2: broken JSON"),
        (b'{"id": "q0", "answer": "ice"}\n{"id": "q1"}', "line 2: has no answer"),
        (b"id,answer\nq0,ice\nq0,felt", "row 3: question 'q0' has another answer at .* row 2"),
        (b"id,answer\nq0,ice, I think", "row 2: the row has more cells"),
        (b"id,answer\nq0,\nq1,", "row 2: this answer is empty, and so is every other"),
        (b"id,answer\nq7,ice", "no prediction is for a question of this corpus"),
        (b'{"q0": 0, "q1": 1}', "'0' is not one of the options"),
        (b"ice\nfelt", "row 2: has no question_id"),
        ("id,answer".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_predictions(content, message, tmp_path):
    (tmp_path / "p").write_bytes(content)
    with pytest.raises(dpl.DplError, match=message):
        consistency(tmp_path / "p", dpl.load([linked("Which?", ["ice", "felt"], ["ice", "felt"])]))


CHOICE = linked("Which?", ["ice", "felt"], ["ice", "felt"])


def scored(tmp_path, content, record=CHOICE, **options):
    (tmp_path / "p.csv").write_text(content, encoding="utf-8")
    return consistency(tmp_path / "p.csv", dpl.load([record]), **options)


@pytest.mark.parametrize("name", ["model_answer", "Prediction", "generatedAnswer"])
def test_the_answer_key_is_passed_over_for_a_column_of_predictions(tmp_path, name):
    result = scored(tmp_path, f"question_id,answer,{name}\nq0,ice,felt\nq1,felt,felt")
    assert result.score.value == 0 and "answers were read from" in result.notes[0]


@pytest.mark.parametrize(
    ("content", "record"),
    [
        ("id,answer,llama\nq0,ice,felt\nq1,felt,felt", CHOICE),
        ("id,answer,llama\nq0,ice,felt\nq1,ice,felt", CHOICE),  # The key has been edited since.
        ("id,answer,llama\nq0,Ada,Bo\nq1,,Bo", linked("Who came?", ["Ada", "Bo"])),
        ("id,pred,model_answer,llama\nq0,ice,felt,felt\nq1,ice,felt,felt", CHOICE),
    ],
)
def test_where_a_column_may_be_the_answer_key_the_user_is_asked(tmp_path, content, record):
    with pytest.raises(dpl.DplError, match=r"p\.csv: .* --answer-column"):
        scored(tmp_path, content, record)
    assert scored(tmp_path, content, record, answer_column="llama").score.value == 0


def test_a_column_that_cannot_be_the_answer_key_is_taken(tmp_path):
    assert scored(tmp_path, "id,answer,seconds\nq0,felt,0.2\nq1,felt,0.3").score.value == 0
    assert scored(tmp_path, "id,answer,gold\nq0,ice,ice\nq1,felt,felt").score.value == 100


def test_a_corpus_is_not_scored_against_itself(tmp_path):
    (path := tmp_path / "dev.csv").write_text("id,context,question,answer\nq0,Ada came.,Who came?,Ada")
    with pytest.raises(dpl.DplError, match="is the corpus itself"):
        consistency(path, dpl.load(path))


@pytest.mark.parametrize(
    ("column", "fits", "differs", "message"),
    [
        ("question", "which", "Who?", r"row 3: .* the question 'Who\?', not 'Which\?'"),
        ("context", "Ada Quill  met Bo Marsh.", "Cy left.", "row 3: .* another passage"),
    ],
)
def test_predictions_for_other_questions_with_the_same_ids_are_refused(
    tmp_path, column, fits, differs, message
):
    rows = f"id,prediction,{column}\nq0,ice,{fits}\nq1,felt,"
    assert scored(tmp_path, rows + fits).score.value == 100
    with pytest.raises(dpl.DplError, match=message):
        scored(tmp_path, rows + differs)


def test_what_could_not_be_checked_is_said(tmp_path):
    strays, by_id = scored(tmp_path, "id,answer\nq0,ice\nq1,felt\nq2,ice").notes
    assert strays.endswith("1 predictions.") and "by id alone" in by_id
    assert scored(tmp_path, "id,question,answer\nq0,Which?,ice\nq1,Which?,felt").notes == ()


@pytest.mark.parametrize(
    ("correct", "given", "f1"),
    [
        *[(a, b, 0) for a, b in [("-8", "8"), ("2.5", "25"), (".5", "5"), ("1/2", "12"), ("4:10", "410")]],
        *[(a, b, 0) for a, b in [("C++", "C"), ("A-", "A+"), ("<7", ">7"), ("2-4", "24"), ("-$3", "$3")]],
        *[
            (a, b, 100)
            for a, b in [("-8", "−8."), ("2.5", 2.5), ("1,200", "1200"), ("0.5", ".5"), ("B-52", "b52")]
        ],
    ],
)
def test_signs_and_decimal_points_count(correct, given, f1):
    row = {"id": "q", "context": "A text.", "question": "What was it?", "answer": correct}
    assert consistency({"q": given}, dpl.load([row])).score.value == f1


def test_options_that_differ_in_sign_are_told_apart():
    assert score(linked("Which?", ["-5", "5"], ["5", "-5"]), "−5", "5.").overall.all_right.value == 100
