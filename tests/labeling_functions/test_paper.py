import pytest
from dpl_labeling_functions import paper_models as models
from dpl_labeling_functions import paper_rules as rules

import dpl
from dpl import ABSTAIN, EVIDENCE, NOT_EVIDENCE
from dpl.data.settings import Settings
from dpl.functions.batches import Batch
from dpl.models import Models


def instances(sentences, question, answer):
    corpus = dpl.load([{"sentences": sentences, "questions": [{"question": question, "answer": answer}]}])
    return list(Batch(corpus.documents, Settings(), Models(Settings())).questions[0].instances)


@pytest.mark.parametrize(
    ("function", "sentence", "question", "answer", "expected"),
    [
        (rules.asked_for_type, "It closed in 1990.", "When did it close?", "", ABSTAIN),
        (rules.asked_for_type, "It may close.", "In what year did it close?", "", NOT_EVIDENCE),
        (rules.asked_for_type, "It sank.", "When it closed, what happened?", "", ABSTAIN),
        (rules.asked_for_type, "Mary Jones built it.", "Who built it?", "", ABSTAIN),
        (rules.asked_for_type, "It was built in Oslo.", "Who built it, and why?", "", NOT_EVIDENCE),
        (rules.asked_for_type, "It sank.", "What did the man who came see?", "", ABSTAIN),
        (rules.length_ratio, "a b c d e f", "Why?", "one two", EVIDENCE),
        (rules.length_ratio, "a b c d e f g", "Why?", "one two", ABSTAIN),
        (rules.length_ratio, "a", "Why?", "one two", EVIDENCE),
        (rules.length_ratio, "a", "Why?", "one two three", ABSTAIN),
        (rules.moderate_length, "word " * 4, "Why?", "", NOT_EVIDENCE),
        (rules.moderate_length, "word " * 5, "Why?", "", ABSTAIN),
        (rules.moderate_length, "word " * 40, "Why?", "", ABSTAIN),
        (rules.moderate_length, "word " * 41, "Why?", "", NOT_EVIDENCE),
        (rules.shared_entity_type, "We flew to Paris.", "Is it far from London?", "", EVIDENCE),
        (rules.shared_entity_type, "We met Mary Jones.", "Is it far from London?", "", ABSTAIN),
        (models.paraphrase_similarity, "The mill shut down.", "Why did the mill close?", "", EVIDENCE),
        (models.paraphrase_similarity, "Cats purr.", "Why did the mill close?", "", ABSTAIN),
        (models.word_similarity, "The mill closed.", "Why did the mill close?", "", EVIDENCE),
        (models.word_similarity, "kittens", "taxation", "", ABSTAIN),
        (models.same_sentiment, "It was a lovely day.", "Why was she so happy and proud?", "", EVIDENCE),
        (models.same_sentiment, "It was a dreadful day.", "Why was she so happy and proud?", "", ABSTAIN),
        (models.inference, "Mara built the old bridge.", "Who built the bridge?", "Mara", EVIDENCE),
        (models.inference, "Nobody built a bridge.", "Who built the bridge?", "Mara", NOT_EVIDENCE),
        (models.inference, "Mara built something.", "Who built a long bridge?", "Mara", ABSTAIN),
        (models.reader_reward, "Mara built the bridge.", "Who built the bridge?", "Mara", EVIDENCE),
        (models.reader_reward, "Cats purr.", "Who built the bridge?", "Mara", ABSTAIN),
    ],
)
def test_one_sentence(function, sentence, question, answer, expected):
    assert function(dpl.Instance.from_text(sentence, question, answer)) is expected


def test_the_reward_goes_to_the_sentence_that_the_reader_needs():
    sentences = ["The river froze.", "Cats purr.", "Mara built the bridge.", "It was cold."]
    votes = models.reader_reward(instances(sentences, "Who built the bridge?", "Mara"))
    assert votes == [ABSTAIN, ABSTAIN, EVIDENCE, ABSTAIN]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is the passage mainly about?", [0, 1, 2, 5, 6, 7]),
        ("Which is the best title?", [0, 1, 2, 5, 6, 7]),
        ("What does the passage say about cats?", []),
    ],
)
def test_position(question, expected):
    xs = instances([f"Sentence {i}." for i in range(8)], question, "Cats")
    assert [x.sentence.index for x in xs if rules.position_in_document(x) is EVIDENCE] == expected


def test_conceptnet_match(tmp_path, monkeypatch):
    monkeypatch.setenv("DPL_CONCEPTNET", str(tmp_path / "conceptnet.db"))
    sentences = ["Kittens sleep.", "Kittens sleep " + "so " * 7 + ".", "Pets sleep.", "Rain fell."]
    xs = instances(sentences, "What do pets do?", "Sleep")
    with pytest.raises(dpl.DplError, match="dpl conceptnet --download"):
        rules.conceptnet_match(xs)
    (tmp_path / "triples.tsv").write_text("kitten\tIsA\tpet\npet\tRelatedTo\tpets\nrain\tIsA\tweather\n")
    dpl.conceptnet.setup(tmp_path / "triples.tsv")
    assert rules.conceptnet_ratios(xs) == [2 / 3, 0.2, 0, 0]
    assert rules.conceptnet_match(xs) == [EVIDENCE, ABSTAIN, ABSTAIN, ABSTAIN]
