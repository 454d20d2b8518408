"""How the time and memory of `fast` grow with a corpus and with a document, and what Ray's driver does."""

import itertools
import json
import multiprocessing
import os
import random
import re
import resource
import shutil
import string
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

import dpl
from benchmarks.results import kept
from benchmarks.statistics import print_table
from benchmarks.timing import peak_megabytes
from dpl import cli
from dpl.system import cache

SIZES = (2_500, 25_000, 250_000)
SHAPES = ((500, 40), (5_000, 40), (500, 400))  # A document's sentences and questions.
_LONG_WORD = re.compile(r"\b([A-Za-z])([a-z]{5,})")

Record = dict[str, Any]


def passages(data: Path) -> Iterator[Record]:
    """RACE's passages, again and again. Each time round, every word of six letters or more is respelt."""
    documents = list(dpl.load(data / "race/train-middle.tar.gz", data / "race/dev-high.tar.gz").documents)
    random.Random(0).shuffle(documents)
    for letter in string.ascii_lowercase:
        for number, document in enumerate(documents):
            questions = [
                {
                    "id": str(n),
                    "question": respelt(question.text, letter),
                    "answer": [respelt(answer, letter) for answer in question.answers or ()],
                    "options": [respelt(option, letter) for option in question.options],
                }
                for n, question in enumerate(document.questions)
            ]
            yield {"id": f"{letter}{number}", "text": respelt(document.text, letter), "questions": questions}


def respelt(text: str, letter: str) -> str:
    """The new letter goes second, so that words which shared a stem still do."""
    return _LONG_WORD.sub(rf"\1{letter}\2", text)


def corpus_of(records: Iterable[Record], questions: int) -> Iterator[Record]:
    for record in records:
        yield record | {"questions": record["questions"][:questions]}
        if (questions := questions - len(record["questions"])) <= 0:
            return


def document_of(records: Iterable[Record], sentences: int, questions: int) -> Record:
    """Passages joined into one text, with their questions, repeated if there are too few."""
    texts: list[str] = []
    asked: list[Record] = []
    for record in records:
        texts += [sentence.text for sentence in dpl.load([record]).documents[0].sentences]
        asked += record["questions"]
        if len(texts) >= sentences:
            break
    taken = zip(range(questions), itertools.cycle(asked))
    return {"sentences": texts[:sentences], "questions": [q | {"id": str(n)} for n, q in taken]}


def write_inputs(data: Path, work: Path, sizes: Sequence[int]) -> None:
    start = list(corpus_of(passages(data), 2_500))
    inputs: dict[str, Iterable[Record]] = {str(size): corpus_of(passages(data), size) for size in sizes}
    inputs |= {f"{s}x{q}": [document_of(start, s, q)] for s, q in SHAPES}
    for name, records in inputs.items():
        with (work / f"{name}.jsonl").open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)


def denoise(file: Path, options: Sequence[str], warm: bool) -> dict[str, float]:
    """One command on an empty cache. With `warm`, starting up is not counted, since it would hide growth."""
    scratch = file.with_suffix(".scratch")
    shutil.rmtree(scratch, ignore_errors=True)
    os.environ["DPL_CACHE"] = str(scratch / "cache")
    if warm:
        dpl.denoise(dpl.sample(), preset="fast").save(scratch / "sample")
    cpu, wall = time.process_time() if warm else 0, time.perf_counter()
    with redirect_stdout(StringIO()):
        if cli.main(["denoise", str(file), "--preset", "fast", "--out", str(scratch / "run"), *options]):
            raise RuntimeError(f"denoising {file} failed")
    found = {
        "cpu": time.process_time() - cpu,
        "wall": time.perf_counter() - wall,
        "memory": peak_megabytes(resource.getrusage(resource.RUSAGE_SELF)),
        "cache": cache.size() / 2**20,
        "run": sum(part.stat().st_size for part in (scratch / "run").iterdir()) / 2**20,
    }
    shutil.rmtree(scratch)
    return found


def apart(function: Any, *arguments: Any) -> Any:
    """In a new process. A child starts with its parent's peak memory, so the parent must stay small."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def measured(work: Path, name: str, *options: str, warm: bool = False) -> dict[str, float]:
    result = work / f"{name}{''.join(options)}.json"
    return kept(result, lambda: apart(denoise, work / f"{name}.jsonl", options, warm))


def cells(found: dict[str, float], base: dict[str, float] | None) -> list[str]:
    return [
        f"{found[name]:,.{int(found[name] < 100)}f}" + (f" ({found[name] / base[name]:.2f}×)" if base else "")
        for name in ("cpu", "wall", "memory")
    ]


def main(data: Path, work: Path, sizes: Sequence[int] = SIZES) -> None:
    """Results already in `work` are kept."""
    header = ["CPU seconds", "Wall seconds", "Peak MB"]
    apart(write_inputs, data, work, sizes)
    found = [measured(work, str(size)) for size in sizes]
    rows = [
        [f"{size:,}", *cells(result, smaller), f"{result['cache']:,.0f}", f"{result['run']:,.0f}"]
        for size, result, smaller in zip(sizes, found, [None, *found], strict=False)
    ]
    print_table("`fast` on RACE, against the row above", ["Questions", *header, "Cache MB", "Run MB"], rows)
    shaped = [measured(work, f"{sentences}x{questions}", warm=True) for sentences, questions in SHAPES]
    rows = [
        [*shape, *cells(result, None if result is shaped[0] else shaped[0])]
        for shape, result in zip(SHAPES, shaped, strict=True)
    ]
    print_table("One document, against the first row", ["Sentences", "Questions", *header], rows)
    rows = [[f"{size:,}", *cells(measured(work, str(size), "--ray"), None)] for size in sizes[:2]]
    print_table("The driver alone, with `--ray`", ["Questions", *header], rows)
