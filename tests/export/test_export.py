import csv
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import datasets
import pandas as pd
import pytest

from dpl.data.labels import Label
from dpl.errors import DplError
from dpl.export import FORMATS, export, to_dataset
from dpl.formats import load
from dpl.formats.gold import read_gold


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_jsonl_holds_the_labels_above_the_threshold(corpus, labels, tmp_path):
    assert export(corpus, labels, tmp_path / "out.jsonl", min_confidence=0.6) == 3
    assert list(map(Label.from_record, lines(tmp_path / "out.jsonl"))) == [*labels[:2], labels[3]]


def test_csv_opens_in_pandas_and_has_no_formula(corpus, labels, tmp_path):
    export(corpus, labels, tmp_path / "out.csv", soft=True)
    table = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False)
    assert list(table["answer"]) == ["Zoë", "'=1+1", "", ""]
    assert not any(cell.startswith(tuple("=+-@")) for cell in table.to_numpy().ravel())
    assert json.loads(table["probabilities"][0]) == list(labels[0].probabilities)
    assert read_gold(tmp_path / "out.csv", corpus) == {label.key: label.evidence for label in labels}


@pytest.mark.parametrize("soft", [False, True])
def test_parquet_and_datasets_hold_a_target_for_each_sentence(corpus, labels, tmp_path, soft, monkeypatch):
    monkeypatch.setattr("dpl.export.tables._ROWS_AT_ONCE", 3)
    export(corpus, labels, tmp_path / "out.parquet", soft=soft)
    export(corpus, labels, tmp_path / "saved", format="dataset", soft=soft)
    rows = to_dataset(corpus, labels, soft=soft).to_list()
    assert rows[0]["labels"] == (list(labels[0].probabilities) if soft else [1, 0, 0, 0, 0, 0])
    assert len(rows[0]["document_sentences"]) == 6
    assert rows[1]["paragraph_ids"] == ["mill", "river"]
    assert datasets.load_from_disk(tmp_path / "saved").to_list() == rows
    assert datasets.Dataset.from_pandas(pd.read_parquet(tmp_path / "out.parquet")).to_list() == rows


def test_a_negative_is_the_closest_text_that_is_improbable_and_lacks_the_answer(corpus, labels, tmp_path):
    assert export(corpus, labels, tmp_path / "out", format="triplets") == 3
    assert lines(tmp_path / "out")[0] == {
        "anchor": "Who built the mill?",
        "positive": "Zoë built the mill.",
        "negative": "The mill was built of stone.",
    }


def test_a_negative_shares_the_questions_subject_not_its_grammar(tmp_path):
    sentences = [
        "Lightning struck.",
        "Why did it do that?",
        "Several mills stood by the river in those days.",
    ]
    corpus = load({"sentences": sentences, "question": "Why did the mill burn?", "answer": "lightning"})
    export(corpus, [Label(*corpus.order[0], (0,), (1, 0, 0), 1)], tmp_path / "out", format="triplets")
    assert lines(tmp_path / "out")[0]["negative"] == sentences[2]


def test_negatives_come_from_other_documents_when_no_passage_is_safe(corpus, labels, tmp_path):
    export(corpus, labels[:1], tmp_path / "out", format="triplets", unit="passage")
    (row,) = lines(tmp_path / "out")
    assert row["positive"].endswith("Zoë also built a barn.")
    assert row["negative"] == "Rye grows by the mill."


@pytest.mark.parametrize(
    ("format", "soft", "loss"),
    [
        ("pairs", False, "MultipleNegativesRankingLoss"),
        ("pairs", True, "CoSENTLoss"),
        ("triplets", False, "TripletLoss"),
        ("triplets", True, "MarginMSELoss"),
    ],
)
def test_sentence_transformers_trains_on_pairs_and_triplets(corpus, labels, tmp_path, format, soft, loss):
    import sentence_transformers as st
    from sentence_transformers.sentence_transformer import losses, modules
    from tokenizers import Tokenizer, models, pre_tokenizers

    tokenizer = Tokenizer(models.WordLevel({"?": 0, "mill": 1, "built": 2, "Rye": 3}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    model = st.SentenceTransformer(
        modules=[modules.StaticEmbedding(tokenizer, embedding_dim=4)], device="cpu"
    )
    export(corpus, labels, tmp_path / "out.jsonl", format=format, soft=soft)
    data = datasets.Dataset.from_json(str(tmp_path / "out.jsonl"), cache_dir=str(tmp_path / "cache"))
    settings = st.SentenceTransformerTrainingArguments(
        str(tmp_path), max_steps=1, use_cpu=True, report_to="none"
    )
    trainer = st.SentenceTransformerTrainer(
        model, settings, train_dataset=data, loss=getattr(losses, loss)(model)
    )
    assert trainer.train().training_loss > 0


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"mill#s0": 1}),
        ({"soft": True}, {"mill#s0": 9, "river#s1": 4}),
        ({"unit": "passage"}, {"mill": 1}),
    ],
)
def test_beir_follows_its_specification(corpus, labels, tmp_path, options, expected):
    assert export(corpus, labels, tmp_path / "out", format="beir", **options) == 3
    entries, queries = lines(tmp_path / "out/corpus.jsonl"), lines(tmp_path / "out/queries.jsonl")
    header, *qrels = csv.reader((tmp_path / "out/qrels/test.tsv").read_text().splitlines(), delimiter="\t")
    assert header == ["query-id", "corpus-id", "score"]
    assert all(entry.keys() == {"_id", "title", "text"} and entry["text"] for entry in entries)
    assert {row[1] for row in qrels} <= {entry["_id"] for entry in entries}
    assert {row[0] for row in qrels} == {query["_id"] for query in queries} == {"d:007", "d:5-10", "e:007"}
    assert {id: int(score) for query, id, score in qrels if query == "d:007"} == expected


def test_eraser_follows_its_specification(corpus, labels, tmp_path):
    folder = tmp_path / "out"
    export(corpus, labels, folder, format="eraser", soft=True)
    documents = {row["docid"]: row["document"].split("\n") for row in lines(folder / "docs.jsonl")}
    annotations = lines(folder / "train.jsonl")
    assert lines(folder / "val.jsonl") == lines(folder / "test.jsonl") == []
    assert len({annotation["annotation_id"] for annotation in annotations}) == 4
    assert set(annotations[1]) == {
        "annotation_id",
        "query",
        "query_type",
        "classification",
        "docids",
        "evidences",
    }
    tokens = " ".join(documents["d"]).split(" ")
    (group,) = annotations[1]["evidences"]
    for span, index in zip(group, labels[1].evidence, strict=True):
        text = corpus.documents[0].sentences[index].text
        assert " ".join(tokens[span["start_token"] : span["end_token"]]) == span["text"] == text
        assert documents[span["docid"]][span["start_sentence"] : span["end_sentence"]] == [text]
    (rationale,) = lines(folder / "train_predictions.jsonl")[1]["rationales"]
    assert len(rationale["soft_rationale_predictions"]) == len(tokens)
    assert len(rationale["soft_sentence_predictions"]) == len(documents["d"])


def test_label_studio_tasks_fit_the_config_and_come_back_as_gold(corpus, labels, tmp_path):
    export(corpus, labels, tmp_path / "tasks.json", format="label-studio")
    tasks = json.loads((tmp_path / "tasks.json").read_text(encoding="utf-8"))
    manual = (Path(__file__).parents[2] / "docs" / "exporting.md").read_text(encoding="utf-8")
    config = re.search("<View>.*</View>", manual, re.DOTALL)[0]
    control = ElementTree.fromstring(config).find("Labels")
    assert set(re.findall(r"\$(\w+)", config)) <= tasks[0]["data"].keys()
    (region,) = tasks[0]["predictions"][0]["result"]
    assert (region["from_name"], region["to_name"]) == (control.get("name"), control.get("toName"))
    assert region["value"]["labels"] == [label.get("value") for label in control]
    with pytest.raises(DplError, match="no question has gold"):
        read_gold(tasks, corpus)

    tasks[0]["annotations"] = [{"result": []}, {"result": [region]}]
    region["value"]["end"] += 5  # The mouse strays into the next sentence.
    tasks[1]["annotations"] = [{"result": [], "was_cancelled": True}]
    tasks[2]["annotations"] = [{"result": []}]
    assert read_gold(tasks, corpus) == {("d", "007"): (0,), ("d", "none"): ()}
    minimal = tasks[0]["data"] | {"annotator": 1, "annotation_id": 1, "evidence": [region["value"]]}
    assert read_gold([minimal], corpus) == {("d", "007"): (0,)}


@pytest.mark.parametrize("format", FORMATS)
def test_a_refused_export_leaves_nothing(corpus, labels, tmp_path, format):
    with pytest.raises(DplError, match=r"The highest is 0\.90"):
        export(corpus, labels[:3], tmp_path / "out", format=format, min_confidence=0.95)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Cannot tell the format"),
        ({"format": "xml"}, "Unknown format"),
        ({"format": "beir", "unit": "word"}, "Unknown unit"),
        ({"format": "csv", "unit": "passage"}, "by sentence"),
        ({"format": "csv", "min_confidence": 80}, "from 0 to 1"),
        ({"format": "source"}, "did not come from a file"),
    ],
)
def test_bad_options(corpus, labels, tmp_path, options, message):
    with pytest.raises(DplError, match=message):
        export(corpus, labels, tmp_path / "out", **options)
