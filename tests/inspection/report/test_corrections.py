"""No sequence of clicks, keys, reloads and reruns loses a correction, or makes one that nobody meant."""

import json
import random
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import dpl
from dpl.formats.gold import read_gold
from dpl.system.cache import digest

NOTHING = "0 corrected, 0 confirmed"


def rerun(corpus, gold):
    return dpl.denoise(corpus, preset="fast", gold=gold)


def first_gold(run, evidence):
    return rerun(run.corpus, {run.labels[0].key: evidence})


def test_corrections_survive_a_reload_and_come_back_as_gold(harbour_run, open_report):
    page = open_report(harbour_run)
    page.sentence(1).click()
    page.locator("#list button").nth(1).click()
    page.get_by_role("button", name="Confirm as right").click()
    page.reload()
    assert page.text("#waiting") == "2 not yet downloaded"
    run = rerun(harbour_run.corpus, page.download())
    assert page.text("#waiting") == ""
    assert [(label.evidence, label.given_as_gold) for label in run][:2] == [((0, 1), True), ((2,), True)]
    assert not run.labels[2].given_as_gold
    later = open_report(run)
    assert later.progress() == page.progress() == "1 corrected, 1 confirmed"
    assert later.locator("#list .state").all_text_contents() == ["corrected", "confirmed", ""]


def test_two_clicks_in_a_second_report_leave_the_first_reports_correction(harbour_run, open_report):
    first = open_report(harbour_run)
    first.sentence(1).click()
    for run in (harbour_run, rerun(harbour_run.corpus, first.download())):
        second = open_report(run)
        for index in (1, 1, 3, 0, 3, 0):
            second.sentence(index).click()
        first.reload()
        assert first.ticked() == second.ticked() == (0, 1)
        assert first.progress() == second.progress() == "1 corrected, 0 confirmed"


def test_clicks_that_end_where_they_began_are_no_check(harbour_run, open_report):
    page = open_report(harbour_run)
    for index in (0, 3, 0, 3, 0, 0):
        page.sentence(index).click()
    assert (
        page.progress() == NOTHING
        and page.get_by_role("combobox", name="Verdict").input_value() == "supported"
    )


def test_undo_takes_back_the_last_action_wherever_it_was(harbour_run, open_report):
    page = open_report(harbour_run)
    page.keys("j")
    page.sentence(3).click()
    page.keys("k", "c", "u")
    assert page.text("#question") == page.listed()[0]
    assert page.locator("#list .state").all_text_contents() == ["", "corrected", ""]
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Clear").click()
    assert page.progress() == NOTHING
    page.reload()
    page.keys("u")
    assert page.ticked() == (2, 3)
    page.get_by_role("button", name="Reset").click()
    assert page.ticked() == (2,)
    page.keys("u", "u")
    assert page.progress() == NOTHING
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_undo_leaves_what_another_tab_has_done_since(harbour_run, open_report):
    first, second = open_report(harbour_run), open_report(harbour_run)
    first.sentence(1).click()
    expect(second.sentence(1)).to_be_checked()
    second.sentence(3).click()
    expect(first.sentence(3)).to_be_checked()
    first.keys("u")
    assert first.ticked() == (0, 1, 3) and "another tab" in first.text("#message")


def test_newer_gold_wins_and_the_older_correction_is_kept_aside(harbour_run, open_report):
    first = open_report(harbour_run)
    first.sentence(1).click()
    page = open_report(first_gold(harbour_run, [3]))
    assert page.ticked() == (3,) and "sentences 0, 1" in page.text("#standing")
    assert [line["evidence"] for line in page.downloaded().values()] == [[3]]
    first.reload()
    assert first.ticked() == (0, 1)
    page.get_by_role("button", name="Use my check instead").click()
    assert [line["evidence"] for line in page.downloaded().values()] == [[0, 1]]


def test_a_correction_wins_over_gold_that_came_before_it(harbour_run, open_report):
    first = open_report(harbour_run)
    first.sentence(1).click()
    older = first.download()
    first.sentence(3).click()
    assert open_report(rerun(harbour_run.corpus, older)).ticked() == (0, 1, 3)
    given = open_report(first_gold(harbour_run, [4]))
    given.sentence(2).click()
    assert open_report(first_gold(harbour_run, [4])).ticked() == (2, 4)


def test_corrections_follow_their_question_when_the_input_grows(harbour, harbour_run, open_report):
    page = open_report(harbour_run)
    page.sentence(1).click()
    gold = page.download()
    asked = harbour[0]["questions"][:1]
    grown = [{"sentences": ["The ferry leaves at seven.", "It is late."], "questions": asked}, *harbour]
    later = open_report(dpl.denoise(grown, preset="fast"))
    assert later.locator("#list .state").all_text_contents() == ["", "corrected", "", ""]
    assert [label.evidence for label in rerun(grown, gold) if label.given_as_gold] == [(0, 1)]


def test_a_gold_file_brings_the_work_to_another_browser(kettle_run, open_report):
    page = open_report(kettle_run)
    page.get_by_label("Verdict on statement 2").select_option("supported")
    page.keys("j", "c")
    before, file = page.downloaded(), page.download()
    page.evaluate("localStorage.clear()")
    other = open_report(rerun(kettle_run.corpus, {"stray": [1]}))
    assert other.progress() == NOTHING
    assert other.load(file) == "Loaded 2 questions."
    assert other.progress() == "1 corrected, 1 confirmed"
    assert (after := other.downloaded()).pop("stray")["evidence"] == [1] and after == before
    other.keys("u")
    assert other.progress() == NOTHING


def test_loading_spares_newer_work_and_refuses_a_bad_file_whole(harbour_run, open_report, tmp_path):
    page = open_report(harbour_run)
    page.sentence(1).click()
    line = json.loads(page.download().read_text())
    page.sentence(3).click()
    second = {"question_id": harbour_run.labels[1].question_id, "evidence": [1]}
    for lines, message in [
        ([line], "Left out 1 that you have checked again since"),
        ([line | {"answer": "at noon"}, line | {"sentences_checksum": "k0"}], "Left out 2 whose question"),
        ([second | {"evidence": [99]}], "Left out 1 whose question"),
        ([second, line | {"evidence": "ferry"}], "line 2 does not list sentences by number"),
        ([second | {"suggested": [1]}], "line 1 belongs to a review sheet"),
        ([], "it is empty"),
    ]:
        (path := tmp_path / "given.jsonl").write_text("".join(f"{json.dumps(one)}\n" for one in lines))
        assert message in page.load(path)
        assert page.ticked() == (0, 1, 3) and page.progress() == "1 corrected, 0 confirmed"
    second["gold_statements"] = [{"text": "In the blue kiosk", "support": " Contradicted"}]
    path.write_text(f"\ufeff{json.dumps(second)}\r\n\r\n", encoding="utf-8")
    assert page.load(path) == "Loaded 1 question." and page.progress() == "2 corrected, 0 confirmed"
    assert page.downloaded()[second["question_id"]]["gold_statements"][0]["support"] == "contradicted"


def test_a_double_click_or_a_held_key_confirms_one_question(harbour_run, open_report):
    page = open_report(harbour_run)
    page.locator("#confirm").dblclick()
    assert page.progress() == "0 corrected, 1 confirmed"
    for _ in range(4):
        page.keyboard.down("c")
    assert page.progress() == "0 corrected, 2 confirmed"


def test_selecting_text_changes_no_label(harbour_run, open_report):
    page = open_report(harbour_run)
    box = page.sentence(1).locator(".text").bounding_box()
    page.mouse.move(box["x"] + 1, y := box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 300, y, steps=3)
    page.mouse.up()
    assert page.evaluate("String(getSelection())") == "Gulls gather on the roof."
    page.sentence(3).dblclick()
    page.sentence(0).click(click_count=3)
    assert page.ticked() == (0,) and page.progress() == NOTHING


def test_space_changes_only_a_sentence_that_the_keyboard_reached(harbour_run, open_report):
    page = open_report(harbour_run)
    page.sentence(1).click()
    page.keys("Space")
    assert page.ticked() == (0, 1)
    page.locator("#confirm").click()
    page.keys("Space", "Enter")
    for button in ("#confirm", "#undo"):
        page.locator(button).focus()
        page.keys("Space")
    assert page.progress() == "1 corrected, 0 confirmed"
    page.locator("#confirm").press("Enter")
    assert page.progress() == "1 corrected, 1 confirmed"


def test_verdicts_are_corrected_and_a_rerun_keeps_them(kettle, kettle_run, open_report):
    page = open_report(kettle_run)
    page.get_by_label("Verdict on statement 1").select_option("unsupported")
    page.keys("j", "j")
    page.sentence(3).click()
    assert page.get_by_label("Verdict on statement 1").input_value() == "supported"
    run = rerun(kettle, page.download())
    verdicts = ["unsupported", "contradicted", "unsupported"]
    assert [s.support for s in run["long"].statements] == verdicts and run["long"].flag == "unsupported"
    assert run["stray"].evidence == (3,) and run["stray"].flag is None
    page.evaluate("localStorage.clear()")
    assert [s["support"] for s in open_report(run).downloaded()["long"]["gold_statements"]] == verdicts


def test_the_download_invents_no_verdicts_for_the_runs_own_gold(harbour_run, open_report):
    (line,) = open_report(first_gold(harbour_run, [3])).downloaded().values()
    assert "gold_statements" not in line


def test_gold_knows_its_question_and_what_stayed_folded(long_run, open_report):
    page = open_report(long_run)
    shown = set(map(int, page.locator(".sentence .index").all_text_contents()))
    page.locator("#confirm").click()
    ((key, gold),) = read_gold(path := page.download(), long_run.corpus).items()
    assert gold.unseen == set(range(5000)) - shown != set()
    document, question = long_run.asked[key]
    for changed in (
        replace(document, questions=(replace(question, answers=("something else",)),)),
        replace(document, sentences=document.sentences[::-1]),
    ):
        with pytest.raises(dpl.DplError, match="differ"):
            read_gold(path, dpl.Corpus([changed]))
    page.evaluate("localStorage.clear()")
    assert set(open_report(rerun(long_run.corpus, path)).downloaded()["key"]["gold_unseen"]) == gold.unseen


def test_without_storage_it_warns_before_leaving_and_still_downloads(harbour_run, open_report):
    page = open_report(harbour_run, prepare="Storage.prototype.setItem = () => { throw Error(); }")
    page.sentence(1).click()
    expect(page.get_by_role("alert")).to_contain_text("Download them before you leave")
    is_held = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    assert page.evaluate(is_held)
    assert len(page.downloaded()) == 1 and not page.evaluate(is_held)


def test_corrections_of_the_first_release_are_taken_over(harbour_run, open_report):
    (document,) = harbour_run.corpus.documents
    documents = [[document.id, [sentence.text for sentence in document.sentences], [[0, ""]]]]
    name = digest(documents, [[0, q.id, q.text, q.answers[0]] for q in document.questions])
    page = open_report(harbour_run)
    page.evaluate(f"localStorage.setItem('dpl-corrections-{name}', '[[0,[0,3]],[2,[4]]]')")
    page.reload()
    assert page.ticked() == (0, 3) and page.progress() == "1 corrected, 1 confirmed"
    page.get_by_role("button", name="Reset").click()
    page.reload()
    assert page.progress() == "0 corrected, 1 confirmed"


def test_any_sequence_in_two_reports_downloads_what_was_last_shown(harbour_run, open_report):
    pages, chance, meant = [open_report(harbour_run), open_report(harbour_run)], random.Random(0), {}
    evidence = {label.question_id: set(label.evidence) for label in harbour_run}
    for _ in range(16):
        page, row, index = chance.choice(pages), chance.randrange(3), chance.randrange(5)
        name = harbour_run.labels[row].question_id
        page.bring_to_front()
        page.locator("#list button").nth(row).dispatch_event("click")
        expect(page.locator("#marked")).to_have_text(
            f"Evidence: {str(sorted(evidence[name]))[1:-1] or 'none'}."
        )
        match chance.choice(["click", "click", "confirm", "slip", "reload"]):
            case "click":
                page.sentence(index).click()
                evidence[name] ^= {index}
                page.keys("c")
                meant[name] = sorted(evidence[name])
            case "confirm":
                page.keys("c")
                meant[name] = sorted(evidence[name])
            case "slip":
                page.sentence(index).click()
                page.keys("c", "u", "u")
            case "reload":
                page.reload()
    for page in pages:
        page.reload()
        assert {name: line["evidence"] for name, line in page.downloaded().items()} == meant
