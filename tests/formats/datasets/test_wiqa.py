import pandas as pd
import pytest

import dpl

STEPS = ["Flour is mixed with yeast", "The dough rises", ""]
STEM = "suppose there is less yeast happens, how will it affect a taller loaf."


def nested(label="less", id="q1"):
    question = {"stem": STEM, "para_steps": STEPS, "answer_label": label, "answer_label_as_choice": "B"}
    return {"question": question, "metadata": {"ques_id": id, "para_id": "7"}}


def flat(label="less", id="q1"):
    return {
        "question_stem": STEM,
        "question_para_step": STEPS,
        "answer_label": label,
        "answer_label_as_choice": "B",
        "metadata_question_id": id,
        "metadata_para_id": "7",
    }


def test_both_layouts_give_the_same_corpus(write):
    ai2, hub = (dpl.load(write([make(), make("no_effect", "q2")])) for make in (nested, flat))
    assert ai2.documents == hub.documents
    (document,) = ai2.documents
    assert [sentence.text for sentence in document.sentences] == STEPS[:2]
    assert [(q.id, q.text, q.answers) for q in document.questions] == [
        ("q1", STEM, ("less",)),
        ("q2", STEM, ("no effect",)),
    ]
    assert document.questions[0].options == ("more", "less", "no effect")
    assert document.questions[0].meta == {"para_id": "7"}


def test_a_csv_export_reads_the_same(write):
    text = pd.DataFrame([flat()]).rename(columns=str.upper).to_csv(index=False, sep=";")
    assert dpl.load(write(text)).documents == dpl.load([flat()]).documents


def test_a_question_may_have_no_answer():
    assert dpl.load([nested(None)]).documents[0].questions[0].answers is None


def test_an_unknown_label_is_named(write):
    with pytest.raises(dpl.DplError, match=r"record 2: `answer_label` must be .* not 'maybe'"):
        dpl.load(write([nested(), nested("maybe", "q2")]))
