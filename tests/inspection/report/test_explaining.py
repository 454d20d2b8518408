"""The page says what a run found, how far to trust it, and why."""

import re
import shutil
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import pytest
from playwright.sync_api import expect

import dpl


@dpl.labeling_function(weight=1.5)
def no_weather(x):
    """Weather is never evidence."""
    return dpl.NOT_EVIDENCE if "Rain" in x.sentence.text else dpl.ABSTAIN


@dpl.labeling_function(weight=0.8)
def names_a_pier(x):
    """Timetables name the pier."""
    return "pier" in x.sentence.text or None


@dpl.labeling_function
def never(x):
    return None


@pytest.fixture(scope="module")
def own_run(harbour):
    return dpl.denoise(harbour, preset="fast", extra=[no_weather, names_a_pier, never])


def test_a_sentence_gives_its_reasons_with_the_users_functions_first(own_run, open_report):
    page, key = open_report(own_run), own_run.labels[0].key
    chosen, rejected = page.why(0), page.why(3)
    assert chosen.startswith("Chosen.") and rejected.startswith("Not chosen.")
    assert re.search(r"\+0\.80\s+names_a_pier votes for it\. Timetables name the pier\.", chosen)
    assert re.search(r"−1\.50\s+no_weather votes against it\. Weather is never evidence\.", rejected)
    assert "Nothing for or against it from never, no_weather." in chosen
    lifts = dict(zip(own_run.weight_records, own_run.reasons[key][0].tolist(), strict=True))
    strongest = max(own_run.summary.built_in, key=lifts.get)
    assert re.search(rf"names_a_pier.*\+{lifts[strongest]:.2f}\s+{strongest} ", chosen, re.DOTALL)
    assert own_run.weight_records[strongest]["description"] in chosen
    assert page.progress() == "0 corrected, 0 confirmed"


def test_equal_probabilities_with_opposite_labels_are_explained(harbour_run, open_report):
    first, second, third = harbour_run.labels
    tied = replace(first, evidence=(0, 1), probabilities=(0.9, 0.21, 0.02, 0.21, 0.02))
    alone = replace(second, probabilities=(0.1, 0.1, 0.21, 0.1, 0.1))
    page = open_report(replace(harbour_run, labels=[tied, alone, third]))
    for index in (1, 3):
        assert "close call between sentences 1 and 3" in page.why(index)
    assert "The least likely that was chosen is sentence 1, at 0.21." in page.why(2)
    page.keys("j")
    assert "0.21, which ranks it number 1. There is no fixed bar" in page.why(2)


def test_a_sentence_far_down_the_ranking_has_a_reason_too(long_run, open_report):
    page = open_report(long_run, "search=crate+4321")
    assert 4321 not in long_run.candidates[long_run.labels[0].key]
    assert re.search(r"under 0\.01.*_overlap prefers the chosen sentences to it", page.why(4321), re.DOTALL)


def test_an_unsupported_question_says_why_and_shows_no_confidence(kettle_run, open_report):
    page = open_report(kettle_run, "filter=no_evidence")
    asked = page.text("#asked")
    assert re.search(r"No sentence comes near it\. The text never has: .*governor, bram, quill\.", asked)
    assert "confidence" not in asked.lower() and not re.search(r"\d", page.text("#list"))
    assert "nothing here bears on the answer" in page.why(0)


def test_choosing_a_statement_marks_its_evidence_and_explains_its_verdict(kettle_run, open_report):
    page = open_report(kettle_run)
    assert re.search(r"clash with sentence 2.*lacks: 8\.", page.text(".verdict-reason:visible"))
    assert page.locator(".marked .index").all_text_contents() == ["2"]
    page.get_by_role("button", name="The kettle holds 2 litres.").click()
    assert page.text(".verdict-reason:visible").startswith("It rests on sentence 0.")
    assert page.locator(".marked .index").all_text_contents() == ["0"]


def test_the_summary_gives_shares_that_lead_to_their_questions(kettle_run, open_report):
    page = open_report(kettle_run)
    assert "statements, 60.0% are unsupported or contradicted" in page.text("#headline")
    for link, count in {"1 contradicted": 1, "2 unsupported": 2, "Read the answers that": 2}.items():
        page.get_by_role("link", name="Summary").click()
        assert re.search(r"40\.0%\s+2 unsupported.*20\.0%\s+1 contradicted", page.text("#summary"), re.DOTALL)
        page.get_by_role("link", name=link).click()
        assert len(page.listed()) == count


def test_the_summary_says_how_far_to_trust_the_run_and_gold_does_not_flatter_it(harbour_run, open_report):
    run = dpl.denoise(harbour_run.corpus, preset="fast", gold={harbour_run.labels[0].key: [0]})
    page, own = open_report(run), [label.confidence for label in run][1:]
    page.keys("j")
    page.sentence(3).click()
    page.get_by_role("link", name="What this means").click()
    summary = page.text("#summary")
    assert "confidence is how well dpl expects" in summary and f"{fmean(own):.2f} on average" in summary
    assert f"On the 1 question that you checked, dpl expected {own[0]:.2f} and scored 0.67." in summary
    assert "Check about 20 questions" in summary


def test_every_term_of_the_weights_is_defined_and_priors_are_not_called_learned(own_run, open_report):
    page = open_report(own_run, "view=weights")
    used = set(page.locator(".weight dt").all_text_contents()) - {"Weight", "Prior"}
    assert {"Status", "Influence"} <= used <= (defined := set(page.locator("#terms dt").all_text_contents()))
    assert {"Redundancy", "Idle"} <= defined and "never" in page.text("h2:text('Idle') + p")
    assert set(page.locator(".weight .name").all_text_contents()[:2]) == {"no_weather", "names_a_pier"}
    expect(page.locator(".weight .after")).to_have_count(0)
    taught = dpl.denoise(dpl.sample(), preset="fast", gold=dpl.sample().gold)
    assert open_report(taught, "view=weights").locator(".weight:has(.learned) .after").count() > 0


def test_a_run_of_the_first_format_is_shown_and_explained(open_report, tmp_path):
    run = dpl.load_run(shutil.copytree(Path(__file__).parents[2] / "runs/stored/version-1", tmp_path / "run"))
    page = open_report(run, "filter=unchecked&sort=confidence")
    assert re.search(r"^Chosen\..*prefers it to the other sentences", page.why(page.ticked()[0]), re.DOTALL)
    page.keys("c")
    assert len(dpl.denoise(run.corpus, preset="fast", gold=page.download()).summary.gold) > len(
        run.summary.gold
    )
