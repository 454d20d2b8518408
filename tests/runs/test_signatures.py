import numpy as np
import pytest

import dpl


def function(source, **options):
    return dpl.labeling_function(name=options.pop("name", "mine"), **options)(eval(source))


def factor(source):
    return dpl.factor(name="mine")(eval(source, {"np": np}))


def stored(corpus, tmp_path, signal, **options):
    run = dpl.denoise(corpus, preset="fast", extra=[signal], **options)
    run.save(tmp_path / "run")
    return dpl.load_run(tmp_path / "run")


@pytest.mark.parametrize(
    ("first", "reformatted", "changed", "cause"),
    [
        (
            function("lambda x: x.holds_answer"),
            function("lambda y: bool(y.holds_answer)"),
            function("lambda x: not x.holds_answer"),
            "votes differently on document",
        ),
        (
            function("lambda x: 'storm' in x.sentence or None"),
            function("lambda x: True if 'storm' in x.sentence else None"),
            function("lambda x: 'salt' in x.sentence or None"),
            "votes differently",
        ),
        (
            function("lambda x: x.holds_answer"),
            function("lambda y: y.holds_answer"),
            function("lambda x: 1.0 * x.holds_answer", kind="score"),
            "was a vote, and is now a score",
        ),
        (
            factor("lambda c, s: s.sum(1)"),
            factor("lambda c, s: np.count_nonzero(s, 1)"),
            factor("lambda c, s: -s.sum(1)"),
            "sets differently",
        ),
    ],
)
def test_a_weight_goes_only_to_the_function_that_earned_it(
    corpus, tmp_path, first, reformatted, changed, cause
):
    run = stored(corpus, tmp_path, first)
    assert run.apply(corpus, extra=[reformatted]).labels == run.labels
    with pytest.raises(dpl.DplError, match=f"mine is not the function .*{cause}"):
        run.apply(corpus, extra=[changed])


def test_a_built_in_does_not_take_its_namesakes_weight(corpus, tmp_path):
    run = stored(
        corpus, tmp_path, function("lambda x: x.holds_answer", name="opens_text"), drop=["opens_text"]
    )
    with pytest.raises(dpl.DplError, match="Pass opens_text again"):
        run.apply(corpus)


def test_a_costly_function_with_the_same_code_is_not_asked_to_prove_it(corpus, tmp_path, capsys):
    def costly():
        return function("lambda x: print(x.document.id)", shortlist=3, cache=False)

    run = stored(corpus, tmp_path, costly())
    capsys.readouterr()
    run.apply(
        [{"id": "new", "text": "Bees hum.", "questions": [{"question": "Who?", "answer": "Bees"}]}],
        extra=[costly()],
    )
    assert capsys.readouterr().out.split() == ["new"]
