"""Input past a limit is refused by a process whose memory and processor time are capped."""

import gzip
import io
import json
import subprocess
import sys
import tarfile
import zipfile

import pytest

from dpl.formats import limits, load

pytest.importorskip("resource")

CAPPED = """
import resource, sys
from dpl.cli import main

resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for name in sys.argv[1:]:
    print(main(["denoise", name, "--out", "run", "--preset", "fast"]))
"""
ASKED = {"question": "Why?", "answer": "rain"}
MEGABYTE = b" " * 10**6


def document(sentences=1, questions=1, **fields):
    body = fields or {"sentences": ["It rained."] * sentences}
    return json.dumps(body | {"questions": [ASKED] * questions}).encode()


def zip_bomb():
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(limits.UNPACKED_BYTES // 10**7 + 1):
            archive.writestr(f"{number}.json", MEGABYTE * 10)
    return stream.getvalue()


def sparse_tar():
    """One byte is stored, of a file that claims a terabyte."""
    item = tarfile.TarInfo("input.json")
    item.size, item.pax_headers = 1, {"GNU.sparse.map": "0,1", "GNU.sparse.size": str(10**12)}
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w") as archive:
        archive.addfile(item, io.BytesIO(b"{"))
    return stream.getvalue()


CASES = {
    "sentence": (lambda: document(text="word " * 30_000), "limit is 100,000"),
    "question": (lambda: document().replace(b"Why?", b"y" * 100_001), "limit is 100,000"),
    "document": (lambda: document(text="It rained. " * 10**6), "limit is 10,000,000"),
    "sentences": (lambda: document(sentences=50_001), "50,001 sentences"),
    "split": (lambda: document(text="It rained. " * 100_000), "100,000 sentences"),
    "lines": (lambda: document(text="It\n" * 10**6), "1,000,000 lines"),
    "paragraphs": (lambda: document(paragraphs=[""] * 50_001), "50,001 paragraphs"),
    "questions": (lambda: document(questions=20_001), "20,001 questions"),
    "rows": (lambda: b"question,answer,context\n" + b"Why?,rain,It rained.\n" * 20_001, "row 20002"),
    "pairs": (lambda: document(10_000, 10_000), "limit is 50,000,000"),
    "nesting": (lambda: document(text="It.", x=json.loads("[" * 101 + "]" * 101)), "100 levels"),
    "brackets": (lambda: b"[" * 10**7, "100 levels"),
    "cell": (lambda: b"question,answer,contexts\nWhy?,rain," + b"[" * 10**5 + b"]" * 10**5, "100 levels"),
    "digits": (lambda: b'{"answer": ' + b"9" * 10**6 + b"}", "thousands of digits"),
    "record": (lambda: b'{"text": "' + MEGABYTE * 103, "longer than the limit of 100,000,000"),
    "gzip": (lambda: gzip.compress(MEGABYTE * 10) * 1000, "200 times"),
    "zip": (zip_bomb, "unpacks to more than 100,000,000"),
    "sparse": (sparse_tar, "unpacks to more than 100,000,000"),
}


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, (content, _) in CASES.items():
        (folder / name).write_bytes(content())
    result = subprocess.run(
        [sys.executable, "-c", CAPPED, *CASES], cwd=folder, capture_output=True, text=True
    )
    for name in CASES:
        (folder / name).unlink()
    assert result.stdout.split() == ["1"] * len(CASES) and not any(folder.iterdir()), result.stderr
    return dict(zip(CASES, result.stderr.splitlines(), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_a_refusal_names_the_file_and_the_limit(refusals, name):
    assert refusals[name].startswith(f"error: {name}") and CASES[name][1] in refusals[name]


def test_input_at_a_limit_is_read(write):
    longest = "y" * limits.SENTENCE_CHARACTERS
    content = document(sentences=limits.SENTENCES).replace(b"It rained.", longest.encode(), 1)
    (read,) = load(write(content)).documents
    assert len(read.sentences) == limits.SENTENCES and read.sentences[0].text == longest
