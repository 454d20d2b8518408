import pytest

import dpl


def evidence(sentences, question, answer, language="en"):
    records = [{"sentences": sentences, "questions": [{"question": question, "answer": answer}]}]
    run = dpl.denoise(dpl.load(records, language=language), preset="fast")
    return run.labels[0].evidence, run


@pytest.mark.parametrize(
    ("language", "sentences", "question", "answer"),
    [
        (
            "de",
            ["Es regnete lange.", "Die Mühlen brannten im Mai.", "Alle gingen."],
            "Was brannte?",
            "eine Mühle",
        ),
        ("zh", ["昨天下了大雨。", "磨坊在五月被烧毁了。", "大家都回家了。"], "磨坊什么时候烧毁?", "五月"),
        ("ru", ["Шёл дождь.", "Мельница сгорела в мае.", "Все ушли."], "Что стало с мельницей?", "сгорела"),
    ],
)
def test_other_languages_do_without_english_functions(language, sentences, question, answer):
    found, run = evidence(sentences, question, answer, language)
    assert found == (1,)
    assert run.summary.standing_aside == [
        "gives_asked_figure",
        "opens_with_pronoun",
        "pronoun_resolved",
        "states_finding",
    ]


def test_a_verdict_in_a_dialogue_is_supported_by_the_turn_that_decides_it():
    turns = ["A: No, I am late.", "B: Yes, again.", "A: The ferry was cancelled.", "B: Take a coat."]
    assert evidence(turns, "Was the ferry cancelled?", "yes")[0] == (2,)


def test_one_clause_is_found_among_five_thousand():
    sections = [
        {
            "title": f"Article {n}",
            "sentences": [f"Item {n}.{i} | fee | see Table {i} [{n}]." for i in range(50)],
        }
        for n in range(100)
    ]
    sections[61]["sentences"][7] = "Either party may terminate with ninety days' written notice."
    asked = {"question": "How much notice does termination need?", "answer": "three months"}
    [label] = dpl.denoise([{"paragraphs": sections, "questions": [asked]}], preset="fast").labels
    assert max(range(5000), key=label.probabilities.__getitem__) == 61 * 50 + 7
    assert label.evidence == (61 * 50 + 7,)
