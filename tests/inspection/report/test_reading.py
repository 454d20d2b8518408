"""Finding a question, and seeing it whole."""

import pytest
from playwright.sync_api import expect

import dpl

LAPTOP, PHONE = {"width": 1366, "height": 650}, {"width": 375, "height": 667}  # Less the browser's own bars.


@pytest.fixture(scope="module")
def entries_run():
    """Ten entries of four long sentences, with the evidence in the second and the last."""
    filler = "Town {0} keeps ledger {1} in a dry cellar below the market, where clerks copy it each spring."
    entries = [
        {"title": f"Town {t}", "sentences": [filler.format(t, n) for n in range(4)]} for t in range(10)
    ]
    entries[1] = {
        "title": "Oriel Vance",
        "sentences": ["Oriel Vance is a sculptor who was born in Kelmouth."],
    }
    entries[9] = {"title": "Kelmouth", "sentences": ["Kelmouth is a port on the river Tarn."]}
    question = {"question": "On which river is the birthplace of Oriel Vance?", "answer": "the river Tarn"}
    run = dpl.denoise([{"paragraphs": entries, "questions": [question]}], preset="fast")
    assert run.labels[0].evidence == (4, 33)
    return run


@pytest.fixture(scope="module")
def shop_run():
    sentences = ["The café opens at six.", "Its clientèle comes from the Straße nearby.", "החנות נסגרת בשבע."]
    questions = [
        {"question": "When does the café open?", "answer": "at six"},
        {"question": "מתי החנות נסגרת?", "answer": "בשבע."},
    ]
    other = {"text": "The mill opens at nine.", "questions": [{"question": "When?", "answer": "at nine"}]}
    return dpl.denoise([{"sentences": sentences, "questions": questions}, other], preset="fast")


def is_uncovered(locator):
    """Whether a user sees the element's first and last line, with nothing on top of them."""
    return locator.evaluate(
        """node => {
          const { left, right, top, bottom } = node.getBoundingClientRect();
          const x = (left + right) / 2;
          return [top + 2, bottom - 2].every(y => node.contains(document.elementFromPoint(x, y)));
        }"""
    )


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_question_answer_and_all_evidence_are_seen_together(entries_run, open_report, size):
    page = open_report(entries_run, size=size)
    for part in (page.locator("#question"), page.locator("#answer"), page.sentence(4), page.sentence(33)):
        assert is_uncovered(part)
    while page.locator(".gap").count():
        page.locator(".gap").first.click()
    assert page.get_by_role("checkbox").count() == 34 and page.locator("#passage h3").count() == 10


def test_no_view_is_wider_than_a_phone(awkward_run, open_report):
    page = open_report(awkward_run, size=PHONE)
    for view in ("Summary", "Weights", "Questions"):
        page.get_by_role("link", name=view, exact=True).click()
        edges = page.locator("body *:visible:not(bdi)").evaluate_all(
            "nodes => nodes.map(node => node.getBoundingClientRect().right)"
        )
        assert max(edges) <= PHONE["width"], view


def test_search_finds_separate_words_whatever_their_accents_and_shows_them(shop_run, open_report):
    page = open_report(shop_run)
    page.get_by_label("Search").fill("STRASSE clientele")
    assert len(page.listed()) == 2
    assert page.locator("#passage mark").all_text_contents() == ["clientèle", "Straße"]
    assert "clientèle" in page.locator("#list .hit mark").all_text_contents()
    for query, count in {"nine mill": 1, "nine cafe": 0, '"opens at"': 3, '"at opens"': 0, "(": 0}.items():
        page.get_by_label("Search").fill(query)
        assert len(page.listed()) == count, query
    page.keys("Enter", "Tab", "c", "j", "w")
    assert page.text("#range") == "No question matches" and page.locator("#detail").is_hidden()


def test_a_long_document_is_folded_and_any_sentence_can_be_reached(long_run, open_report):
    page = open_report(long_run)
    assert is_uncovered(page.sentence(3210)) and (shown := page.get_by_role("checkbox").count()) < 20
    page.locator(".gap").last.click()
    assert page.get_by_role("checkbox").count() == shown + 100
    page.get_by_label("Search").fill("2500 crate")
    assert is_uncovered(page.sentence(2500))
    page.sentence(2500).click()
    assert page.ticked() == (2500, 3210)


def test_reload_and_back_keep_the_filter_the_search_and_the_question(sample_run, open_report):
    def shown():
        controls = [page.get_by_label(name).input_value() for name in ("Search", "Filter", "Sort")]
        return controls, page.listed(), page.text("#question")

    page = open_report(sample_run, "")
    by_doubt = sorted(sample_run, key=lambda label: round(label.confidence, 2))
    start = shown()
    assert page.listed() == [sample_run.asked[label.key][1].text for label in by_doubt]
    page.get_by_label("Filter").select_option("several")
    page.keys("j", "j")
    filtered = shown()
    assert page.listed() == [sample_run.asked[one.key][1].text for one in by_doubt if len(one.evidence) > 1]
    page.get_by_label("Search").press_sequentially("the lamp")
    found = shown()
    page.reload()
    assert shown() == found != filtered
    page.get_by_role("link", name="Weights", exact=True).click()
    for earlier in (found, filtered, start):
        page.go_back()
        assert shown() == earlier


def test_keys_work_and_leave_the_filter_alone_after_it_is_used(harbour_run, open_report):
    page = open_report(harbour_run)
    page.get_by_label("Filter").focus()
    page.get_by_label("Filter").select_option("unchecked")
    page.keys("c", "c", "u")
    assert page.get_by_label("Filter").input_value() == "unchecked"
    assert page.progress() == "0 corrected, 1 confirmed"


def test_the_keyboard_alone_finds_explains_and_corrects_a_question(harbour_run, open_report):
    page = open_report(harbour_run)
    page.keys("/")
    page.keyboard.type("where tickets")
    page.keys("Enter", "ArrowDown", "Space", "w")
    assert page.ticked() == (2, 3) and page.text(".reasons").startswith("Not chosen")
    page.keys("/", "Backspace", "Escape", "j", "j", "k")
    assert page.text("#question") == page.listed()[1]
    expect(page.locator("#passage :focus")).to_have_count(1)


def test_right_to_left_text_runs_right_to_left(shop_run, open_report):
    page = open_report(shop_run)
    page.keys("j")
    for selector in (
        "#question",
        "#answer .text",
        '[data-index="2"] .text',
        "#list [aria-current=true] .text",
    ):
        expect(page.locator(selector)).to_have_css("direction", "rtl")
    expect(page.locator('[data-index="0"] .text')).to_have_css("direction", "ltr")


def test_markup_stays_text_and_odd_ids_come_back_whole(awkward_run, markup, open_report):
    page = open_report(awkward_run, "sort=input&search=%3Cimg")
    page.why(0)
    places = ("#names", "#question", "#answer", "#passage h3", "#passage .text", ".reasons", "#weights")
    for place in places:
        assert markup in page.locator(place).first.text_content()
    page.keys("c", "c")
    assert page.locator("img").count() == 0 and page.evaluate("window.broken") is None
    assert list(page.downloaded()) == [f"q {markup}", "007", "clamped", "clamped empty", "clamped unanswered"]
    assert len(dpl.denoise(awkward_run.corpus, preset="fast", gold=page.download()).summary.gold) == 5


def test_flags_can_be_filtered(awkward_run, open_report):
    page = open_report(awkward_run, "")
    assert page.listed()[-1] == "Who counts the otters?"
    for choice, count in {
        "unsupported": 2,
        "no_answer": 2,
        "gold": 3,
        "unchecked": 4,
        "corrected": 0,
    }.items():
        page.get_by_label("Filter").select_option(choice)
        assert len(page.listed()) == count, choice


def test_questions_come_a_page_at_a_time(open_report):
    questions = [{"question": f"What do otters eat on day {n}?", "answer": "urchins"} for n in range(120)]
    document = {"sentences": ["Otters eat urchins.", "Kelp grows quickly."], "questions": questions}
    page = open_report(dpl.denoise([document], preset="fast", rounds=0))
    assert len(page.listed()) == 50
    page.get_by_role("button", name="Next").click(click_count=2)
    assert page.text("#range") == "101–120 of 120"
    page.keys("k")
    assert page.text("#range") == "51–100 of 120"
