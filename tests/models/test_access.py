import os
import subprocess
import sys

import numpy as np
import pytest
import spacy

from dpl import DplError, Instance, similarity
from dpl.data.settings import Settings
from dpl.models import Entity, Models, Reading, device, hub

SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
INFERENCE = "cross-encoder/nli-MiniLM2-L6-H768"
FILLER = "the rain fell all day. " * 100


@pytest.fixture
def models():
    return Models(Settings())


def test_entities_are_whole_words_under_common_labels(models):
    found = models.entities(["Ada Lovelace left Trondheim for the Royal Society.", "", "it rained"])
    people_and_places = [
        ("Ada Lovelace", "PERSON"),
        ("Trondheim", "LOCATION"),
        ("Royal Society", "ORGANIZATION"),
    ]
    assert found == [tuple(people_and_places), (), ()]


def test_entities_are_found_beyond_the_models_length(models):
    assert models.entities([FILLER + "Then we flew to Paris."]) == [(Entity("Paris", "LOCATION"),)]


def test_a_spacy_model_gives_the_entities_and_the_vectors(tmp_path):
    nlp = spacy.blank("en")
    nlp.to_disk(tmp_path / "blank")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": "Oz"}])
    nlp.vocab.set_vector("Oz", np.array([3, 4], np.float32))
    nlp.to_disk(tmp_path / "ruler")
    models = Models(Settings(spacy_model=str(tmp_path / "ruler")))
    assert models.entities(["We saw Oz", "nothing"]) == [(Entity("Oz", "LOCATION"),), ()]
    np.testing.assert_allclose(models.word_vectors(["We saw Oz", ""]), [[0.6, 0.8], [0, 0]], rtol=1e-6)
    with pytest.raises(DplError, match="finds no entities"):
        Models(Settings(spacy_model=str(tmp_path / "blank"))).entities(["We saw Oz"])


def test_an_edited_spacy_folder_is_read_again(tmp_path):
    for label, expected in (("GPE", "LOCATION"), ("PERSON", "PERSON")):
        nlp = spacy.blank("en")
        nlp.add_pipe("entity_ruler").add_patterns([{"label": label, "pattern": "Oz"}])
        nlp.to_disk(tmp_path)
        assert Models(Settings(spacy_model=str(tmp_path))).entities(["Oz"]) == [(Entity("Oz", expected),)]


def test_the_english_tagger_is_not_used_on_other_languages():
    with pytest.raises(DplError, match="Set spacy_model"):
        Models(Settings(language="de")).entities(["Ada wohnt in London."])


def test_classify_names_the_labels_and_keeps_input_order(models):
    bad, good, long = models.classify(["Awful.", "What a wonderful, joyful day it was.", FILLER], SENTIMENT)
    assert bad["negative"] > 0.9 < good["positive"]
    assert sum(long.values()) == pytest.approx(1)
    pairs = [("A dog runs.", "An animal moves."), ("A dog runs in the park.", "The dog is asleep.")]
    entailed, contradicted = models.classify(pairs, INFERENCE)
    assert entailed["entailment"] > 0.8 < contradicted["contradiction"]


def test_a_second_call_loads_no_model(models, monkeypatch):
    first = models.classify(["A fine thing."], SENTIMENT)
    monkeypatch.setattr(hub, "shared", lambda *_: pytest.fail("the cache was missed"))
    assert Models(Settings()).classify(["A fine thing."], SENTIMENT) == first
    assert models.classify([], SENTIMENT) == models.read([]) == models.entities([]) == []


def test_a_model_with_another_head_is_refused(models):
    with pytest.raises(DplError, match="not trained for SequenceClassification"):
        models.classify(["Fine."], "sentence-transformers/all-MiniLM-L6-v2")


def test_the_reader_credits_answers_by_their_overlap(models):
    question = "Where did Ada live?"
    passages = ["Ada lived in London.", "Cats purr.", "", FILLER + "Ada lived in London."]
    right, wrong, empty, long = models.read([(question, passage) for passage in passages])
    assert right.probability("London") > 0.9 > right.probability("the city of London") > 0.3
    assert right.probability("Paris") == empty.probability() == 0
    assert wrong.probability() < 0.1
    assert long.probability("London", within=(len(FILLER), len(passages[3]))) > 0.5


def test_a_long_question_leaves_room_for_the_passage(models):
    (reading,) = models.read([(FILLER + "Where did Ada live?", "Ada lived in London.")])
    assert reading.probability("London") > reading.probability("Ada")


def test_a_reading_is_the_expected_f1_over_spans():
    # Four outcomes of equal mass: no answer, "red", "red fox" and "fox".
    reading = Reading("red fox", np.zeros((3, 2)))
    assert reading.probability() == pytest.approx(3 / 4)
    assert reading.probability("The fox!") == pytest.approx((0 + 2 / 3 + 1) / 4)
    assert reading.probability(within=(4, 7)) == pytest.approx(1 / 4)


def test_word_vectors_are_static_and_hold_meaning(models):
    cat, kitten, tax, ab, ba, empty = models.word_vectors(
        ["cat", "kitten", "tax", "dog bites", "bites dog", ""]
    )
    assert cat @ kitten > cat @ tax + 0.2
    assert ab @ ba == pytest.approx(1, abs=1e-5)
    assert not empty.any()


def test_a_model_that_cannot_be_fetched_gives_one_line(tmp_path):
    code = (
        "import dpl, sys\n"
        "try: dpl.Instance.from_text('Ada left.', 'Who left?').sentence.entities\n"
        "except dpl.DplError as error: sys.exit(str(error))"
    )
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | offline, capture_output=True, text=True
    )
    (line,) = done.stderr.splitlines()
    assert line.startswith("cannot fetch or load the model dslim/distilbert-NER")


def test_alignment_is_whole_for_equal_texts_and_follows_meaning(models):
    wanted = "a physician"
    same, near, far, empty = models.align(
        [(wanted, other) for other in (wanted, "the doctor", "a kettle", "")]
    )
    assert same.sum() == pytest.approx(1, abs=1e-3)
    assert near[1] > 2 * far[1]
    assert empty.tolist() == [0, 0]


def test_the_cpu_is_used_alone_when_it_is_asked_for(models, empty_cache, monkeypatch):
    import torch

    hub._shared.cache_clear()
    moved, to = [], torch.nn.Module.to
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.nn.Module, "to", lambda m, *a, **o: moved.extend(map(str, a)) or to(m, *a, **o))
    with device.using("cpu"):
        models.embed(["It rained."])
        models.score([("Did it rain?", "It rained.")])
    assert {place for place in moved if not place.startswith("torch.")} == {"cpu"}  # The rest are dtypes.


def test_short_names_are_those_of_sentence_transformers(models):
    texts, pairs = ["It rained."], [("Did it rain?", "It rained.")]
    assert np.array_equal(models.embed(texts, "all-MiniLM-L6-v2"), models.embed(texts))
    assert np.array_equal(models.score(pairs, "ms-marco-MiniLM-L6-v2"), models.score(pairs))


def test_similarity_uses_the_models_prompts(models, tmp_path):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(models.encoder, prompts={"query": "find: ", "document": "passage: "})
    model.save(str(tmp_path))
    x = Instance.from_text("The kiln cracked.", "What broke?", "the kiln")
    expected = model.similarity(model.encode_query(x.query.text), model.encode_document(x.sentence.text))
    with_prompts, without = (float(similarity(name).function([x])[0]) for name in (tmp_path, models.encoder))
    assert with_prompts == pytest.approx(expected.item(), abs=0.01) != without


def test_a_tokenizer_that_is_not_installed_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sudachipy", None)
    with pytest.raises(DplError, match=r"cannot tokenise 'ja'.*SudachiPy"):
        Models(Settings(language="ja")).parse(["雨だ。"])


def test_one_text_is_not_taken_for_a_list_of_letters(models):
    with pytest.raises(DplError, match="a list of inputs"):
        models.embed("It rained.")


def test_a_model_without_its_tokenizer_is_refused(models, tmp_path):
    from transformers import AutoModelForSequenceClassification

    AutoModelForSequenceClassification.from_pretrained(
        "cross-encoder/ms-marco-TinyBERT-L2-v2"
    ).save_pretrained(tmp_path)
    with pytest.raises(DplError, match="no tokenizer"):
        models.classify(["It rained."], str(tmp_path))
