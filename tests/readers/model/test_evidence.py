from dataclasses import replace

import numpy as np
import pytest
from dpl_readers import augment, train_reader
from dpl_readers.model.evidence import choose_sentences

import dpl
from dpl import pipeline
from dpl.stages import extracting

TOWERS = {
    "paragraphs": [
        {"title": "Red Tower", "text": "Red Tower is a tower. It is older than the town. It has a bell."},
        {"title": "Grey Tower", "text": "Grey Tower is a tower. It is younger than the bridge. It leans."},
    ],
    "questions": [{"id": "q", "question": "Which is older, Red Tower or Grey Tower?", "answer": "Red Tower"}],
}


def with_questions(corpus, change):
    documents = [replace(d, questions=tuple(map(change, d.questions))) for d in corpus.documents]
    return dpl.Corpus(tuple(documents), dict.fromkeys(corpus.order, (0,)))


@pytest.mark.parametrize("joint", [False, True])
def test_nothing_derived_from_the_answer_reaches_the_reader(span_reader, colours, colour_run, joint):
    """The run has denoised these very questions, with their answers."""
    corpus = colours()
    misleading = with_questions(
        corpus, lambda q: replace(q, answers=("tent",), aliases=("door",), meta={"a": "red"})
    )
    blank = with_questions(corpus, lambda q: replace(q, answers=None))
    records = span_reader.answer(corpus, joint=joint)
    assert records == span_reader.answer(misleading, joint=joint) == span_reader.answer(blank, joint=joint)
    # The extractor was trained from the labels, which are now taken away.
    forgetful = replace(colour_run, labels=[], corpus=blank, raw_votes={})
    assert records == span_reader.answer(corpus, joint=joint, evidence=forgetful)


def test_offsets_lead_to_the_evidence_and_the_answer(span_reader):
    text = "The kite is  grey.\n\nThe tent is Pink. The door is red."
    record = span_reader.answer(text, "What colour is the tent?")
    assert [text[start:end] for start, end in record["spans"]] == record["sentences"] == ["The tent is Pink."]
    assert text[slice(*record["answer_span"])] == record["answer"] == "Pink"
    assert record["evidence"] == [1] and 0.25 < record["probability"] <= 1


def test_training_evidence_comes_from_extractors_that_never_saw_the_document(
    tiny, colours, colour_run, monkeypatch
):
    taught, served = {}, []
    train, extract = extracting.train_extractor, extracting.ExtractorData.labels

    def watched_training(corpus, labels, *rest):
        trained = train(corpus, labels, *rest)
        taught[id(trained)] = trained, {label.document_id for label in labels}
        return trained

    def watched_extraction(self, corpus, *rest):
        served.extend((document.id, taught[id(self)][1]) for document in corpus.documents)
        return extract(self, corpus, *rest)

    monkeypatch.setattr(pipeline, "train_extractor", watched_training)
    monkeypatch.setattr(extracting.ExtractorData, "labels", watched_extraction)
    train_reader(colours(), evidence=colour_run, head="span", epochs=1, **tiny)
    assert len(served) == 24 and not any(document in seen for document, seen in served)


@pytest.mark.parametrize("linked", [True, False])
def test_opposites_share_their_evidence(colour_run, linked):
    corpus = augment(dpl.load([TOWERS]))
    corpus = corpus if linked else with_questions(corpus, lambda question: replace(question, meta={}))
    assert len({tuple(record["evidence"]) for record in colour_run.extract(corpus)}) > 1
    assert len(set(choose_sentences(corpus, colour_run, 1).values())) == 1


def test_the_overlap_factor_does_not_push_opposites_apart():
    def shift(corpus):
        settings = {"preset": "fast", "rounds": 0, "evidence_size": 2, "extra": ["limited_overlap"]}
        weak, strong = (dpl.denoise(corpus, priors={"limited_overlap": w}, **settings) for w in (0.01, 5))
        return max(
            abs(np.subtract(a.probabilities, b.probabilities)).max()
            for a, b in zip(weak, strong, strict=True)
        )

    corpus = augment(dpl.load([TOWERS]))
    assert shift(corpus) < 0.01 < 0.1 < shift(with_questions(corpus, lambda q: replace(q, meta={})))


def test_evidence_is_topped_up_with_the_next_likeliest_sentences(colours, colour_run):
    least, more = (choose_sentences(colours(2), colour_run, count) for count in (1, 3))
    assert all(len(least[key]) == 1 and len(more[key]) == 3 and {*least[key]} < {*more[key]} for key in least)


def test_the_evidence_is_found_on_the_readers_device(tiny, colours, colour_run, monkeypatch):
    devices = []

    def watched(extract):
        return lambda *arguments, **options: (
            devices.append(options["device"]) or extract(*arguments, **options)
        )

    for kind in (dpl.Run, dpl.Extractor):
        monkeypatch.setattr(kind, "extract", watched(kind.extract))
    unseen = colours(2, seed=3)
    train_reader(unseen, evidence=colour_run, head="span", epochs=1, device="cpu", **tiny).answer(unseen)
    assert devices == ["cpu", "cpu"]


def test_given_evidence_is_checked(span_reader, colours):
    corpus = colours(1)
    assert [
        r["evidence"] for r in span_reader.answer(corpus, evidence=dict.fromkeys(corpus.order, (3,)))
    ] == [[3]] * 2
    for evidence in ({}, dict.fromkeys(corpus.order, (4,))):
        with pytest.raises(dpl.DplError, match="sentence indices below 4"):
            span_reader.answer(corpus, evidence=evidence)


def test_a_reader_rewards_the_sentence_that_gives_the_answer(span_reader, colours):
    corpus = colours(6, seed=2)
    run = dpl.denoise(corpus, preset="fast", extra=[span_reader.reward()], evidence_size=1)
    for document, question in corpus.questions():
        rewards = run.votes["trained_reader_reward"].sort_index()[document.id, question.id]
        assert question.answers[0] in document.sentences[rewards.idxmax()].text


def test_the_votes_of_one_reader_are_not_served_for_another(span_reader, tiny, colours):
    other = train_reader(colours(2), head="span", epochs=1, **tiny)
    first, second = (
        dpl.denoise(colours(2), preset="fast", extra=[reader.reward()], rounds=0).votes[
            "trained_reader_reward"
        ]
        for reader in (span_reader, other)
    )
    assert not np.allclose(first, second)
