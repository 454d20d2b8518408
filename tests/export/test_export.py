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
    assert read_gold(tmp_path / "out.csv", corpus) == {
        label.key: label.evidence for label in labels if not label.flag
    }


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


@pytest.mark.parametrize("format", ["jsonl", "csv", "parquet"])
def test_a_question_with_an_empty_answer_comes_back_unlabelled(corpus, labels, tmp_path, format):
    export(corpus, labels, tmp_path / "out", format=format)
    assert read_gold(tmp_path / "out", corpus).keys() == {label.key for label in labels} - {("d", "none")}
    assert "none" not in to_dataset(corpus, labels)["question_id"]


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
        ({"soft": True}, {"mill#s0": 9}),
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


def test_in_beir_no_query_has_a_passages_id_and_only_likely_texts_are_relevant(tmp_path):
    passages = [{"id": id, "text": f"Carp {id} swims."} for id in ("1", "q-1", "3")]
    corpus = load({"id": "1", "question": "What swims?", "answer": "carp", "contexts": passages})
    labels = [Label(*corpus.order[0], (0,), (0.04, 0.62, 0.45), 0.5)]
    export(corpus, labels, tmp_path / "out", format="beir", unit="passage", soft=True)
    qrels = [line.split() for line in (tmp_path / "out/qrels/test.tsv").read_text().splitlines()[1:]]
    assert qrels == [["q-q-1", "1", "1"], ["q-q-1", "q-1", "6"]]
    assert lines(tmp_path / "out/queries.jsonl")[0]["metadata"]["question_id"] == "1"


def test_beir_says_when_it_pools_a_question_that_repeats(tmp_path, caplog):
    corpus = load(
        [
            {"question": "When is it due?", "answer": day, "text": f"It is due on {day}."}
            for day in ("Monday", "Friday")
        ]
    )
    export(corpus, [Label(*key, (0,), (1,), 1) for key in corpus.order], tmp_path / "out", format="beir")
    assert "`ranking`" in caplog.text


def test_a_claim_is_its_own_query(tmp_path):
    corpus = load({"claim": "The mill burned.", "text": "Fire took the mill."})
    export(corpus, [Label(*corpus.order[0], (0,), (1,), 1)], tmp_path / "out", format="pairs", ids=True)
    assert lines(tmp_path / "out") == [
        {"anchor": "The mill burned.", "positive": "Fire took the mill."} | corpus.order[0]._asdict()
    ]


def test_eraser_follows_its_specification(corpus, labels, tmp_path):
    folder = tmp_path / "out"
    export(corpus, labels, folder, format="eraser", soft=True)
    documents = {row["docid"]: row["document"].split("\n") for row in lines(folder / "docs.jsonl")}
    annotations = lines(folder / "train.jsonl")
    assert lines(folder / "val.jsonl") == lines(folder / "test.jsonl") == []
    assert len({annotation["annotation_id"] for annotation in annotations}) == 3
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
    manual = (Path(__file__).parents[2] / "docs" / "gold.md").read_text(encoding="utf-8")
    config = re.search("<View>.*</View>", manual, re.DOTALL)[0]
    control = ElementTree.fromstring(config).find("Labels")
    assert set(re.findall(r"\$(\w+)", config)) <= tasks[0]["data"].keys()
    (region,) = tasks[0]["predictions"][0]["result"]
    assert (region["from_name"], region["to_name"]) == (control.get("name"), control.get("toName"))
    assert region["value"]["labels"] == [label.get("value") for label in control]
    with pytest.raises(DplError, match="no question has gold"):
        read_gold(tasks, corpus)

    tasks[0]["annotations"] = [{"result": []}, {"result": [region]}]
    value = region["value"]
    value["end"] += 5  # The mouse strays into the next sentence.
    value["text"] = tasks[0]["data"]["text"][value["start"] : value["end"]]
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
