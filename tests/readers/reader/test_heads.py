import pytest
import torch
from dpl_readers.model.heads import AnyOf, OneOf, Spans
from dpl_readers.model.network import Window, load_network
from dpl_readers.model.passages import passage
from dpl_readers.model.recipes import Recipe
from dpl_readers.model.tasks import Task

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
    network = load_network(tiny["encoder"], Task("span"), Recipe(max_length=32, stride=8))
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
