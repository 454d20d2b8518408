import csv
import json
import shutil

import pytest

import dpl
from dpl.cli import main
from dpl.models import Models
from dpl.runs.evaluation import evaluate_file
from dpl.stages.extracting import train_extractor

REFUND, DEPOT = "Refunds reach your card within 14 days.", "Parcels leave our depot in Bergen."
QUESTIONS = [
    {"id": "refund", "question": "How long does a refund take?", "answer": "14 days"},
    {"id": "both", "question": "What should I know?", "answer": f"{DEPOT} The shop opens at nine."},
    {"id": "wrong", "question": "", "answer": "Refunds reach your card within 30 days."},
    {"id": "lost", "question": "Xylophones?", "answer": "Zebras juggle quietly near volcanoes."},
]


@pytest.fixture
def run(folder):
    return dpl.denoise(QUESTIONS, collection=folder, preset="fast")


def lines(path):
    return list(map(json.loads, path.read_bytes().splitlines()))


def test_each_statement_is_cited_from_its_own_file(run, folder):
    (source,) = run["refund"].sources
    assert source.place == "guides/billing.md, Refunds"
    assert (folder / source.id).read_text()[slice(*source.span)] == REFUND
    cited = dict(zip(run["both"].evidence, run["both"].sources, strict=True))
    assert [[cited[i].id for i in s.evidence] for s in run["both"].statements] == [
        ["shipping.html"],
        ["hours.txt"],
    ]
    assert run["wrong"].statements[0].support == "contradicted"
    assert (run["lost"].flag, run["lost"].sources) == ("unsupported", ())
    assert "shipping.html, Parcels" in str(run.explain("both"))


def test_a_chain_is_followed_to_a_second_document():
    pages = {
        "Blue Harbour": "Blue Harbour is a film that was directed by Ida Strand.",
        "Ida Strand": "Ida Strand was born in Tromsø.",
        "Rye": "Rye is sown in autumn.",
    }
    collection = [{"id": title, "title": title, "text": text} for title, text in pages.items()]
    asked = {"question": "Where was the director of the film Blue Harbour born?", "answer": "Tromsø"}
    (label,) = dpl.denoise([asked], collection=collection, preset="fast")
    assert [source.id for source in label.sources] == ["Blue Harbour", "Ida Strand"]


def test_a_name_that_stands_elsewhere_in_the_collection_is_no_support():
    topics = [
        {"text": f"Refunds for order type {n} reach your card after our staff approve."} for n in range(12)
    ]
    collection = [{"text": REFUND}, *topics, {"id": "history", "text": "Ida Strand painted the harbour."}]
    asked = {
        "question": "How do refunds work?",
        "answer": f"{REFUND} Each cheque is signed and posted by Ida Strand.",
    }
    (label,) = dpl.denoise([asked], collection=collection, preset="fast")
    assert [statement.support for statement in label.statements] == ["supported", "unsupported"]


def test_a_text_that_is_cut_in_two_ways_is_cited_once():
    rule = "A refund of a returned parcel reaches your bank card within 14 working days of its arrival."
    collection = [{"text": f"Hello. {rule}"}, {"text": f"{rule} Goodbye."}, {"text": DEPOT}]
    (label,) = dpl.denoise(QUESTIONS[:1], collection=collection, preset="fast")
    assert len(label.probabilities) == 2 and len(label.sources) == 1


def test_embeddings_find_other_words_and_only_new_text_is_embedded(folder, monkeypatch):
    from dpl.data.settings import Settings
    from dpl.search.retrieval import retrieve

    def found():
        corpus = dpl.load([{"question": "Who delivers packages?"}], collection=folder)
        return [paragraph.id for paragraph in retrieve(corpus, Settings(), False).documents[0].paragraphs]

    assert found() == ["shipping.html"]
    embedded, encode = [], Models._encode
    monkeypatch.setattr(
        Models, "_encode", lambda m, n, texts, *a: embedded.extend(texts) or encode(m, n, texts, *a)
    )
    (folder / "hours.txt").write_text("We never close.")
    assert found() == ["shipping.html"] and embedded == ["We never close."]


def test_a_run_outlives_its_collection(run, folder, tmp_path):
    shutil.rmtree(folder)
    run.save(tmp_path / "run")
    stored = dpl.load_run(tmp_path / "run")
    assert stored.labels == run.labels
    stored.export(tmp_path / "beir", format="beir", unit="passage")
    ids = [entry["_id"] for entry in lines(tmp_path / "beir/corpus.jsonl")]
    assert ids == ["hours.txt", "shipping.html", "guides/billing.md#p0", "guides/billing.md#p1"]
    (tmp_path / "run/collection.jsonl").write_text("")
    with pytest.raises(dpl.DplError, match=r"collection\.jsonl is missing or damaged"):
        dpl.load_run(tmp_path / "run")


@pytest.mark.parametrize("unit", ["sentence", "passage"])
def test_a_copy_of_the_evidence_is_relevant_and_never_a_negative(folder, tmp_path, unit):
    shutil.copy(folder / "guides/billing.md", folder / "old.md")
    (folder / "faq.txt").write_text("Rest assured: refunds will reach the card within two weeks, as a rule.")
    (folder / "tax.txt").write_text("A tax refund is a matter for the customs office at the airport.")
    run = dpl.denoise(QUESTIONS[:1], collection=folder, preset="fast")
    assert len(run["refund"].sources) == 1
    run.export(tmp_path / "beir", format="beir", unit=unit)
    judged = (tmp_path / "beir/qrels/test.tsv").read_text().splitlines()[1:]
    assert {line.split("\t")[1].split("#")[0] for line in judged} == {"old.md", "guides/billing.md"}
    run.export(tmp_path / "ranking.jsonl", format="ranking", unit=unit)
    negatives = lines(tmp_path / "ranking.jsonl")[0]["negative"]
    assert any("customs" in text for text in negatives[:2]) and not any("reach" in text for text in negatives)


def test_gold_that_the_search_missed_counts_against_it(run, tmp_path):
    gold = [
        QUESTIONS[0] | {"gold_sources": [["guides/billing.md", REFUND], ["hours.txt", 1]]},
        QUESTIONS[1] | {"id": "renamed", "gold_sources": ["shipping.html", "hours.txt"]},
    ]
    scores = run.evaluate(gold)
    assert (scores["precision"], scores["recall"], scores["questions"]) == (100, 50, 1)
    assert (scores["source_precision"], scores["source_recall"], scores["source_questions"]) == (100, 75, 2)
    run.export(tmp_path / "labels.csv")
    assert evaluate_file(tmp_path / "labels.csv", gold[:1])["source_recall"] == 50
    for bad, cause in ((["absent.md"], "no document 'absent.md'"), ([["hours.txt", 9]], "no such sentence")):
        with pytest.raises(dpl.DplError, match=cause):
            run.evaluate([QUESTIONS[0] | {"gold_sources": bad}])


def test_gold_never_reaches_the_search_or_a_function(run, folder):
    rows = [question | {"gold": [["hours.txt", 0]]} for question in QUESTIONS]
    other = dpl.denoise(rows, collection=folder, preset="fast")
    assert other.labels == run.labels and not any(q.meta for _, q in other.corpus.questions())
    assert other.evaluate()["questions"] == 4


def test_a_correction_finds_its_sentence_after_the_collection_has_changed(folder):
    line = {"document_id": "refund", "question_id": "refund", "evidence": [7], "sentences_checksum": "k0"}
    line |= {"sentences": ["Gift cards are never refunded."], "sources": [{"id": "guides/billing.md"}]}
    label = dpl.denoise(QUESTIONS, collection=folder, preset="fast", gold=[line])["refund"]
    assert label.given_as_gold and label.evidence == (1,) and 0 in label.unseen


def test_the_commands(folder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with (folder / "asked.csv").open("w", newline="") as file:
        (writer := csv.DictWriter(file, QUESTIONS[0])).writeheader()
        writer.writerows(QUESTIONS)
    (folder / "scan.pdf").write_bytes(b"")
    (tmp_path / "queries.jsonl").write_text('{"_id": "new", "text": "When is an invoice sent?"}')
    for command in (
        "denoise docs/asked.csv --collection docs --preset fast --out docs/run",
        "apply docs/run docs/asked.csv --collection docs --out again",
        "extract docs/run queries.jsonl --collection docs --out found.jsonl",
        "export docs/run --format source --out filled.csv",
        "export docs/run --out labels.parquet",
        "review docs/run --out review.csv",
        "report docs/run",
    ):
        assert main(command.split()) == 0, capsys.readouterr().err
    assert (
        capsys.readouterr().out.count("Could not read 1 of its files or records, or not in full:\n  scan.pdf")
        == 2
    )
    assert lines(tmp_path / "again/labels.jsonl") == lines(folder / "run/labels.jsonl")
    assert lines(tmp_path / "found.jsonl")[0]["sources"][0]["heading"] == "Invoices"
    for name in ("filled.csv", "review.csv"):
        assert "guides/billing.md" in (tmp_path / name).read_text(encoding="utf-8")
    assert main(["denoise", "docs/asked.csv", "--out", "none"]) == 1
    assert "--collection" in capsys.readouterr().err


def test_a_runs_own_questions_are_held_out_though_the_search_finds_other_passages(run, folder, monkeypatch):
    taught = []

    def train(corpus, labels, *arguments):
        taught.append({label.question_id for label in labels})
        return train_extractor(corpus, labels, *arguments)

    monkeypatch.setattr("dpl.pipeline.train_extractor", train)
    # Without its answer, this question finds nothing of what the run cited.
    run.extract(QUESTIONS[1:2], collection=folder, held_out=True)
    assert len(taught) == 1 and taught[0] and "both" not in taught[0]
