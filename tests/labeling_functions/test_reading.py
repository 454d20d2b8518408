import numpy as np
import pytest
from dpl_labeling_functions import reading
from dpl_labeling_functions.statements import statement

import dpl
from dpl.data.settings import Settings
from dpl.functions.batches import Batch
from dpl.functions.votes import call
from dpl.models import Models


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Who built the bridge?", "Mara.", "Mara built the bridge."),
        ("What did Mara build?", "a bridge", "Mara build a bridge."),
        ("Where is the mill?", "Oslo", "The mill is in Oslo."),
        ("Why did it close?", "because of a flood", "It close because of a flood."),
        ("In which year did it close?", "1990", "It close in 1990."),
        ("How many boats did they own?", "three", "They own three boats."),
        ("The mill was sold to whom?", "Mara", "The mill was sold to Mara."),
        ("Did the mill close?", "No", "The mill close."),
        ("The mill closed in _ .", r"\1990", r"The mill closed in \1990 ."),
        ("____ built it.", "Mara", "Mara built it."),
        ("Who wrote max_size?", "Mara", "Mara wrote max_size."),
        ("The mill closed because", "it flooded", "The mill closed because it flooded."),
    ],
)
def test_statement(question, answer, expected):
    assert statement(question, answer) == expected


def test_a_reader_attends_to_the_supporting_sentence():
    sentences = ["The river froze in May.", "Mara built the bridge.", "The old mill is in Oslo."]
    asked = {"Who built the bridge?": "Mara", "Where is the old mill?": ["Oslo", "Norway"], "Is it?": "yes"}
    questions = [{"question": question, "answer": answer} for question, answer in asked.items()]
    documents = dpl.load([{"sentences": sentences, "questions": questions}]).documents
    batch = Batch(documents, Settings(), Models(Settings()))
    scores = call(
        reading.reader_attends, [x for question in batch.questions for x in question.instances]
    ).reshape(3, 3)
    assert scores[:2].argmax(1).tolist() == [1, 2]
    assert np.isfinite(scores).all()
