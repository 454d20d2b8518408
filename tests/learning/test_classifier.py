from dataclasses import replace

import pytest

import dpl


def denoise(corpus, **options):
    return dpl.denoise(corpus, preset="fast", **options)


def part(corpus, documents):
    ids = {document.id for document in corpus.documents[documents]}
    gold = {key: evidence for key, evidence in corpus.gold.items() if key.document_id in ids}
    return replace(corpus, documents=corpus.documents[documents], gold=gold, order=())


def extracted_f1(run, corpus, **options):
    found = run.extract(corpus, **options)
    return (
        100
        * sum(tuple(r["evidence"]) == corpus.gold[r["document_id"], r["question_id"]] for r in found)
        / len(found)
    )


def rule(number, cue):
    return dpl.labeling_function(name=cue)(
        lambda x: (f"topic{number}" in x.question and cue in x.sentence) or None
    )


RULES = [rule(number, cue) for number, cue in enumerate(["lapses", "arbitration", "indemnity", "royalty"])]


@pytest.fixture(scope="module")
def plain(forms):
    return denoise(forms).evaluate()["f1"]


def test_gold_reaches_other_questions_and_sentences_that_were_no_candidates(forms, plain, tmp_path):
    gold = part(forms, slice(20)).gold
    run = denoise(forms, gold=gold)
    assert plain < 60 and run.evaluate()["f1"] > 85
    assert run.weights.weight["classifier"] > 0.5
    assert denoise(forms, gold=gold, drop=["classifier"]).evaluate()["f1"] < 65
    run.save(tmp_path)
    rest = part(forms, slice(20, None))
    applied = dpl.load_run(tmp_path).apply(rest)
    for label, expected in zip(applied, run.labels[80:], strict=True):
        assert label.evidence == expected.evidence
        assert label.probabilities == pytest.approx(expected.probabilities, abs=1e-3)


def test_a_judges_votes_reach_the_questions_that_it_was_not_asked(forms, plain):
    @dpl.labeling_function(budget=0.4, cache=False)
    def judge(x):
        return x.sentence.index in forms.gold[x.question.key]

    run = denoise(forms, extra=[judge], priors={"judge": 4})
    unasked = {key: gold for key, gold in forms.gold.items() if run.votes["judge"][key].isna().all()}
    assert len(unasked) == 144
    assert run.evaluate(unasked)["f1"] > denoise(forms).evaluate(unasked)["f1"] + 10


def test_rules_for_single_questions_earn_their_weight_and_teach_the_extractor(forms, plain):
    run, new = denoise(part(forms, slice(45)), extra=RULES), part(forms, slice(45, None))
    assert run.weights.weight[:4].min() > 1.5 and run.evaluate()["f1"] > plain + 25
    applied = run.apply(new).evaluate()["exact"]
    assert extracted_f1(run, new) > applied - 10
    assert extracted_f1(run, new, extra=RULES) > applied - 5


def test_an_extractor_is_stored_by_itself(forms, tmp_path):
    run, new = denoise(part(forms, slice(20)), extra=RULES), part(forms, slice(55, None))
    run.save_extractor(tmp_path / "first")
    dpl.load_extractor(tmp_path / "first").save(tmp_path / "second")
    assert dpl.load_extractor(tmp_path / "second").extract(new) == run.extract(new)


def test_an_extractor_that_was_taught_with_options_works_from_a_question_alone(corpus):
    def offered(document):
        questions = (replace(q, options=(*q.answers, "nowhere")) for q in document.questions)
        return replace(document, questions=tuple(questions))

    def size(taught):
        run = dpl.denoise(taught, preset="fast", evidence_size=2)
        return sum(len(record["evidence"]) for record in run.extract(corpus)) / len(corpus)

    with_options = replace(corpus, documents=tuple(map(offered, corpus.documents)))
    assert size(with_options) == pytest.approx(size(corpus), abs=0.2)
