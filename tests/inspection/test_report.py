import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

import dpl
from dpl.formats.gold import read_gold


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def open_report(browser, tmp_path):
    """Also fails any test in which the page logs an error or asks for anything but itself."""
    context, problems, path = browser.new_context(offline=True), [], tmp_path / "report.html"
    context.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))
    context.on("console", lambda message: problems.append(message.text))
    context.on("weberror", lambda error: problems.append(error.error))

    def open_report(run, prepare=""):
        page = context.new_page()
        page.add_init_script(prepare)
        page.goto(run.report(path).as_uri())
        return page

    yield open_report
    context.close()
    assert problems == []


def download(page, folder):
    with page.expect_download() as event:
        page.get_by_role("button", name="Download gold").click()
    event.value.save_as(path := folder / event.value.suggested_filename)
    return path


def ticked(page):
    return tuple(
        int(row.get_attribute("data-index")) for row in page.get_by_role("checkbox", checked=True).all()
    )


def listed(page):
    return page.locator("#list .text").all_text_contents()


def test_a_loaded_run_writes_the_same_report_as_a_live_one(live_and_loaded, tmp_path):
    live, loaded = live_and_loaded
    assert loaded.report() == loaded.folder / "report.html"
    assert loaded.report().read_bytes() == live.report(tmp_path / "live.html").read_bytes()


def test_writing_a_report_does_not_import_torch(sample_run, tmp_path):
    sample_run.save(tmp_path)
    code = "import sys, dpl; dpl.load_run(sys.argv[1]).report(); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
    assert (tmp_path / "report.html").is_file()


def test_an_unsaved_run_needs_a_path(sample_run):
    with pytest.raises(dpl.DplError, match="Save it first"):
        replace(sample_run, folder=None).report()


def test_corrections_survive_a_reload_and_come_back_as_gold(sample_run, open_report, tmp_path):
    page = open_report(sample_run)
    page.get_by_label("Sort").select_option("input")
    assert ticked(page) == sample_run["q1"].evidence
    page.get_by_role("checkbox").nth(6).click()
    page.locator("#list button").nth(1).click()
    page.get_by_role("button", name="Confirm as right").click()
    page.reload()
    expect(page.locator("#progress")).to_have_text("1 corrected, 1 confirmed")

    run = dpl.denoise(dpl.sample(), preset="fast", gold=download(page, tmp_path))
    assert [key[1] for key in run.summary.gold] == ["q1", "q2"]
    assert set(run["q1"].evidence) == set(sample_run["q1"].evidence) ^ {6}
    assert run["q2"].evidence == sample_run["q2"].evidence
    expect(open_report(run).locator("#progress")).to_have_text("0 corrected, 2 confirmed")


def test_corrections_are_shared_between_tabs_but_not_between_corpora(sample_run, tiny_run, open_report):
    first, second = open_report(sample_run), open_report(sample_run)
    first.keyboard.press("c")
    expect(second.locator("#progress")).to_have_text("0 corrected, 1 confirmed")
    expect(open_report(tiny_run).locator("#progress")).to_have_text("0 corrected, 0 confirmed")
    second.once("dialog", lambda dialog: dialog.accept())
    second.get_by_role("button", name="Clear", exact=True).click()
    expect(first.locator("#progress")).to_have_text("0 corrected, 0 confirmed")


def test_without_storage_it_warns_and_still_downloads(sample_run, open_report, tmp_path):
    page = open_report(
        sample_run, "Object.defineProperty(window, 'localStorage', {get() { throw Error(); }})"
    )
    page.keyboard.press("c")
    expect(page.get_by_role("alert")).to_contain_text("Download them before you leave")
    assert len(download(page, tmp_path).read_text().splitlines()) == 1


def test_the_keyboard_alone_finds_and_corrects_a_question(sample_run, open_report):
    page, evidence = open_report(sample_run), sample_run["q1"].evidence
    page.keyboard.press("/")
    page.keyboard.type(sample_run.asked[sample_run["q1"].key][1].text)
    for key in ("Enter", "ArrowDown", "Space"):
        page.keyboard.press(key)
    assert set(ticked(page)) == set(evidence) ^ {evidence[0] + 1}
    expect(page.locator("#marked")).to_have_text(f"Evidence: {', '.join(map(str, ticked(page)))}.")
    page.keyboard.press("u")
    assert ticked(page) == evidence
    for key in ("/", "Backspace", "Escape", "j", "j", "k"):
        page.keyboard.press(key)
    expect(page.locator("#question")).to_have_text(listed(page)[1])
    expect(page.locator("#passage :focus")).to_have_count(1)


def test_search_filters_and_sorting(sample_run, open_report):
    def texts(labels):
        return [sample_run.asked[label.key][1].text for label in labels]

    page = open_report(sample_run)
    by_doubt = sorted(sample_run, key=lambda label: round(label.confidence, 3))
    assert listed(page) == texts(by_doubt)[:50]
    page.get_by_label("Filter").select_option("several")
    assert listed(page) == texts(label for label in by_doubt if len(label.evidence) > 1)
    page.get_by_label("Filter").select_option("all")
    document = sample_run.corpus.documents[0]
    page.get_by_label("Search").fill(document.sentences[0].text.upper())
    assert sorted(listed(page)) == sorted(question.text for question in document.questions)
    page.get_by_label("Search").fill("no such (words")
    page.keyboard.press("Enter")
    expect(page.locator("#range")).to_have_text("No question matches")
    expect(page.locator("#detail")).to_be_hidden()


def test_markup_stays_text_and_odd_ids_come_back_whole(awkward_run, markup, open_report, tmp_path):
    page = open_report(awkward_run)
    page.get_by_label("Sort").select_option("input")
    for place in ("#names", "#question", "#answer", "#passage h3", "#passage .text", "#list", "#weights"):
        assert markup in page.locator(place).first.text_content()
    assert page.locator("img").count() == 0 and page.evaluate("window.broken") is None
    page.locator("#confirm").click(click_count=2)
    path = download(page, tmp_path)
    given = [json.loads(line)["question_id"] for line in path.read_text(encoding="utf-8").splitlines()]
    assert given == [f"q {markup}", "007", "clamped", "clamped empty", "clamped unanswered"]
    assert len(dpl.denoise(awkward_run.corpus, preset="fast", gold=path).summary.gold) == 5


def test_flags_can_be_filtered(awkward_run, open_report):
    page = open_report(awkward_run)
    assert listed(page)[-1] == "Who counts the otters?"
    for choice, count in {
        "unsupported": 2,
        "no_answer": 2,
        "gold": 3,
        "unchecked": 4,
        "corrected": 0,
    }.items():
        page.get_by_label("Filter").select_option(choice)
        assert len(listed(page)) == count, choice


def test_downloaded_gold_knows_its_question_and_what_stayed_folded(long_run, open_report, tmp_path):
    page = open_report(long_run)
    shown = {int(index) for index in page.locator(".sentence .index").all_text_contents()}
    page.locator("#confirm").click()
    ((key, gold),) = read_gold(path := download(page, tmp_path), long_run.corpus).items()
    assert gold.unseen == set(range(len(long_run[key].probabilities))) - shown != set()
    document, question = long_run.asked[key]
    for changed in (
        replace(document, questions=(replace(question, answers=("something else",)),)),
        replace(document, sentences=document.sentences[::-1]),
    ):
        with pytest.raises(dpl.DplError, match="differ"):
            read_gold(path, dpl.Corpus([changed]))


def test_a_long_document_is_folded_and_any_sentence_can_be_reached(long_run, open_report):
    page = open_report(long_run)
    expect(page.get_by_role("checkbox", name="The brass key")).to_be_in_viewport()
    assert (shown := page.get_by_role("checkbox").count()) < 20
    page.locator(".gap").last.click()
    assert page.get_by_role("checkbox").count() == shown + 100
    page.get_by_label("Search").fill("crate 2500 ")
    page.get_by_role("checkbox", name="Crate 2500 ").click()
    assert {2500, 3210} <= set(ticked(page))


def test_questions_come_a_page_at_a_time_and_a_document_is_stored_once(open_report, tmp_path):
    questions = [{"question": f"What do otters eat on day {n}?", "answer": "urchins"} for n in range(120)]
    document = {"sentences": ["Otters eat urchins.", "Kelp grows quickly."], "questions": questions}
    page = open_report(dpl.denoise([document], preset="fast", rounds=0))
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("Kelp grows quickly.") == 1
    assert len(listed(page)) == 50
    page.get_by_role("button", name="Next").click(click_count=2)
    expect(page.locator("#range")).to_have_text("101–120 of 120")
    page.keyboard.press("k")
    expect(page.locator("#range")).to_have_text("51–100 of 120")
