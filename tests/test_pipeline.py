import gc
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import dpl
from dpl.functions import batches
from dpl.system import cache, disk_lists


def denoise(corpus, **options):
    return dpl.denoise(corpus, preset="fast", **options)


@dpl.labeling_function
def never(x):
    return None


@dpl.labeling_function(kind="score")
def no_score(x):
    return None


@dpl.factor
def flat(candidates, sets):
    return np.zeros(len(sets))


def test_one_question():
    text = "Urchins graze on kelp. Otters eat urchins. Kelp shelters young fish."
    question = {"question": "What shelters young fish?", "answer": "Kelp"}
    (label,) = denoise([{"text": text, "questions": [question]}], evidence_size=1)
    assert label.evidence == (2,) and label.probabilities[2] > 0.5 > max(label.probabilities[:2])


@pytest.mark.parametrize("size", [None, 3])
def test_one_sentence(size):
    question = {"question": "Who eats urchins?", "answer": "Otters"}
    (label,) = denoise([{"text": "Otters eat urchins.", "questions": [question]}], evidence_size=size)
    assert label.evidence == (0,) and label.confidence > 0.9


def test_one_function_decides_alone(corpus, run):
    third = dpl.labeling_function(name="third", weight=3)(lambda x: x.sentence.index == 2)
    alone = denoise(corpus, drop=run.summary.built_in, extra=[third], evidence_size=1)
    assert list(alone.weights.index) == ["third"]
    assert {label.evidence for label in alone if not label.flag} == {(2,)}


def test_no_function_at_all_is_refused(corpus, run):
    with pytest.raises(dpl.DplError, match="no labeling function"):
        denoise(corpus, drop=run.summary.built_in)


def test_functions_that_never_fire_change_nothing(corpus, run):
    silent = denoise(corpus, extra=[never, no_score, flat])
    for label, expected in zip(silent, run, strict=True):
        assert label.evidence == expected.evidence
        assert label.probabilities == pytest.approx(expected.probabilities, abs=2e-3)
    rows = silent.weights.loc[["never", "no_score"]]
    assert (rows.coverage == 0).all() and (rows.weight == rows.prior).all()


def test_the_same_labels_come_with_or_without_the_cache(corpus, empty_cache):
    corpus, options = replace(corpus, documents=corpus.documents[:3]), {"extra": [dpl.keywords("the")]}
    first, cached = (dpl.denoise(corpus, **options) for _ in range(2))
    cache.clear()
    assert first.labels == cached.labels == dpl.denoise(corpus, **options).labels


def test_fast_never_imports_torch():
    run = "dpl.denoise(dpl.sample(), preset='fast', extra=[dpl.keywords('the')])"
    code = f"import sys, dpl; {run}; print(*sys.modules)"
    assert not {"torch", "spacy"} & set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )


def test_pretrained_models_see_only_the_questions_in_doubt():
    run, fast = dpl.denoise(dpl.sample()), denoise(dpl.sample())
    asked = run.votes["embedding_similarity"].notna().groupby("question_id").any()
    confidences = [[fast[name].confidence for name in asked.index[asked == side]] for side in (True, False)]
    assert 0 < asked.mean() < 0.5 and np.mean(confidences[0]) < np.mean(confidences[1]) - 0.05


def test_gold_in_the_input_never_changes_labels(corpus, run, tmp_path, monkeypatch):
    for name, gold in {"none": {}, "wrong": dict.fromkeys(corpus.gold, (0, 3))}.items():
        monkeypatch.setenv("DPL_CACHE", str(tmp_path / name))
        replace(corpus, gold=gold).save(tmp_path / "input.jsonl")
        assert denoise(tmp_path / "input.jsonl").labels == run.labels


def test_labels_keep_the_order_of_rows_that_share_passages():
    texts = ["Otters eat urchins. Kelp shelters fish.", "Bees make wax. Wasps make paper."]
    asked = [(0, "Who eats urchins?", "Otters"), (1, "Who makes paper?", "Wasps"), (0, "Why?", "")]
    asked += [(0, "What shelters fish?", "Kelp")]
    rows = [{"id": n, "context": texts[t], "question": q, "answer": a} for n, (t, q, a) in enumerate(asked)]
    run = denoise(rows, evidence_size=1)
    found = [(label.question_id, label.evidence) for label in run]
    assert found == [("0", (0,)), ("1", (1,)), ("2", ()), ("3", (1,))]
    assert [key.question_id for key in run.raw_votes] == ["0", "1", "3"]


def test_how_the_work_is_cut_and_kept_changes_no_label(many_documents, empty_cache, monkeypatch):
    expected = denoise(many_documents)
    assert [label.evidence for label in expected] == [(9 * q + d,) for d in range(6) for q in range(8)]
    cache.clear()
    monkeypatch.setattr(disk_lists, "IN_MEMORY", 100)
    monkeypatch.setattr(batches, "FEWEST_IN_PIECE", 3)
    monkeypatch.setattr(batches, "MOST_IN_PIECE", 3)
    found = denoise(many_documents)
    assert found.labels == expected.labels and found.votes.equals(expected.votes)


def test_a_factor_that_reads_outside_state_is_asked_again(corpus, tmp_path):
    path = str(tmp_path / "wanted")

    @dpl.factor(weight=50)
    def wanted(candidates, sets):
        index = int(np.loadtxt(path))
        return sets[:, [x.sentence.index == index for x in candidates]].any(1)

    few = replace(corpus, documents=corpus.documents[:1])
    np.savetxt(path, [3])
    run = denoise(few, extra=[wanted], rounds=0)
    for index in (3, 6):
        np.savetxt(path, [index])
        assert all(index in label.evidence for label in run.apply(few))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (lambda candidates, sets: 1 / 0, "ZeroDivisionError"),
        (lambda candidates, sets: np.full(len(sets), np.nan), "returned NaN"),
        (lambda candidates, sets: np.zeros(3), r"returned shape \(3,\)"),
        (lambda first, a, second, b: np.full((len(a), len(b)), np.inf), "returned NaN"),
    ],
)
def test_a_bad_factor_is_named_with_the_question(corpus, body, cause):
    threshold = gc.get_threshold()
    with pytest.raises(dpl.DplError, match=cause) as caught:
        denoise(corpus, extra=[dpl.factor(name="bad")(body)])
    assert str(caught.value).startswith("bad ") and "document 'lighthouse'" in str(caught.value)
    assert gc.get_threshold() == threshold


def test_apply_gives_a_run_its_own_labels_and_keeps_the_weights(corpus, run, empty_cache):
    assert run.apply(corpus).labels == run.labels
    rest = replace(dpl.sample(), documents=dpl.sample().documents[6:], order=())
    applied = run.apply(rest)
    assert applied.weights.weight.equals(run.weights.weight)
    assert [label.key for label in applied] == [(d.id, q.id) for d, q in rest.questions()]
    assert all(set(label.evidence) & set(rest.gold[label.key]) for label in applied.labels[:5])


def test_a_loaded_run_needs_exactly_its_functions_again(corpus, tmp_path):
    run = denoise(corpus, extra=[never])
    run.save(tmp_path)
    loaded = dpl.load_run(tmp_path)
    with pytest.raises(dpl.DplError, match="Pass never again"):
        loaded.apply(corpus)
    with pytest.raises(dpl.DplError, match="no weight for flat"):
        loaded.apply(corpus, extra=[never, flat])
    assert loaded.apply(corpus, extra=[never]).labels == run.labels


def test_the_device_holds_while_functions_run_and_must_exist(corpus, run):
    from dpl.models import device

    chosen = dpl.labeling_function(name="chosen", cache=False)(lambda x: device._chosen.get() == "cpu")
    assert (denoise(corpus, extra=[chosen], device="cpu").votes["chosen"] == 1).all()
    for work in (denoise, run.apply, run.extract):
        with pytest.raises(dpl.DplError, match="no device 'cuda:99'"):
            work(corpus, device="cuda:99")
