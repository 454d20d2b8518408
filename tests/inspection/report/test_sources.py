"""Evidence that was found in a collection."""

import shlex
from dataclasses import replace
from pathlib import Path

import pytest

import dpl
from dpl.cli import main
from dpl.inspection.report.page_data import page_data

BILLING = (
    "# Billing\n\n## Refunds\n\nA refund reaches your card within 14 days. Gift cards are never refunded.\n"
)
QUESTIONS = "question,answer\nHow long does a refund take?,14 days\nWho vetoed tariffs?,Governor Quill\n"


@pytest.fixture
def handbook_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("handbook/guides").mkdir(parents=True)
    Path("handbook/guides/billing.md").write_text(BILLING)
    Path("handbook/prices.docx").write_bytes(b"PK\x03\x04")
    Path("questions.csv").write_text(QUESTIONS)
    assert main(shlex.split("denoise questions.csv --collection handbook --preset fast --out run")) == 0
    return dpl.load_run("run")


def test_evidence_names_its_file_and_heading_and_unread_files_are_listed(handbook_run, open_report):
    page = open_report(handbook_run)
    assert page.locator("#passage h3").all_text_contents() == ["guides/billing.md, Refunds"]
    page.keys("j")
    assert "No evidence was found" in page.text("#asked")
    assert "prices.docx" in page.locator("#summary details").text_content()


def test_a_passage_that_crosses_a_page_names_each_page(handbook_run):
    document = handbook_run.corpus.documents[0]
    sentences = tuple(replace(s, meta={"page": 7 + n}) for n, s in enumerate(document.sentences))
    documents = [replace(document, sentences=sentences), *list(handbook_run.corpus.documents)[1:]]
    run = replace(handbook_run, corpus=replace(handbook_run.corpus, documents=documents))
    headings = page_data(run)["documents"][0][2]
    assert headings == [[n, f"guides/billing.md, page {7 + n}, Refunds"] for n in range(2)]


def test_a_correction_outlasts_a_change_to_the_collection(handbook_run, open_report):
    def ticked_texts(page):
        return page.locator("[aria-checked=true] .text").all_text_contents()

    first = open_report(handbook_run)
    first.sentence(1).click()
    meant, gold = ticked_texts(first), first.download()
    command = shlex.split(first.text("#message code"))[1:-1]
    Path("handbook/guides/billing.md").write_text(BILLING.replace("A refund", "Ask us first. A refund"))

    changed = dpl.denoise("questions.csv", collection="handbook", preset="fast")
    page = open_report(changed)
    assert page.ticked() == (1, 2) and ticked_texts(page) == meant
    page.evaluate("localStorage.clear()")
    page.reload()
    assert page.load(gold) == "Loaded 1 question." and ticked_texts(page) == meant

    assert main([*command, str(gold)]) == 0
    page = open_report(dpl.load_run("run-2"))
    assert ticked_texts(page) == meant and page.text("#confidence") == "Given as gold"

    Path("handbook/guides/billing.md").write_text(BILLING.replace("Gift cards", "Vouchers"))
    page = open_report(dpl.denoise("questions.csv", collection="handbook", preset="fast"))
    assert "did not find all of its sentences" in page.text("#standing")
