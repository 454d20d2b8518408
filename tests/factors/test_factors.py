import numpy as np
import pytest

import dpl
from dpl.data.settings import Settings
from dpl.functions.batches import Batch
from dpl.functions.presets import catalogue
from dpl.models import Models

TEXT = {
    "sentences": ["Mara built the mill.", "A storm hit Oslo.", *["Nothing happened."] * 8, "The mill burned."]
}
ENTRIES = {
    "paragraphs": [
        {"title": "Red Mill", "sentences": ["Red Mill grinds rye.", "It was built by Mara Lind."]},
        {"title": "Mara Lind (builder)", "sentences": ["Mara Lind is a builder.", "She lives in Oslo."]},
        {"title": "Blue Mill", "sentences": ["Blue Mill grinds wheat."]},
    ]
}


def questions(body, *asked, **settings):
    rows = [{"question": question, "answer": answer} for question, answer in asked]
    documents = dpl.load([{**body, "questions": rows}]).documents
    batch = Batch(documents, Settings(**settings), Models(Settings(**settings)))
    return [list(question.instances) for question in batch.questions]


def mask(candidates, *sets):
    return np.array([[i in members for i in range(len(candidates))] for members in sets])


@pytest.mark.parametrize(
    ("name", "body", "question", "answer", "better", "worse"),
    [
        ("adjacency", TEXT, "Who?", "Mara", {0, 1}, {0, 2}),
        ("window", TEXT, "Who?", "Mara", {0, 7}, {0, 8}),
        ("proximity", TEXT, "Who?", "Mara", {0, 2}, {0, 5}),
        ("covers_question", TEXT, "Who built the mill that burned?", "Mara", {0, 10}, {0, 1}),
        ("covers_answer", TEXT, "Which names occur?", ["Mara", "Oslo"], {0, 1}, {0, 10}),
        ("covers_fragments", TEXT, "Was it stormy?", "yes", {1}, {0}),
        ("covers_meaning", TEXT, "What was the weather?", "a gale", {1}, {0}),
        ("covers_tokens", TEXT, "Who constructed it before the gale?", "yes", {0, 1}, {0, 10}),
        ("states_answer", TEXT, "Who?", "Mara", {0, 1}, {1, 10}),
        ("no_idle_sentence", TEXT, "Who built the mill?", "Mara", {0}, {0, 10}),
        ("listed_answer", TEXT, "Which names occur?", ["Mara", "Oslo"], {0, 1}, {0}),
        ("comparison", TEXT, "Is Mara older than the mill?", "yes", {0, 1}, {0}),
        ("one_sentence_suffices", TEXT, "Who built the mill?", "Mara", {0}, {0, 1}),
        ("title_link", ENTRIES, "Where does Red Mill's builder live?", "Oslo", {1, 3}, {0, 3}),
        ("shared_rare_word", ENTRIES, "Where does Red Mill's builder live?", "Oslo", {1, 2}, {0, 2}),
        ("covers_subjects", ENTRIES, "Do Red Mill and Blue Mill grind?", "yes", {0, 4}, {0, 2}),
        ("compares_subjects", ENTRIES, "Do Red Mill and Blue Mill grind?", "yes", {0, 4}, {0, 1}),
        ("few_entries", ENTRIES, "Where does Red Mill's builder live?", "Oslo", {1, 2, 3}, {1, 3, 4}),
        ("entry_introduced", ENTRIES, "Who?", "Mara", {2, 3}, {0, 3}),
    ],
)
def test_a_factor_prefers_the_set_that_it_describes(name, body, question, answer, better, worse):
    [candidates] = questions(body, (question, answer))
    values = np.asarray(catalogue()[name](candidates, mask(candidates, better, worse)), float)
    assert values[0] > values[1]


def test_order_means_nothing_across_paragraphs():
    [candidates] = questions(ENTRIES, ("Who?", "Mara"), window=2)
    sets = mask(candidates, {1, 2}, {0, 4})
    assert catalogue()["adjacency"](candidates, sets).tolist() == [0, 0]
    assert catalogue()["window"](candidates, sets).tolist() == [True, True]


@pytest.mark.parametrize(("ratio", "expected"), [(0.5, [False, True, True]), (0.3, [False, False, True])])
def test_overlap_between_questions_is_limited_to_the_ratio(ratio, expected):
    first, second = questions(TEXT, ("Who?", "Mara"), ("Where?", "Oslo"), max_overlap=ratio)
    others = mask(second, {0, 1}, {1, 2}, {2, 3})
    assert catalogue()["limited_overlap"](first, mask(first, {0, 1}), second, others)[0].tolist() == expected
