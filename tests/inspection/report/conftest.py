import itertools
import json
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

import dpl

LAPTOP = {"width": 1366, "height": 768}


class Report:
    """An open report, and what a user does with it. Anything else is asked of Playwright's page."""

    def __init__(self, page, folder):
        self.page, self._folder = page, folder

    def __getattr__(self, name):
        return getattr(self.page, name)

    def text(self, selector):
        return self.page.locator(selector).inner_text()

    def sentence(self, index):
        return self.page.locator(f'.sentence[data-index="{index}"]')

    def ticked(self):
        boxes = self.page.get_by_role("checkbox", checked=True)
        return tuple(boxes.evaluate_all("boxes => boxes.map(box => Number(box.dataset.index))"))

    def listed(self):
        return self.page.locator("#list .text").all_text_contents()

    def progress(self):
        return self.page.locator("#progress").text_content()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def why(self, index):
        self.sentence(index).locator("+ .why").click()
        return self.page.locator(f'.row:has([data-index="{index}"]) + .reasons').inner_text()

    def download(self):
        with self.page.expect_download() as event:
            self.page.get_by_role("button", name="Download gold").click()
        event.value.save_as(path := self._folder / f"gold-{len(list(self._folder.iterdir()))}.jsonl")
        return path

    def downloaded(self):
        lines = map(json.loads, self.download().read_text(encoding="utf-8").splitlines())
        return {line["question_id"]: line for line in lines}

    def load(self, path):
        self.page.evaluate("say()")
        with self.page.expect_file_chooser() as event:
            self.page.get_by_role("button", name="Load gold", exact=True).click()
        event.value.set_files(path)
        self.page.locator("#message").wait_for()
        return self.text("#message")


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def open_report(browser, tmp_path):
    """Each report is a file of its own. A test fails if a page logs an error, or asks for anything else."""
    context, problems, numbers = browser.new_context(offline=True, viewport=LAPTOP), [], itertools.count()
    context.set_default_timeout(10_000)
    own = f"{tmp_path.as_uri()}/report-"
    context.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
    context.on("console", lambda message: problems.append(message.text))
    context.on("weberror", lambda error: problems.append(error.error))

    def open_report(run, address="sort=input", prepare="", size=None):
        page = context.new_page()
        page.add_init_script(prepare)
        if size:
            page.set_viewport_size(size)
        page.goto(f"{run.report(tmp_path / f'report-{next(numbers)}.html').as_uri()}#{address}")
        return Report(page, tmp_path)

    yield open_report
    context.close()
    assert problems == []


@pytest.fixture(scope="session")
def harbour():
    """Rows with no ids. Each answer's evidence is one sentence: 0, 2 and 4."""
    sentences = [
        "The ferry leaves the north pier at seven.",
        "Gulls gather on the roof.",
        "Tickets are sold in the blue kiosk.",
        "Rain fell all week.",
        "Bicycles travel on the lower deck.",
    ]
    asked = {
        "When does the ferry leave the north pier?": "at seven",
        "Where are tickets sold?": "in the blue kiosk",
        "Where do bicycles travel?": "on the lower deck",
    }
    return [{"sentences": sentences, "questions": [{"question": q, "answer": a} for q, a in asked.items()]}]


@pytest.fixture(scope="session")
def harbour_run(harbour):
    run = dpl.denoise(harbour, preset="fast")
    assert [label.evidence for label in run] == [(0,), (2,), (4,)]
    return run


@pytest.fixture(scope="session")
def kettle():
    sentences = [
        "The kettle holds 2 litres.",
        "Its handle is oak.",
        "The guarantee lasts 5 years.",
        "The lid opens by hand.",
    ]
    long = "The kettle holds 2 litres. The guarantee lasts 8 years. Buyers also win a weekend in Lisbon."
    questions = [
        {"id": "long", "question": "What should I know about the kettle?", "answer": long},
        {"id": "handle", "question": "What is the handle made of?", "answer": "oak"},
        {"id": "stray", "question": "Which senator vetoed the tariff?", "answer": "Old Governor Bram Quill"},
    ]
    return [{"id": "kettle", "sentences": sentences, "questions": questions}]


@pytest.fixture(scope="session")
def kettle_run(kettle):
    return dpl.denoise(kettle, preset="fast")
