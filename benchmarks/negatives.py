"""How often exported negatives are really evidence, and what a retriever learns from the `ranking` export."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import dpl

DOMAINS = ("clapnq", "contractnli", "entailmentbank", "expmrc", "qed", "quotesum", "scifact", "wice")
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def exported(run: dpl.Run, format: str, unit: str = "sentence") -> list[dict[str, Any]]:
    with TemporaryDirectory() as folder:
        run.export(path := Path(folder, "rows.jsonl"), format=format, unit=unit, ids=True)
        return list(map(json.loads, path.read_bytes().splitlines()))


def false_negatives(data: Path) -> None:
    files = {name: [data / f"domains/{name}.report.jsonl"] for name in DOMAINS} | {
        "multirc": [data / "multirc/dev.json"],
        "hotpotqa": sorted(data.glob("hotpotqa/dev-*.jsonl")),
    }
    print("| Data | Gold evidence | From its own document |\n|---|---|---|")
    for name, paths in files.items():
        run = dpl.denoise(dpl.load(*paths), preset="fast")
        rows, gold, own = exported(run, "triplets"), 0, 0
        for row in rows:
            key = dpl.Key(row["document_id"], row["question_id"])
            sentences = [sentence.text.strip() for sentence in run.asked[key][0].sentences]
            gold += any(sentences[index] == row["negative"] for index in run.corpus.gold[key])
            own += row["negative"] in sentences
        print(f"| {name} | {gold / len(rows):.1%} | {own / len(rows):.0%} |", flush=True)


def ranking(data: Path) -> None:
    """Train as the manual does. Score on other contracts' gold, against every other sentence of each."""
    from datasets import Dataset
    from sentence_transformers import SentenceTransformer, SentenceTransformerTrainer
    from sentence_transformers import SentenceTransformerTrainingArguments as Arguments
    from sentence_transformers.sentence_transformer.evaluation import RerankingEvaluator
    from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss

    class Evaluator(RerankingEvaluator):
        def embed_inputs(self, model: Any, texts: Any, *arguments: Any, **options: Any) -> Any:
            """Each contract comes with a dozen questions, and is encoded once."""
            rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
            return super().embed_inputs(model, list(rows), *arguments, **options)[[rows[t] for t in texts]]

    train, test = (dpl.load(data / f"domains/contractnli.{part}.jsonl") for part in ("tune", "report"))
    samples = []
    for document, question in test.questions():
        gold = test.gold[dpl.Key(document.id, question.id)]
        texts = [(index in gold, sentence.text) for index, sentence in enumerate(document.sentences)]
        positive, negative = ([text for is_gold, text in texts if is_gold == side] for side in (True, False))
        samples.append({"query": question.text, "positive": positive, "negative": negative})
    runs = {
        "nothing": None,
        "labels of `fast`": lambda: dpl.denoise(train, preset="fast"),
        "labels of `default`": lambda: dpl.denoise(train),
        "gold": lambda: dpl.denoise(replace(train, gold={}), preset="fast", gold=train),
    }
    print("| Trained on | MAP | MRR@10 |\n|---|---|---|")
    for name, denoise in runs.items():
        model = SentenceTransformer(ENCODER, device="cpu")
        if denoise:
            triplets = Dataset.from_list(
                [
                    {"anchor": row["query"], "positive": positive, "negative": negative}
                    for row in exported(denoise(), "ranking")
                    for positive, negative in zip(row["positive"], row["negative"], strict=False)
                ]
            )
            with TemporaryDirectory() as folder:
                options = {"batch_sampler": "no_duplicates", "save_strategy": "no", "disable_tqdm": True}
                arguments = Arguments(folder, num_train_epochs=1, **options)
                loss = MultipleNegativesRankingLoss(model)
                SentenceTransformerTrainer(model, arguments, triplets, loss=loss).train()
        scores = Evaluator(samples)(model)
        print(f"| {name} | {100 * scores['map']:.1f} | {100 * scores['mrr@10']:.1f} |", flush=True)


def main(data: Path, work: Path | None = None) -> None:
    false_negatives(data)
    ranking(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
