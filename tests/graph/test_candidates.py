import numpy as np
import pytest

import dpl

LISTED = [
    "Secret material does not include:",
    "(a) anything that is already public;",
    "(b) anything developed independently by the recipient.",
]


def denoise(sentences, question, answer, *extra):
    record = {"sentences": sentences, "questions": [{"id": "q", "question": question, "answer": answer}]}
    run = dpl.denoise([record], preset="fast", extra=extra)
    return run["q"], run.candidates[run["q"].key]


def clauses(count):
    return [f"The recipient may use tool {n} for a fee." for n in range(count)]


@dpl.labeling_function
def waiver(x):
    return "waived" in x.sentence or None


@dpl.factor
def has_waiver(candidates, sets):
    assert len(candidates) <= 24
    return sets @ np.array(["waived" in x.sentence for x in candidates], float)


@pytest.mark.parametrize("nominator", [waiver, has_waiver])
def test_a_function_or_a_factor_nominates_a_sentence_that_shares_no_word(nominator):
    asked = [*clauses(90), "Charges are waived."], "May the recipient use a tool for a fee?", "yes"
    assert 90 not in denoise(*asked)[1]
    candidates = denoise(*asked, nominator)[1]
    assert 90 in candidates and len(candidates) == 24


def test_an_item_of_a_list_brings_its_lead_in():
    label, candidates = denoise(
        [*clauses(60), *LISTED], "The recipient may independently develop things.", "true"
    )
    assert 62 in label.evidence and 60 in candidates and label.probabilities[60] > label.probabilities[61]


def test_an_abbreviation_is_found_by_its_words():
    sentences = [f"Patients of ward {n} slept well." for n in range(40)]
    sentences[33] = "Patients with CKD slept well."
    label, _ = denoise(sentences, "Patients with chronic kidney disease slept well.", "true")
    assert np.argmax(label.probabilities) == 33


def test_a_comparison_through_two_links_takes_both_chains():
    entries = {
        "Salt Harbour": "Salt Harbour is a 1951 drama film directed by Oskar Lind.",
        "The Glass Orchard": "The Glass Orchard is a 1974 comedy film directed by Mira Castell.",
        "Oskar Lind": "Oskar Lind (born 3 May 1902) was a Norwegian director.",
        "Mira Castell": "Mira Castell (born 2 March 1931) is a Spanish director and writer.",
        "Night Ferry": "Night Ferry is a 1988 film directed by Tom Weller.",
        "Tom Weller": "Tom Weller (born 1960) is a director from Leeds.",
    }
    asked = [
        {"question": f"Which {what}, Salt Harbour or The Glass Orchard?", "answer": "The Glass Orchard"}
        for what in ("film's director was born later", "film came out later")
    ]
    paragraphs = [{"title": title, "sentences": [text]} for title, text in entries.items()]
    run = dpl.denoise([{"paragraphs": paragraphs, "questions": asked}], preset="fast")
    assert [label.evidence for label in run] == [(0, 1, 2, 3), (0, 1)]
