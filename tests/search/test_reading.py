import gzip
import json

import pytest

import dpl
from dpl.data.labels import cite
from dpl.search import markdown_files
from dpl.search.reading import read_collection
from dpl.text.passages import as_document


@pytest.fixture
def sentences(tmp_path):
    def read(name, content):
        """Each sentence with its heading and any page, once its span is shown to hold it."""
        (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        document, text = as_document("d", read_collection(path, "en").passages, "en"), dpl.document_text(path)
        found = []
        for index, sentence in enumerate(document.sentences):
            source = cite(document, index)
            assert (source.id, text[slice(*source.span)]) == (name, sentence.text)
            found.append((source.heading, sentence.text, *[source.page] * bool(source.page)))
        return found

    return read


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_markdown(sentences, tmp_path, line_end):
    code, table = (
        "```sh\n# Not a heading. Really.\n\nmake all\n```",
        "| Plan | Fee |\n|---|---|\n| Pro | 9. Or 8. |",
    )
    text = (
        "---\ntitle: Guide\ntags: [a]\n---\n- [Home](/)\n- [Set up](#set-up)\n\nWelcome, Zoë. Read on.\n\n"
        f"## *Set* `up` {{#set-up}}\n\n<!-- A secret. -->\n\n{code}\n\nPrices\n------\n\n{table}\n\n"
        "1850\n\n- 7 -\n\n"
        "<script>alert('Hello.')</script>\n\n[home]: https://example.com\n"
    )
    assert sentences("a.md", "\ufeff" + text.replace("\n", line_end)) == [
        ("Guide", "Welcome, Zoë."),
        ("Guide", "Read on."),
        ("Set up", code),
        ("Prices", table),
        ("Prices", "1850"),
    ]
    assert dpl.document_text(tmp_path / "a.md") == (tmp_path / "a.md").read_text("utf-8-sig") == text


def test_plain_text_may_be_indented_and_packed(sentences):
    assert sentences("b.txt", "Try:\n\n  # make all\n\n+---+\n|A. B|\n+---+\n\n7\n\n\f") == [
        (None, "Try:"),
        (None, "# make all"),
        (None, "+---+\n|A. B|\n+---+"),
    ]
    text = "Hours\n~~~~~\n\n    We open at nine. We close at five.\n\n2.1. Holidays\n\n2.2 We rest in July.\n"
    assert sentences("a.txt.gz", gzip.compress(text.encode())) == [
        ("Hours", "We open at nine."),
        ("Hours", "We close at five."),
        ("2.1. Holidays", "2.2 We rest in July."),
    ]


def test_html(sentences):
    page = """<meta charset=windows-1252><title>Café</title><body class="has-sidebar">
        <header>Buy now.</header><div class="top-menu">Our menu. Log in.</div><script>a = "Hi.";</script>
        <ul><li><a href="/">Home</a><li><a href="/a">About us</a></ul><p>We are <b>open</b>.<p hidden>Or not.
        <section id="the-menu"><h2>The menu<a class="headerlink" href="#">¶</a></h2>
        Soup is <a href=s>hot</a> today.
        <pre>heat(soup). Then\n\n  serve()</pre><table><tr><th>Dish<th>Price<tr><td>Soup<td>4. Or 5.</table>
        <table><tr><td><img src=tip.png><td><p>Book early. We fill up.</table></section>
        <footer>All rights reserved.</footer>"""
    assert sentences("a.HTML", page.encode("cp1252")) == [
        ("Café", "We are open."),
        ("The menu", "Soup is hot today."),
        ("The menu", "heat(soup). Then\n\n  serve()"),
        ("The menu", "Dish | Price\nSoup | 4. Or 5."),
        ("The menu", "Book early."),
        ("The menu", "We fill up."),
    ]


def test_pdf(sentences, pdf):
    code = {"family": "monospace"}
    bodies = [
        [
            ("Cleaning", 640, {"size": 16}),
            ("Care . . . . . . . . 3", 620),
            ("Rinse the filter under warm water once a month, and let the alu-", 600),
            ("minium frame dry before it goes back. Never put the filter into a", 588),
        ],
        [("dishwasher.", 640), ("reset(). Then", 610, code), ("wait()", 598, code)],
        [("Care", 640, {"weight": "bold"}), ("Descale it twice a year.", 620)],
    ]
    pages = [[("Kettle handbook", 690), *body, (f"Acme, sheet {n}", 30)] for n, body in enumerate(bodies, 1)]
    assert sentences("a.pdf", pdf(*pages)) == [
        (
            "Cleaning",
            "Rinse the filter under warm water once a month, "
            "and let the aluminium frame dry before it goes back.",
            1,
        ),
        ("Cleaning", "Never put the filter into a dishwasher.", 1),
        ("Cleaning", "reset(). Then\nwait()", 2),
        ("Care", "Descale it twice a year.", 3),
    ]


def test_a_long_section_is_cut_between_paragraphs_but_not_within_a_table(tmp_path):
    table = "| Part | Use |\n|---|---|\n" + "\n".join(
        f"| bolt {n} | holds the lid down |" for n in range(150)
    )
    (tmp_path / "a.md").write_text("# Parts\n\n" + "It is made of steel and of glass.\n\n" * 100 + table)
    *prose, last = read_collection(tmp_path, "en").passages
    assert len(prose) >= 2 and all(len(passage.text) <= 1500 for passage in prose)
    assert last.text.endswith(table) and {passage.title for passage in prose} == {"Parts"}


def test_what_cannot_be_read_is_named(folder, pdf):
    bad = {
        "broken.pdf": (b"%PDF-1.7 and no more", "damaged"),
        "empty.md": (b"", "no text"),
        "latin.txt": ("Zoë".encode("latin-1"), "UTF-8"),
        "partly.pdf": (pdf([("The first page was typed by hand.", 600)], []), "1 of its 2 pages"),
        "scan.pdf": (pdf([]), "scan"),
        "notes.docx": (b"PK", "kind of file"),
    }
    for name, (content, _) in bad.items():
        (folder / name).write_bytes(content)
    (folder / ".hidden.md").write_text("Nobody reads this.")
    collection = read_collection(folder, "en")
    assert collection.size == 4
    for line, (name, (_, cause)) in zip(collection.unread, bad.items(), strict=True):
        assert line.startswith(f"{name}: ") and cause in line
    with pytest.raises(dpl.DplError, match=r"no document that can be read\. scan\.pdf"):
        read_collection(folder / "scan.pdf", "en")
    with pytest.raises(dpl.DplError, match="no such file"):
        read_collection(folder / "absent", "en")


def test_only_a_changed_file_is_parsed_again(folder, monkeypatch):
    before, parsed, parse = read_collection(folder, "en").passages, [], markdown_files.outline
    monkeypatch.setattr(
        markdown_files, "outline", lambda text, **how: parsed.append(text) or parse(text, **how)
    )
    assert read_collection(folder, "en").passages == before
    (folder / "hours.txt").write_text("We never close.")
    assert "We never close." in [passage.text for passage in read_collection(folder, "en").passages]
    assert parsed == ["We never close."]


def test_tables_of_documents(tmp_path):
    (tmp_path / "beir/qrels").mkdir(parents=True)
    (tmp_path / "beir/corpus.jsonl").write_text(
        json.dumps({"_id": "007", "title": "Mill", "text": "It burned."})
    )
    (tmp_path / "beir/queries.jsonl").write_text(json.dumps({"_id": "q", "text": "What burned?"}))
    (tmp_path / "a.csv").write_text("Our pages\n\nID;Title;Body\n007;Mill;It burned.\n8;;\n")
    for source in (
        tmp_path / "beir",
        tmp_path / "a.csv",
        [{"id": "007", "title": "Mill", "sentences": ["It burned."]}],
    ):
        (passage,) = read_collection(source, "en").passages
        assert (passage.source, passage.title, passage.text) == ("007", "Mill", "It burned.")
    assert "row 5: the document is empty" in read_collection(tmp_path / "a.csv", "en").unread[0]
    with pytest.raises(dpl.DplError, match="'a' is already used"):
        read_collection([{"id": "a", "text": "One."}, {"id": "a", "text": "Two."}], "en")
