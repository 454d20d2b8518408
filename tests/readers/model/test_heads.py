import pytest
import torch
from dpl_readers import load_reader, train_reader
from dpl_readers.model.beliefs import AnyOf, OneOf, Spans
from dpl_readers.model.heads import Choice, Classification
from dpl_readers.model.network import Network, Window
from dpl_readers.model.passages import Example, joined, passage
from dpl_readers.model.recipes import ENCODERS, Recipe

import dpl


def test_one_of_is_a_softmax():
    answer = OneOf(("a", "b", "c"), torch.tensor([1.0, 3.0, 4.0]).log()).best()
    assert (answer.value, answer.probability) == ("c", pytest.approx(0.5))


def test_any_of_judges_each_option_alone():
    answer = AnyOf(("a", "b", "c"), torch.tensor([0.9, 0.2, 0.75]).logit()).best()
    assert (answer.value, answer.probability) == (["a", "c"], pytest.approx(0.9 * 0.8 * 0.75))


@pytest.mark.parametrize("place", [0, 4, 17, 39])
def test_a_span_is_found_in_any_window_with_its_offsets_in_the_document(tiny, place):
    sentences = ["The door is red."] * 40
    sentences[place] = "The door  is Pink Brown."
    paragraphs = [{"title": "Hill", "sentences": part} for part in (sentences[:10], sentences[10:])]
    (document,) = dpl.load([{"paragraphs": paragraphs, "questions": [{"question": "What?"}]}]).documents
    shown = passage(document, [index for index in range(40) if index != 2], ("yes", "no"))
    network = Network.load(tiny["encoder"], Recipe(max_length=32, stride=8), spans=True)
    (windows,) = network([("What colour?", shown.text)])
    assert len(windows) > 5
    sure = [
        Window(
            torch.tensor([[20.0 * (t == "pink"), 20.0 * (t == "brown")] for t in w.encoding.tokens]),
            w.encoding,
        )
        for w in windows
    ]
    answer = Spans(shown, sure, abstains=False).best()
    start = document.text.index("Pink")
    assert (answer.value, answer.details["answer_span"]) == ("Pink Brown", [start, start + 10])


INFERENCE = ENCODERS["small"][0]


def test_a_number_is_not_found_within_another():
    assert joined([("15, -5, 3.5, 5,000 and 2-5 or 5.", 0, "")]).find("5") == [(25, 26), (30, 31)]


def test_labels_start_from_the_inference_outputs_of_like_meaning_or_else_afresh():
    def weights(*labels):
        (head := Classification(labels, Recipe(INFERENCE))).load()
        return head.network.encoder.classifier.out_proj.weight

    entailment, neutral, contradiction = pretrained = weights("entailment", "neutral", "contradiction")
    assert torch.equal(
        weights("more", "less", "no effect"), torch.stack([entailment, contradiction, neutral])
    )
    assert torch.equal(weights("No", "Yes"), torch.stack([contradiction, entailment]))
    assert not torch.isin(weights("red", "green", "more"), pretrained).any()


def test_an_option_is_read_in_the_blank():
    (head := Choice((), Recipe(INFERENCE))).load()
    asked = Example(
        "The ___ is red.", ("kite", "boat"), joined([("We painted the boat red and the kite blue.", 0, "")])
    )
    written_out = Example("The", ("kite is red.", "boat is red."), asked.passage)
    blank, whole = head.believe([asked, written_out])
    assert torch.allclose(blank.logits, whole.logits, atol=1e-4) and blank.best().value == "boat"


def test_a_span_reader_gives_comparisons_to_its_second_network(tiny, tmp_path):
    texts = {
        "Red Boat": "The Red Boat is grey.",
        "Hill": "The hill is green.",
        "Blue Kite": "The Blue Kite is pink.",
    }
    questions = [
        {"question": "Which is pink, Red Boat or Blue Kite?", "answer": "the Blue Kite"},
        {"question": "What colour is the hill?", "answer": "green"},
    ]
    corpus = dpl.load(
        [{"paragraphs": [{"title": n, "text": t} for n, t in texts.items()], "questions": questions}]
    )
    reader = train_reader(corpus, tmp_path / "reader", comparison_encoder=tiny["encoder"], epochs=30, **tiny)
    compared, other = records = load_reader(tmp_path / "reader").answer(corpus)
    assert records == reader.answer(corpus) and (compared["answer"], other["answer"]) == (
        "Blue Kite",
        "green",
    )
    assert list(compared["options"]) == ["Red Boat", "Blue Kite"] and "options" not in other
    assert corpus.documents[0].text[slice(*compared["answer_span"])] == "Blue Kite"
    assert compared["evidence"] == [0, 2]
