"""Citations from a collection: their accuracy, by kind of file, at scale, and to train a retriever."""

import html
import json
import random
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import dpl
from benchmarks import timing
from benchmarks.collection_sets import PUBLIC, Task, public
from benchmarks.negatives import ENCODER, exported
from dpl.text import words


def accuracy(data: Path, work: Path, presets: tuple[str, ...] = ("fast", "default")) -> None:
    print(
        "| Collection | Preset | Sentence F1 | Precision | Recall | F1 of the documents cited |\n"
        + "|---" * 6
        + "|"
    )
    for name in PUBLIC:
        for preset in presets:
            task = public(data, name, "report")
            scores = dpl.denoise(task.questions, collection=task.documents, preset=preset).evaluate()
            figures = (f"{scores[measure]:.1f}" for measure in ("f1", "precision", "recall", "source_f1"))
            print(f"| {name} | `{preset}` | {' | '.join(figures)} |", flush=True)


def file_kinds(data: Path, work: Path, part: str = "report") -> None:
    """The manual as one file. A section is known by its heading and the words of the cited sentence."""
    task = public(data, "emanual", part)
    sections = {document["id"]: document for document in task.documents}
    print("| The manual as | The right section is cited |\n|---|---|")
    for kind, collection in _written(task, work / "manual").items():
        run, hits = dpl.denoise(task.questions, collection=collection, preset="fast"), []
        for label, question in zip(run, task.questions, strict=True):
            section = sections[question["gold"][0][0]]
            held = set(words.split(" ".join(section["sentences"])))
            cited = zip(
                label.sources, (run.asked[label.key][0].sentences[i] for i in label.evidence), strict=True
            )
            hits.append(
                any(
                    words.split(source.heading or "") == words.split(section["title"])
                    and fmean(word in held for word in words.split(sentence.text)) > 0.8
                    for source, sentence in cited
                )
            )
        print(f"| {kind} | {fmean(hits):.1%} |", flush=True)


def _written(task: Task, folder: Path) -> dict[str, Any]:
    from playwright.sync_api import sync_playwright

    folder.mkdir(exist_ok=True)
    sections = [(document["title"], " ".join(document["sentences"])) for document in task.documents]
    (folder / "tv.md").write_text("".join(f"## {title}\n\n{text}\n\n" for title, text in sections), "utf-8")
    menu = "".join(f"<li><a href='#{n}'>{html.escape(title)}</a>" for n, (title, _) in enumerate(sections))
    body = "".join(f"<h2>{html.escape(title)}</h2><p>{html.escape(text)}</p>" for title, text in sections)
    head = "<title>Television manual</title><style>@media print { ul { display: none } }</style>"
    (folder / "tv.html").write_text(page := f"{head}<ul>{menu}</ul>{body}", "utf-8")
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        tab.set_content(page)
        margin = dict.fromkeys(("top", "bottom", "left", "right"), "2cm")
        tab.pdf(path=folder / "tv.pdf", display_header_footer=True, margin=margin)
    files = {"Markdown": "tv.md", "HTML": "tv.html", "PDF": "tv.pdf"}
    return {"Records": task.documents} | {kind: folder / name for kind, name in files.items()}


def scale(data: Path, work: Path, sizes: tuple[int, ...] = (100_000, 1_000_000)) -> None:
    """SciFact's abstracts, among passages of four of their sentences each, with one word in five changed."""
    documents, questions = public(data, "scifact", "tune")
    questions += public(data, "scifact", "report").questions
    asked = [{"question": q["question"], "answer": q["answer"]} for q in (2 * questions)[:1000]]
    (work / "questions.jsonl").write_text("\n".join(map(json.dumps, asked)))
    sentences = [sentence.split() for document in documents for sentence in document["sentences"]]
    print("| Passages | CPU seconds | Memory |\n|---|---|---|")
    for size in sizes:
        chance = random.Random(0)
        with (work / "passages.jsonl").open("w") as file:
            for document in documents:
                print(
                    json.dumps({**document, "sentences": None, "text": " ".join(document["sentences"])}),
                    file=file,
                )
            for number in range(size - len(documents)):
                text = [word for sentence in chance.sample(sentences, 4) for word in sentence]
                text[1::5] = chance.choices(chance.choice(sentences), k=len(text[1::5]))
                text[0] += f"x{chance.randrange(size)}"  # The vocabulary grows, as a real one does.
                print(json.dumps({"id": f"p{number}", "text": " ".join(text)}), file=file)
        with TemporaryDirectory(dir=work) as folder:
            command = ["denoise", work / "questions.jsonl", "--collection", work / "passages.jsonl"]
            cost = timing.python(
                "-m", "dpl", *command, "--preset", "fast", "--out", Path(folder, "run"), cache=Path(folder)
            )
        print(f"| {size:,} | {cost.seconds:.0f} | {cost.megabytes / 1024:.2f} GB |", flush=True)


def retriever(data: Path, work: Path, name: str = "emanual") -> None:
    """Trained on the tuning queries' triplets, and scored on the report queries' gold documents."""
    from datasets import Dataset
    from sentence_transformers import SentenceTransformer, SentenceTransformerTrainer
    from sentence_transformers import SentenceTransformerTrainingArguments as Arguments
    from sentence_transformers.sentence_transformer.evaluation import InformationRetrievalEvaluator
    from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss

    train, test = (public(data, name, part) for part in ("tune", "report"))
    evaluator = InformationRetrievalEvaluator(
        {q["id"]: q["question"] for q in test.questions},
        {document["id"]: " ".join(document["sentences"]) for document in test.documents},
        {q["id"]: {id for id, _ in q["gold"]} for q in test.questions},
    )
    run = dpl.denoise(train.questions, collection=train.documents, preset="fast")
    teachers: dict[str, Callable[[], list[dict[str, str]]]] = {
        "Nothing": list,
        "The search's top hit": lambda: _top_hits(run),
        "dpl's triplets": lambda: exported(run, "triplets", unit="passage"),
    }
    print("| Trained on | nDCG@10 | MRR@10 |\n|---|---|---|")
    for teacher, rows in teachers.items():
        model = SentenceTransformer(ENCODER, device="cpu")
        model.max_seq_length = 128
        if triplets := [
            {column: row[column] for column in ("anchor", "positive", "negative")} for row in rows()
        ]:
            with TemporaryDirectory() as folder:
                options = {"batch_sampler": "no_duplicates", "save_strategy": "no", "disable_tqdm": True}
                arguments = Arguments(folder, num_train_epochs=1, **options)
                loss = MultipleNegativesRankingLoss(model)
                SentenceTransformerTrainer(model, arguments, Dataset.from_list(triplets), loss=loss).train()
        scores = evaluator(model)
        figures = (f"{100 * scores[f'cosine_{measure}@10']:.1f}" for measure in ("ndcg", "mrr"))
        print(f"| {teacher} | {' | '.join(figures)} |", flush=True)


def _top_hits(run: dpl.Run) -> list[dict[str, str]]:
    """BM25's first passage for the question with its answer is the positive, and its tenth the negative."""
    from dpl.search.index import Index, best
    from dpl.search.retrieval import queries

    assert run.corpus.collection
    index, rows = Index(run.corpus.collection.passages, "en", None), []
    for _, question in run.corpus.questions():
        hits = [
            index.passages[row].text
            for row in best(index.by_words(index.terms(queries(question, "en")[0])), 10)
        ]
        rows.append({"anchor": question.text, "positive": hits[0], "negative": hits[-1]})
    return rows


def main(data: Path, work: Path) -> None:
    for table in (accuracy, file_kinds, scale, retriever):
        table(data, work)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
