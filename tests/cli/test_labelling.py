import json
import re
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from dpl import load_run

FAST = "denoise small.jsonl --preset fast --out out"
CAUSES = """
import dpl

@dpl.labeling_function(weight=0.7)
def gives_cause(x):
    return dpl.EVIDENCE if "therefore" in x.sentence else dpl.ABSTAIN
"""


def document(**changes):
    question = {"id": "q", "question": "What burned?", "answer": "the mill"} | changes.pop("question", {})
    return {
        "id": "d",
        "sentences": ["Rye grows here.", "The mill burned."],
        "questions": [question],
    } | changes


def test_denoise_writes_a_run_and_says_what_to_do_next(dpl):
    out = dpl.ok("denoise sample.jsonl --preset fast --out 'my run'")
    assert (
        "48 questions on 12 documents" in out and "on average" in out and "Every weight is its prior" in out
    )
    assert re.search(r"Of \d+ statements: \d+ supported", out)
    assert "dpl report 'my run'" in out
    assert [label["question_id"] for label in dpl.read("my run/labels.jsonl")] == [
        f"q{i + 1}" for i in range(48)
    ]
    assert json.loads(dpl.ok("evaluate 'my run' --gold sample.jsonl --json"))["f1"] > 70


def test_what_was_chosen_in_reading_is_said_and_stored(dpl):
    assert "--language" in dpl.ok(FAST) and "English" in load_run("out").corpus.choices[0]
    assert "--language" not in dpl.ok(f"{FAST} --language en --overwrite")


def test_options_reach_the_run(dpl):
    out = dpl.ok(
        f"{FAST} --evidence-size 1 --seed 3 --rounds 0 --window 4 --max-overlap 0.3 "
        "--drop proximity --prior adjacency=-2 --add length_ratio"
    )
    assert "(as given)" in out and "EM did not run" in out
    expected = {"evidence_size": 1, "seed": 3, "rounds": 0, "window": 4, "max_overlap": 0.3}
    assert dpl.read("out/run.json")["settings"].items() >= expected.items()
    weights = dpl.read("out/weights.json")
    assert "proximity" not in weights and "length_ratio" in weights
    assert weights["adjacency"]["weight"] == pytest.approx(-2)


def test_a_table_in_another_language_with_its_own_columns(dpl):
    dpl.write(
        "de.csv", "Frage,Antwort,Text,evidence\nWas brannte?,die Mühle,Es regnete. Die Mühle brannte.,[1]"
    )
    options = "--language de --column question=Frage --column answer=Antwort --add asked_for_type"
    out = dpl.ok(f"denoise de.csv --preset fast --out out {options}")
    assert "asked_for_type" in next(line for line in out.splitlines() if line.startswith("Standing aside"))
    assert json.loads(dpl.ok("evaluate out --gold de.csv --json"))["f1"] == 100
    dpl.ok("review out --out review.csv")
    Path("review.csv").write_bytes(Path("review.csv").read_bytes().replace(b'"x","",', b'"x","x",'))
    assert "Gold for 1 question" in dpl.ok(
        f"denoise de.csv --preset fast --out again {options} --gold review.csv"
    )


def test_the_same_seed_gives_the_same_labels_whatever_the_gold(dpl):
    dpl.ok(FAST)
    documents = dpl.read("small.jsonl")
    for question in (question for record in documents for question in record["questions"]):
        question["evidence"] = [0]
    dpl.write("other.jsonl", documents)
    dpl.ok("denoise other.jsonl --preset fast --out other")
    assert Path("out/labels.jsonl").read_bytes() == Path("other/labels.jsonl").read_bytes()


def test_one_sentence_and_a_function_that_never_fires(dpl):
    dpl.write("one.jsonl", [document(sentences=["The mill burned."])])
    dpl.write("causes.py", CAUSES)
    out = dpl.ok("denoise one.jsonl --preset fast --out out --functions causes.py")
    assert dpl.read("out/labels.jsonl")[0]["evidence"] == [0]
    assert "Too rare to judge, so left at their prior: gives_cause." in out
    assert re.search(r"gives_cause +vote +0.70 +0.70 .* 0.0% +\S+ +0 +rare", out)
    assert dpl.ok("weights out").splitlines()[1].startswith("gives_cause")


def test_an_empty_answer_is_flagged(dpl):
    dpl.write("two.jsonl", [document(), document(id="e", question={"answer": ""})])
    assert "Flagged 1 question with an empty answer." in dpl.ok("denoise two.jsonl --preset fast --out out")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (json.dumps(document()) + '\n{"id": "e", "sentences": [', ["line 2"]),
        ([document(questions=[{"id": "q"}])], ["line 1", "question"]),
        ([document(questions=[{"question": "What burned?"}])], ["line 1", "no answer", "dpl extract"]),
        ([document(), document(sentences=["Other text."])], ["line 2", "'d'"]),
        ([document(), document(id="e", sentences=[])], ["line 2"]),
        ([document(question={"evidence": [7]})], ["line 1", "7"]),
        ("", []),
    ],
    ids=["broken JSON", "no question", "no answer", "duplicate id", "empty document", "gold range", "empty"],
)
def test_bad_input_names_the_file_and_record(dpl, content, words):
    dpl.write("bad.jsonl", content)
    error = dpl.error("denoise bad.jsonl --out out")
    assert all(word in error for word in ["bad.jsonl", *words]), error


def test_skipped_records_are_listed_in_the_run(dpl):
    good, unanswered = (
        document(question={"evidence": [1]}),
        document(id="e", questions=[{"question": "Why?"}]),
    )
    dpl.write("mixed.jsonl", "\n".join([json.dumps(good), '{"id": "cut', json.dumps(unanswered)]))
    out = dpl.ok("denoise mixed.jsonl --preset fast --out out --skip-bad")
    skipped = dpl.read("out/run.json")["skipped"]
    assert [problem.partition(",")[2][:7] for problem in skipped] == [" line 2", " line 3"]
    assert "Skipped 2 bad records" in out and all(problem in out for problem in skipped)
    assert "Skipped 2 bad records" in dpl.ok("apply out mixed.jsonl --out applied --skip-bad")
    assert "Skipped mixed.jsonl, line 2" in dpl("extract out mixed.jsonl --out found.jsonl --skip-bad").err
    assert json.loads(dpl.ok("evaluate out --gold mixed.jsonl --json"))["f1"] == 100
    dpl.ok("export out --format source --out filled.jsonl")
    assert dpl.read("filled.jsonl") == [good]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("absent.jsonl", "absent.jsonl"),
        ("--preset fats", "Did you mean 'fast'?"),
        ("--preset paper", "dpl conceptnet"),
        ("--drop adjacent", "Did you mean 'adjacency'?"),
        ("--add nothing_like_it", "nothing_like_it"),
        ("--prior adjacency", "NAME=NUMBER"),
        ("--prior adjacency=high", "NAME=NUMBER"),
        ("--prior adjacency=nan", "finite"),
        ("--column question", "FIELD=NAME"),
        ("--evidence-size 0", "evidence size"),
        ("--language klingon", "klingon"),
        ("--gold absent.jsonl", "absent.jsonl"),
        ("--out sample.jsonl", "is a file"),
        ("--out sample.jsonl/run", "cannot write"),
        ("--out . --overwrite", "working directory"),
    ],
)
def test_bad_options(dpl, options, words):
    assert words in dpl.error(f"denoise small.jsonl --out out {options}")


@pytest.mark.parametrize(
    ("kind", "value", "words"),
    [("vote", "1 / 0", "line 5"), ("score", "float('nan')", "returned nan"), ("vote", "0.9", 'kind="score"')],
)
def test_a_failing_function_is_named(dpl, kind, value, words):
    dpl.write(
        "mine.py", f"import dpl\n\n@dpl.labeling_function(kind={kind!r})\ndef odd(x):\n    return {value}"
    )
    error = dpl.error(f"{FAST} --functions mine.py")
    assert "odd" in error and "question 'q1'" in error and words in error


def test_only_a_run_is_replaced_and_only_when_asked(dpl, run):
    assert "--overwrite" in dpl.error("denoise small.jsonl --preset fast --out run")
    dpl.write("notes/plan.txt", "Keep me.")
    assert "not a run" in dpl.error("denoise small.jsonl --preset fast --out notes --overwrite")
    dpl.write("run/mine.py", CAUSES)
    dpl.ok("denoise small.jsonl --preset fast --out run --overwrite --functions run/mine.py")
    assert len(dpl.read("run/labels.jsonl")) == 8 and Path("run/mine.py").is_file()


def test_apply_keeps_the_weights_and_needs_the_functions_again(dpl):
    dpl.write("causes.py", CAUSES)
    dpl.ok(f"{FAST} --functions causes.py")
    assert "--functions" in dpl.error("apply out sample.jsonl --out applied")
    assert "48 questions" in dpl.ok("apply out sample.jsonl --out applied --functions causes.py")
    before, after = (dpl.read(f"{name}/weights.json") for name in ("out", "applied"))
    assert [record["weight"] for record in before.values()] == [record["weight"] for record in after.values()]


def test_extract_trains_once_and_ignores_answers(dpl, run):
    documents = dpl.read("small.jsonl")
    for question in (question for record in documents for question in record["questions"]):
        del question["answer"]
    dpl.write("open.jsonl", documents)
    assert "Training the extractor" in dpl("extract run open.jsonl --out first.jsonl").err
    assert "never saw them" in (said := dpl("extract run small.jsonl --out second.jsonl").err)
    assert "Training the extractor" not in said
    assert dpl("extract run small.jsonl --out taught.jsonl --no-held-out").err == ""
    stored = load_run("run")
    assert dpl.read("second.jsonl") == stored.extract("small.jsonl", held_out=True)
    assert dpl.read("second.jsonl") != dpl.read("taught.jsonl") == stored.extract("small.jsonl")
    for record in documents:
        for question in record["questions"]:
            question |= {"answer": "her brother Anders, in the year after", "evidence": [0]}
    dpl.write("misleading.jsonl", documents)
    dpl.ok("extract run misleading.jsonl --out third.jsonl")
    assert dpl.read("third.jsonl") == dpl.read("first.jsonl")
    found = dpl.read("first.jsonl")
    assert found == dpl.read("second.jsonl") and 0 in found[3]["evidence"]
    assert "input" in dpl.error("extract run open.jsonl --out open.jsonl")


def test_with_the_models_fetched_nothing_opens_a_connection(dpl, monkeypatch, tmp_path):
    import huggingface_hub

    from dpl.models import hub

    attempts = []

    def refuse(*arguments, **options):
        attempts.append(arguments)
        raise OSError("There is no network.")

    dpl.ok("denoise small.jsonl --rounds 1 --out online")
    hub._shared.cache_clear()
    huggingface_hub.close_session()
    monkeypatch.setenv("DPL_CACHE", str(tmp_path / "empty"))
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    dpl.ok("denoise small.jsonl --rounds 1 --out out")
    for line in (
        "apply out small.jsonl --out more",
        "extract out small.jsonl --out found.jsonl",
        "report out",
    ):
        dpl.ok(line)
    assert attempts == [] and hub._shared.cache_info().misses
    assert [label["evidence"] for label in dpl.read("out/labels.jsonl")] == [
        label["evidence"] for label in dpl.read("online/labels.jsonl")
    ]


def test_a_damaged_cache_gives_the_same_labels(dpl, monkeypatch, tmp_path):
    monkeypatch.setenv("DPL_CACHE", str(tmp_path / "cache"))
    dpl.ok(FAST)
    with closing(sqlite3.connect(next(Path("cache").glob("*.db")))) as database, database:
        assert database.execute("update entries set value = zeroblob(length(value)) where rowid % 2").rowcount
    dpl.ok("denoise small.jsonl --preset fast --out again")
    assert Path("again/labels.jsonl").read_bytes() == Path("out/labels.jsonl").read_bytes()


def test_best_leaves_an_extractor_that_loads_as_a_cross_encoder(dpl):
    from sentence_transformers import CrossEncoder

    dpl.ok("denoise small.jsonl --preset best --rounds 1 --out out")
    model = CrossEncoder("out/extractor/network-0")
    relevant, stray = model.predict([("What burned?", "The mill burned."), ("What burned?", "Rye grows.")])
    assert relevant > stray
