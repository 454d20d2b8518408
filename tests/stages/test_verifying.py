import pytest

import dpl

MANUAL = (
    "The Tarn 40 kettle holds 2 litres. Boiling takes 4 minutes on a full tank. The guarantee lasts 5 years. "
    "The guarantee does not cover limescale damage. The kettle is assembled in Ravnsund. Its handle is oak. "
    "The filter clips out for rinsing. The base stores the cord. A blue lamp shows that it is heating. "
    "The lid opens with one thumb. The spout pours without dripping. The element is hidden under steel."
)
ASKED = "Tell me about the Tarn 40 kettle and its guarantee."


def label(answer, question=ASKED, preset="fast", context=MANUAL, **options):
    corpus = dpl.load([{"context": context, "question": question, "answer": answer}], language="en")
    return dpl.denoise(corpus, preset=preset, **options).labels[0]


def verdicts(found):
    return [statement.support for statement in found.statements]


@pytest.mark.parametrize("preset", ["fast", "default"])
def test_each_statement_gets_its_own_evidence(preset):
    found = label("The kettle holds 2 litres. The guarantee lasts 5 years. Its handle is oak.", preset=preset)
    assert [(s.evidence, s.support) for s in found.statements] == [((i,), "supported") for i in (0, 2, 5)]
    assert (found.evidence, found.flag) == ((0, 2, 5), None)


@pytest.mark.parametrize(
    ("statement", "verdict", "missing"),
    [
        ("The guarantee lasts 9 years.", "contradicted", ("9",)),
        ("The guarantee covers limescale damage.", "contradicted", ()),
        ("The filter does not clip out for rinsing.", "contradicted", ()),
        ("Buyers also win a weekend in Lisbon.", "unsupported", ("buyers", "win", "weekend", "lisbon")),
    ],
)
@pytest.mark.parametrize("as_list", [False, True])
def test_one_false_statement_is_marked(statement, verdict, missing, as_list):
    parts = ["The kettle holds 2 litres.", statement]
    found = label(parts if as_list else " ".join(parts))
    assert verdicts(found) == ["supported", verdict] and [s.text for s in found.statements] == parts
    assert found.statements[1].missing == missing and found.statements[1].probability < 0.5
    assert bool(found.statements[1].evidence) == (verdict == "contradicted") and found.flag is None


def test_a_number_is_the_same_however_it_is_written():
    assert label("The guarantee lasts five years.").statements[0][2:5:2] == ("supported", ())


def test_unrelated_sentences_are_no_evidence():
    context = "A broken link goes to the webmaster by email. A hook may read the original request."
    found = label(
        "Email billing within a month. Refunds go to the original card.",
        "How do I get a refund?",
        context=context,
    )
    assert (found.evidence, found.flag, verdicts(found)) == ((), "unsupported", ["unsupported"] * 2)


@pytest.mark.parametrize(
    "refusal",
    [
        "No answer found.",
        "I'm sorry, I can't tell what the kettle's guarantee covers.",
        "The passage doesn't mention how long the guarantee lasts.",
        "The kettle's handle is not described in the provided text.",
        "There is not enough information about the Tarn 40 kettle.",
        "Unknown",
        "Beats me, honestly.",
    ],
)
def test_a_refusal_is_unsupported(refusal):
    found = label(refusal)
    assert (found.evidence, found.flag) == ((), "unsupported")


def test_a_refusal_that_the_document_itself_makes_is_an_answer():
    found = label(
        "We do not know why it sank.",
        "What did the captain say?",
        context="It rained. The captain said: we do not know why it sank.",
    )
    assert (found.evidence, found.flag) == ((1,), None)


def test_a_claim_is_an_answer_with_no_question():
    assert verdicts(label("The kettle is assembled in Ravnsund.", "")) == ["supported"]
    assert label("The kettle was designed by Greta Holm in Tallinn.", "").flag == "unsupported"


def test_evidence_may_pass_ten_sentences_and_is_the_same_in_any_company():
    short = [{"context": MANUAL, "question": "What is the handle made of?", "answer": "oak"}] * 30
    long = {"context": MANUAL, "question": ASKED, "answer": MANUAL}
    rows = [row | {"id": n} for n, row in enumerate([long, *short])]
    alone, among = (
        dpl.denoise(dpl.load(own, language="en"), preset="fast").labels[0] for own in (rows[:1], rows)
    )
    assert alone.evidence == among.evidence == tuple(range(12)) and verdicts(alone) == verdicts(among)
    assert alone.probabilities == pytest.approx(among.probabilities, abs=1e-3)


def test_an_inference_model_settles_what_words_cannot():
    answer = (
        "The kettle holds 2 litres. You can take the filter out to wash it. The handle is made of plastic."
    )
    fast, default = label(answer), label(answer, preset="default")
    assert verdicts(default)[1] == "supported" and verdicts(default)[2] != "supported"
    assert default.statements[1].probability > fast.statements[1].probability


def test_a_verifier_overrules_the_verdict():
    seen = []

    @dpl.verifier(cache=False)
    def no_wood(statement, evidence):
        seen.append((statement.text, evidence.text))
        return "contradicted" if any("oak" in sentence for sentence in evidence) else None

    found = label("The kettle holds 2 litres. Its handle is oak.", extra=[no_wood])
    assert verdicts(found) == ["supported", "contradicted"]
    assert seen[1] == ("Its handle is oak.", "Its handle is oak.")
    assert verdicts(label("Its handle is oak.", extra=[no_wood], priors={"no_wood": 0.5})) == ["supported"]


def test_a_verifier_that_returns_anything_else_is_named():
    with pytest.raises(dpl.DplError, match=r"^odd returned True on document .* returns \"supported\""):
        label("oak", extra=[dpl.verifier(name="odd")(lambda statement, evidence: True)])


@pytest.mark.parametrize("answer", ["Its handle is oak. The base stores the cord.", ["oak", "the cord"]])
def test_a_function_sees_each_statement_but_is_not_asked_twice_for_nothing(answer):
    seen, blind = set(), []
    reads = dpl.labeling_function(name="reads", cache=False)(lambda x: seen.add(x.statement.text))
    ignores = dpl.labeling_function(name="ignores", cache=False)(lambda x: blind.append(x.sentence.index))
    found = label(answer, extra=[reads, ignores])
    assert seen == {statement.text for statement in found.statements} and len(seen) == 2
    assert blind == list(range(12))


@pytest.mark.parametrize(
    ("answer", "support", "sentence"),
    [
        ("A doctor checked a baby.", "supported", 1),
        ("The company fired some employees.", "supported", 2),
        ("Mars has two moons.", "unsupported", None),
    ],
)
def test_default_tells_a_paraphrase_from_an_unrelated_statement(answer, support, sentence):
    context = (
        "The hall was painted in May. The physician examined the infant. The firm dismissed forty workers."
    )
    (label,) = dpl.denoise([{"context": context, "question": "What happened?", "answer": answer}])
    assert label.statements[0].support == support
    assert sentence in label.evidence if sentence else not label.evidence


@pytest.mark.parametrize(
    "answer",
    [
        "7. Hold the button for 5 seconds.",
        "(7) Hold the button for 5 seconds.",
        "Step 7: Hold the button for 5 seconds.",
        "Hold the button for 5 seconds [7].",
        "Hold the button for 5 seconds [2, 7].",
    ],
)
def test_the_number_of_a_step_or_a_citation_states_nothing(answer):
    context = "The lamp has 3 modes. Hold the button for 5 seconds. It then blinks."
    rows = [
        {"context": context, "question": "How do I reset it?", "answer": a}
        for a in (answer, answer.replace("5", "7"))
    ]
    right, wrong = (label.statements[0] for label in dpl.denoise(rows, preset="fast"))
    assert right.support == "supported" and not any(map(str.isdigit, right.missing))
    assert wrong.support == "contradicted" and "7" in wrong.missing
