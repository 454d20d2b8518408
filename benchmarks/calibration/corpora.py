"""The labelled corpora that the presets are fitted on, each with its weight."""

from pathlib import Path
from typing import NamedTuple

import dpl
from benchmarks import splits, variants
from benchmarks.calibration import alterations
from benchmarks.splits import Verdicts, first
from dpl.data.corpus import Corpus

VARIANT = 0.25  # A corpus that was made from another counts for less.
WRONG = (
    0.08  # And one whose answers were all made wrong, for as little as such answers are assumed to be rare.
)


class Weighted(NamedTuple):
    corpus: Corpus
    weight: float


def with_evidence(data: Path) -> dict[str, Weighted]:
    tune = {name: splits.tune_set(data, name) for name in splits.TUNE_SETS}
    hotpotqa, multirc, xquad = tune["hotpotqa"], first(tune["multirc"], 200), first(tune["xquad-en"], 200)
    made = {
        "clapnq entries": variants.among_entries(first(tune["clapnq"], 80), hotpotqa),
        "clapnq listed": variants.listed(tune["clapnq"]),
        "hotpotqa doubled": variants.doubled(dpl.load(data / "hotpotqa/train-100.json")),
        "hotpotqa chains": variants.compared_chains(hotpotqa),
        "expmrc quoted": alterations.quoted(first(tune["expmrc"], 120), 4),
        "multirc quoted": alterations.quoted(first(multirc, 120), 4),
        "xquad quoted": alterations.quoted(first(xquad, 120), 3),
        "hotpotqa untitled": variants.untitled(first(hotpotqa, 200)),
        "multirc sections": variants.joined(multirc, 6, "sections"),
        "multirc verdicts": variants.verdicts(multirc),
        "qed entries": variants.among_entries(first(tune["qed"], 200), hotpotqa),
        "qed passages": variants.joined(first(tune["qed"], 150), 5, "passages"),
        "quotesum listed": variants.listed(tune["quotesum"]),
        "scifact claims": variants.claims(first(tune["scifact"], 200)),
        "scifact sections": variants.joined(first(tune["scifact"], 150), 10, "sections"),
        "wice claims": variants.claims(first(tune["wice"], 150)),
        "xquad entries": variants.among_entries(xquad, hotpotqa),
        "xquad verdicts": variants.verdicts(xquad),
        "qed verdicts": variants.verdicts(first(tune["qed"], 150)),
        "xquad long": variants.joined(xquad, 20),
    }
    # The last two are the only ones that need two sentences or more, whatever the question looks like.
    weights = {"xquad-de": VARIANT, "hotpotqa chains": 0.9, "multirc": 4.5, "hotpotqa": 4.0}
    real = {name: Weighted(corpus, weights.get(name, 1.0)) for name, corpus in tune.items()}
    return real | {name: Weighted(corpus, weights.get(name, VARIANT)) for name, corpus in made.items()}


def with_verdicts(data: Path, evidenced: dict[str, Weighted]) -> dict[str, tuple[Weighted, Verdicts | str]]:
    """Corpora with people's verdicts on each statement, or with one verdict that holds for all of theirs."""
    found: dict[str, tuple[Weighted, Verdicts | str]] = {}
    for name in splits.SUPPORT:
        corpus, verdicts = splits.support_set(data, name, "tune")
        found[f"{name} judged"] = Weighted(first(corpus, 150 if name == "lfqa" else 1000), 2.0), verdicts
    tune = {name: own.corpus for name, own in evidenced.items()}
    for name in ("clapnq", "quotesum", "multirc", "hotpotqa", "xquad-en", "qed", "expmrc", "entailmentbank"):
        found[name] = Weighted(tune[name], 0.5 if name in ("clapnq", "quotesum") else 1.0), "supported"
        found[f"{name} corrupted"] = Weighted(variants.corrupted(first(tune[name], 100)), WRONG), "none"
    for name in ("xquad-de", "contractnli", "scifact", "wice", "multirc verdicts"):
        found[name] = Weighted(tune[name], 0.3), "supported"
    unrelated = variants.corrupted(
        first(tune["multirc verdicts"], 100), [tune["scifact"], tune["multirc verdicts"]]
    )
    found["multirc verdicts corrupted"] = Weighted(unrelated, WRONG), "none"
    for name in ("multirc", "xquad-en", "expmrc", "hotpotqa", "contractnli"):
        quoted = alterations.quoted(first(tune[name], 200))
        found[f"{name} clauses"] = Weighted(quoted, 0.3), "supported"
        found[f"{name} quoted altered"] = Weighted(alterations.altered(quoted), 0.15), "contradicted"
        found[f"{name} quoted corrupted"] = Weighted(variants.corrupted(first(quoted, 80)), WRONG), "none"
        found[f"{name} quoted missed"] = Weighted(alterations.without_evidence(quoted), 0.15), "none"
    for name in ("xquad-en", "qed"):
        found[f"{name} missed"] = (
            Weighted(alterations.without_evidence(first(tune[name], 200)), WRONG / 2),
            "none",
        )
    for name in ("clapnq", "quotesum", "xquad-en", "qed"):
        found[f"{name} altered"] = Weighted(alterations.altered(tune[name]), 0.15), "contradicted"
    return found
