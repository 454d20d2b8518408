"""How many questions each rule makes, and a sample of them to read.

The rules were written against the training files. The sample is drawn from the development files.
"""

import json
import random
from collections import Counter
from pathlib import Path
from statistics import fmean

import dpl_readers
from dpl_readers.logic.links import document_links, is_original, links

import dpl
from benchmarks.statistics import print_table

FILES = {
    "WIQA": ["wiqa/dev-1000.hf.jsonl"],
    "QuaRel": ["quarel/dev.tsv"],
    "HotpotQA": ["hotpotqa/dev-a-300.hf.jsonl", "hotpotqa/dev-b-300.hf.jsonl"],
}
RULES = ("antonym", "negation", "double reversal", "chain")
SAMPLE, SEED = 100, 1


def main(data: Path, work: Path) -> None:
    rows, sharing = [], []
    work.mkdir(parents=True, exist_ok=True)
    for name, files in FILES.items():
        corpus = dpl.load(*(data / file for file in files))
        grown = dpl_readers.augment(corpus)
        new = [(document, question) for document, question in grown.questions() if not is_original(question)]
        made = Counter(question.meta["rule"] for _, question in new)
        turned = {link.keys[0] for link in links(grown, "symmetric")}
        rows.append([name, len(corpus), len(turned), *(made[rule] for rule in RULES), len(links(grown))])
        sharing.append([name, *(_same_evidence(grown, extra) for extra in ([], ["limited_overlap"]))])
        sample = random.Random(SEED).sample(new, min(SAMPLE, len(new)))
        lines = [json.dumps(_for_reading(*pair), ensure_ascii=False) + "\n" for pair in sample]
        (work / f"audit-{name.lower()}.jsonl").write_text("".join(lines), encoding="utf-8")
    print_table("New questions by rule", ["Data", "Questions", "Turned round", *RULES, "Links"], rows)
    print_table(
        "Symmetric pairs with the same evidence (%)", ["Data", "fast", "with limited_overlap"], sharing
    )
    print(f"The samples to read are in {work}.")


def _same_evidence(grown: dpl.Corpus, extra: list[str]) -> str:
    linked = dpl.Corpus([document for document in grown.documents if any(document_links(document))])
    run = dpl.denoise(linked, preset="fast", extra=extra, rounds=0)
    pairs = [link.keys for link in links(linked, "symmetric")]
    return f"{100 * fmean(run[a].evidence == run[b].evidence for a, b in pairs):.1f}"


def _for_reading(document: dpl.Document, question: dpl.Question) -> dict[str, object]:
    by_id = {other.id: other for other in document.questions}
    return {
        "document": document.text,
        "sources": [[by_id[id].text, by_id[id].answers] for id in question.meta["sources"]],
        "rule": question.meta["rule"],
        "question": question.text,
        "options": question.options,
        "answer": question.answers,
    }
