import math
import os

import numpy as np
import pytest

import dpl
from dpl.data.settings import Settings
from dpl.functions.asking import Asker
from dpl.functions.batches import Batch
from dpl.models import Models

pytestmark = pytest.mark.usefixtures("empty_cache")

SENTENCES = ["Otters eat urchins.", "Urchins graze on kelp.", "Kelp shelters young fish."]
SOURCE = """
@dpl.labeling_function({options})
def {name}(x):
    print("{name}")
    return {body}
"""


def define(name, body, options="", **variables):
    namespace = {"dpl": dpl, "__name__": "functions", **variables}
    exec(compile(SOURCE.format(name=name, body=body, options=options), "functions.py", "exec"), namespace)
    return namespace[name]


def vote(*functions, answer="urchins"):
    question = {"id": "q", "question": "What do otters eat?", "answer": answer}
    documents = dpl.load([{"id": "d", "sentences": SENTENCES, "questions": [question]}]).documents
    batch = Batch(documents, Settings(), Models(Settings()))
    request = batch.questions[0].queries[0], np.arange(len(SENTENCES))
    return [Asker(function).ask([request])[0].tolist() for function in functions]


@pytest.fixture
def ran(capsys):
    """The functions that have been called since the last look."""
    return lambda: set(capsys.readouterr().out.split())


def test_after_an_edit_only_that_function_runs_again(ran):
    first = define("first", "x.sentence.index == 0")
    assert vote(first, define("kelp", "'kelp' in x.sentence or None")) == [[1, -1, -1], [0, 1, 1]]
    assert ran() == {"first", "kelp"}
    assert vote(first, define("kelp", "'kelp' in x.sentence or None")) == [[1, -1, -1], [0, 1, 1]]
    assert ran() == set()
    assert vote(first, define("kelp", "'fish' in x.sentence or None")) == [[1, -1, -1], [0, 0, 1]]
    assert ran() == {"kelp"}


def test_votes_follow_what_a_function_closes_over():
    words = ["otters"]

    @dpl.labeling_function
    def listed(x):
        return any(word in x.sentence for word in words)

    assert vote(listed) == [[1, -1, -1]]
    words.append("fish")
    assert vote(listed) == [[1, -1, 1]]


def test_votes_follow_the_data():
    function = define("holds", "x.holds_answer")
    assert (vote(function), vote(function, answer="fish")) == ([[1, 1, -1]], [[-1, -1, 1]])


def test_outside_state_needs_a_version_or_no_cache(monkeypatch):
    def reading(options):
        return define("reads", "os.getenv('WORD') in x.sentence", options, os=os)

    monkeypatch.setenv("WORD", "otters")
    assert vote(reading("version=1"), reading("cache=False")) == [[1, -1, -1]] * 2
    monkeypatch.setenv("WORD", "fish")
    found = vote(reading("version=1"), reading("version=2"), reading("cache=False"))
    assert found == [[1, -1, -1], [-1, -1, 1], [-1, -1, 1]]


def test_a_whole_run_asks_only_the_new_function(corpus, ran):
    kept = define("kept", "x.sentence.index == 0 or None")
    dpl.denoise(corpus, preset="fast", extra=[kept])
    assert ran() == {"kept"}
    run = dpl.denoise(corpus, preset="fast", extra=[kept, define("added", "x.sentence.index == 1 or None")])
    assert ran() == {"added"}
    assert (run.votes["kept"] == (run.votes.index.get_level_values("sentence") == 0)).all()


def test_a_shortlist_holds_the_most_promising_sentences():
    rank = define("rank", "[2.0, 1.0, 3.0][x.sentence.index]", "kind='score'")
    slow = define("slow", "10 + x.sentence.index", "kind='score', shortlist=2")
    record = {"sentences": SENTENCES, "questions": [{"question": "What do otters eat?", "answer": "urchins"}]}
    run = dpl.denoise([record], preset="fast", extra=[slow])
    np.testing.assert_array_equal(run.votes["slow"], [10, 11, math.nan])
    run = dpl.denoise([record], preset="fast", extra=[rank, slow], drop=run.summary.built_in)
    np.testing.assert_array_equal(run.votes["slow"], [10, math.nan, 12])


@pytest.mark.parametrize(
    ("kind", "values", "expected"),
    [
        ("vote", [dpl.EVIDENCE, dpl.ABSTAIN, dpl.NOT_EVIDENCE], [1, 0, -1]),
        ("vote", [True, None, False], [1, 0, -1]),
        ("vote", [np.True_, None, np.False_], [1, 0, -1]),
        ("score", [0.5, None, True], [0.5, math.nan, 1]),
        ("score", [np.float32(0.5), dpl.ABSTAIN, -3], [0.5, math.nan, -3]),
    ],
)
def test_what_a_function_may_return(kind, values, expected):
    function = define("given", "values[x.sentence.index]", f"kind={kind!r}", values=values)
    np.testing.assert_array_equal(vote(function), [expected])


@pytest.mark.parametrize(
    ("kind", "body", "cause"),
    [
        ("vote", "1 / 0", r"\(functions.py, line 5\) failed on .*ZeroDivisionError: division by zero"),
        ("vote", "int('two\\nlines')", "ValueError"),
        ("vote", "exit(0)", "SystemExit"),
        ("vote", "0.9", 'returned 0.9 on .*declare kind="score"'),
        ("vote", "1", "returned 1 on .*Return dpl.EVIDENCE"),
        ("vote", "np.eye(2)", "returned array"),
        ("score", "float('nan')", "returned nan on .*finite number, or None"),
        ("score", "float('inf')", "returned inf on"),
        ("score", "10**400", "returned 1000.*finite number"),
        ("score", "'high'", "returned 'high' on"),
        ("score", "dpl.EVIDENCE", "finite number"),
    ],
)
def test_a_bad_function_gets_one_line_with_the_place_and_the_cause(kind, body, cause):
    with pytest.raises(dpl.DplError, match=cause) as caught:
        vote(define("bad", f"({body}) if x.sentence.index == 1 else None", f"kind={kind!r}", np=np))
    message = str(caught.value)
    assert message.startswith("bad ") and "document 'd', question 'q', sentence 1" in message
    assert "\n" not in message


def test_a_batch_function_returns_a_value_for_each_instance():
    assert vote(define("each", "[True] * len(x)", "batch=True")) == [[1, 1, 1]]
    with pytest.raises(dpl.DplError, match="returned 1 values for 3 instances"):
        vote(define("short", "[True]", "batch=True"))
