import pytest

from dpl.text import numbers, statements, words
from dpl.text.hypotheses import hypothesis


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
def test_hypothesis(question, answer, expected):
    assert hypothesis(question, answer) == expected


@pytest.mark.parametrize(
    ("answers", "groups"),
    [
        (["St. Louis. Missouri"], [["St. Louis. Missouri"]]),
        (
            ["The mill burned down. It was rebuilt in stone."],
            [["The mill burned down."], ["It was rebuilt in stone."]],
        ),
        (["Yes. The mill burned down in May."], [["Yes. The mill burned down in May."]]),
        (["rye", "oats"], [["rye", "oats"]]),
        (list("abcdefg"), [[letter] for letter in "abcdefg"]),
    ],
)
def test_an_answer_is_cut_into_groups_of_statements(answers, groups):
    assert statements.split(answers, "en") == groups


def test_numbers_have_one_spelling():
    text = "Seven of the 1,200 boats cost 3.50 each, or 3,5 in 2.000 ports; one sank."
    assert numbers.found_in(text, words.split(text), "en") == {"7", "1200", "3.5", "2000"}
