from dpl_readers import augment
from dpl_readers.model.lessons import example
from dpl_readers.model.tasks import fit_task

import dpl


def test_a_question_turned_round_is_not_read_beside_its_original():
    asked = "Which surface has more friction (A) ice (B) gravel"
    records = [{"question": text, "answer_index": 1} for text in (asked, f"Ola pulls a sled. {asked}")]
    pairs = list(augment(dpl.load(records)).questions())
    task = fit_task(pairs, None)
    passages = [example(task, document, question, [0]).passage.text for document, question in pairs]
    assert sorted(passages) == ["", "", "Ola pulls a sled.", "Ola pulls a sled."]
