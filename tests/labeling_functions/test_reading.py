import numpy as np
from dpl_labeling_functions import reading

import dpl
from dpl.data.settings import Settings
from dpl.functions.batches import Batch
from dpl.functions.votes import call
from dpl.models import Models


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
