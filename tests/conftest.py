import os
from dataclasses import replace

import pytest

import dpl


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test reads or fills the user's cache."""
    os.environ["DPL_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("DPL_CONCEPTNET", None)


@pytest.fixture(scope="session")
def corpus():
    """Six of the sample's documents, with their gold."""
    sample = dpl.sample()
    ids = {document.id for document in sample.documents[:6]}
    gold = {key: evidence for key, evidence in sample.gold.items() if key.document_id in ids}
    return replace(sample, documents=sample.documents[:6], gold=gold, order=())


@pytest.fixture(scope="session")
def run(corpus):
    return dpl.denoise(corpus, preset="fast")


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DPL_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def many_documents():
    """Six batches' worth. Each question's evidence is the sentence that names its crate."""
    return [
        {
            "id": f"d{d}",
            "sentences": [f"Crate c{d}x{s} holds {'spare ' * (s % 3)}rope r{s}." for s in range(125)],
            "questions": [
                {"id": f"q{q}", "question": f"What is in crate c{d}x{9 * q + d}?", "answer": f"r{9 * q + d}"}
                for q in range(8)
            ],
        }
        for d in range(6)
    ]
