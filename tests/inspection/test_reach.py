import pytest

import dpl


@pytest.fixture(scope="module")
def run():
    """A rule that is always right, for one of two questions."""
    asked = [("Who pays?", 1, "money"), ("When does it end?", 2, "time")]
    records = [
        {
            "id": f"d{n}",
            "sentences": [f"Form {n} is signed.", "Costs fall on the tenant.", "It ends in May."],
            "questions": [
                {"question": q, "answer": "true", "evidence": [i], "topic": topic} for q, i, topic in asked
            ],
        }
        for n in range(12)
    ]
    costs = dpl.labeling_function(name="costs", weight=4)(
        lambda x: ("pays" in x.question and "costs" in x.sentence) or None
    )
    return dpl.denoise(dpl.load(records, language="en"), preset="fast", extra=[costs], rounds=0)


def test_a_rule_is_scored_where_it_fires_and_comes_first(run):
    scores = run.function_scores()
    assert scores.index[0] == run.weights.index[0] == "costs"
    assert scores.loc["costs", ["questions", "auc", "precision", "recall"]].tolist() == [12, 1, 1, 1]
    assert run.function_scores(by="topic").xs("costs", level="name").index.tolist() == ["money"]


def test_the_table_says_how_many_labels_a_function_changed(run):
    without = dpl.denoise(run.corpus, preset="fast")
    changed = sum(a.evidence != b.evidence for a, b in zip(run, without, strict=True))
    assert run.weights.changed["costs"] == changed > 0


def test_questions_that_no_rule_reaches_are_listed_and_counted(run):
    assert run.unreached().question.tolist() == ["When does it end?"] * 12
    assert run.unreached(by="topic")[["unreached", "questions"]].to_dict("index") == {
        "time": {"unreached": 12, "questions": 12}
    }
    with pytest.raises(dpl.DplError, match=r"no question or document has a field 'topics'.* topic"):
        run.unreached(by="topics")


def test_errors_are_grouped_with_the_worst_first(run):
    gold = {
        key: (0,) if run.asked[key][1].text == "Who pays?" else run[key].evidence for key in run.corpus.gold
    }
    groups = run.errors(gold, by="question").groups
    assert (
        groups.index.tolist() == ["Who pays?", "When does it end?"]
        and groups.f1.iloc[0] < groups.f1.iloc[1] == 1
    )
