import itertools
import json
import resource
import shutil
import socket
from dataclasses import replace
from types import SimpleNamespace

import huggingface_hub
import pytest
import torch
from dpl_readers import augment, load_reader, train_reader
from dpl_readers.model.reader import Reader
from dpl_readers.model.recipes import RECIPES
from dpl_readers.training import forecast, loop, train

import dpl


def accuracy(reader, corpus):
    given = [record["answer"] for record in reader.answer(corpus, joint=False)]
    pairs = zip(given, corpus.questions(), strict=True)
    return sum({*([a] if isinstance(a, str) else a)} == set(q.answers) for a, (_, q) in pairs) / len(corpus)


@pytest.mark.parametrize(("head", "several"), [("choice", False), ("multi-choice", True)])
def test_options_are_learned(tiny, colours, head, several):
    reader = train_reader(
        colours(options=True, several=several), epochs=10, held_out=0, **tiny | {"batch_size": 8}
    )
    assert reader.head.name == head
    assert accuracy(reader, colours(8, seed=1, options=True, several=several)) > 0.9


def test_spans_are_learned_from_evidence(span_reader, colours):
    assert accuracy(span_reader, colours(8, seed=1)) > 0.9


def test_augmentation_teaches_the_opposite_question(tiny, what_ifs):
    settings = tiny | {"epochs": 50, "held_out": 0, "batch_size": 48}
    plain, augmented = (train_reader(what_ifs(), augment=flag, **settings) for flag in (False, None))
    assert augmented.head.name == "classification" and augmented.summary["links"] >= 12
    opposites = what_ifs(["less"])
    assert (accuracy(plain, opposites), accuracy(augmented, opposites)) == (0, 1)


@pytest.mark.parametrize("loss", ["symmetric_weight", "agreement_weight"])
def test_a_consistency_loss_evens_out_partners(tiny, what_ifs, loss):
    """Twelve questions say "less" and have partners. Many lone ones pull the reader towards "more"."""
    corpus = augment(what_ifs())
    documents = [
        replace(
            d,
            questions=(
                *d.questions,
                *(replace(d.questions[0], id=f"lone {n}", text="how?") for n in range(30)),
            ),
        )
        for d in corpus.documents
    ]

    def gap(weight):
        settings = tiny | {"epochs": 6, "held_out": 0, "anneal_epochs": 0, "batch_size": 200}
        reader = train_reader(
            dpl.Corpus(tuple(documents)), **settings | {"agreement_weight": 0, loss: weight}
        )
        more, less = (
            reader.answer(what_ifs([word]), joint=False)[0]["options"][word] for word in ("more", "less")
        )
        return abs(more - less)

    assert gap(10) < gap(0) / 2


def test_early_stopping_waits_for_the_losses_and_keeps_the_best_epoch(tiny, what_ifs, monkeypatch):
    scores, seen = iter([10, 30, 20, 25, 99]), []

    def scripted(head, *_):
        seen.append(head.network.encoder.classifier.weight.detach().clone())
        return next(scores)

    monkeypatch.setattr(train, "_score", scripted)
    reader = train_reader(
        what_ifs(),
        augment=True,
        epochs=20,
        anneal_epochs=3,
        symmetric_weight=0.1,
        patience=2,
        held_out=0.25,
        **tiny,
    )
    assert [entry["epoch"] for entry in reader.summary["scores"]] == [4, 5, 6, 7]
    assert [torch.equal(reader.head.network.encoder.classifier.weight, w) for w in seen] == [
        False,
        True,
        False,
        False,
    ]


@pytest.mark.parametrize("last_step", [5, 12])
def test_a_resumed_training_ends_as_an_unbroken_one(tiny, colours, tmp_path, monkeypatch, last_step):
    corpus, settings = (
        colours(10, options=True),
        tiny | {"epochs": 4, "batch_size": 6, "dropout": True, "patience": 9},
    )
    unbroken = train_reader(corpus, **settings)
    steps, step = [], torch.optim.AdamW.step

    def counted(optimizer):
        steps.append(len(steps) + 1)
        if steps[-1] == last_step:
            raise KeyboardInterrupt
        return step(optimizer)

    monkeypatch.setattr(torch.optim.AdamW, "step", counted)
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    with pytest.raises(KeyboardInterrupt):
        train_reader(corpus, tmp_path / "reader", **settings)
    resumed = train_reader(corpus, tmp_path / "reader", **settings)
    assert len(steps) == 12 + 1
    assert all(map(torch.equal, resumed.head.parameters(), unbroken.head.parameters()))
    assert [path.name for path in tmp_path.iterdir()] == ["reader"]


def interrupt(*arguments, **options):
    raise KeyboardInterrupt


def test_a_training_that_had_stopped_early_does_not_train_on(tiny, what_ifs, tmp_path, monkeypatch):
    scores = iter([30, 20, 10, 99])
    monkeypatch.setattr(train, "_score", lambda *_: next(scores))
    settings = tiny | {"epochs": 9, "held_out": 0.25}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Reader, "save", interrupt)
        train_reader(what_ifs(), tmp_path / "reader", **settings)
    resumed = train_reader(what_ifs(), tmp_path / "reader", **settings)
    assert [entry["score"] for entry in resumed.summary["scores"]] == [30, 20, 10]
    scores = iter([30, 20, 10])
    assert resumed.answer(what_ifs()) == train_reader(what_ifs(), **settings).answer(what_ifs())


def test_other_settings_start_afresh(tiny, what_ifs, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Reader, "save", interrupt)
        train_reader(what_ifs(), tmp_path / "reader", epochs=2, **tiny)
    other = train_reader(what_ifs(), tmp_path / "reader", epochs=2, seed=1, **tiny)
    assert other.answer(what_ifs()) == train_reader(what_ifs(), epochs=2, seed=1, **tiny).answer(what_ifs())


def test_by_default_a_corpus_at_most_doubles_and_is_augmented_once(tiny):
    question = "suppose more rain happens, how will it affect more mud {}."
    rows = [
        {
            "context": "Rain.",
            "question": question.format(n),
            "options": ["more", "less", "no effect"],
            "answer": "more",
        }
        for n in range(6)
    ]
    corpus = dpl.load(rows)
    cases = [
        (corpus, {}),
        (corpus, {"keep": 1}),
        (corpus, {"augment": False}),
        (augment(corpus, keep=0.5), {}),
    ]
    added = [train_reader(given, epochs=1, **tiny, **options).summary["added"] for given, options in cases]
    assert added == [6, 18, 0, 0]


def test_the_time_is_told_from_a_trial_on_this_machine(tiny, colours, monkeypatch, capsys):
    """The clock moves on a minute whenever it is read, so the trial on 16 of 160 questions takes one."""
    clock = itertools.count(step=60)
    monkeypatch.setattr(forecast, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    train_reader(colours(80), head="span", epochs=2, held_out=0, **tiny | {"batch_size": 8})
    assert "Training will take about 20 minutes on this machine." in capsys.readouterr().err


def test_a_full_disk_gets_one_line_and_the_same_call_then_succeeds(tiny, what_ifs, span_reader, tmp_path):
    def train():
        return train_reader(what_ifs(), tmp_path / "reader", epochs=1, **tiny)

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, before[1]))  # It fails a write as a full disk does.
    try:
        for write in (train, lambda: span_reader.save(tmp_path / "other")):
            with pytest.raises(dpl.DplError, match=r"^[Cc]annot write .*File too large"):
                write()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert train().head.name == "classification"
    assert [path.name for path in tmp_path.iterdir()] == ["reader"]


def test_an_inference_encoder_keeps_its_head_for_options():
    def asked(sentence, answer):
        question = {"question": "The boat is", "options": ["red.", "green."], "answer": answer}
        return {"text": sentence, "questions": [question]}

    corpus = dpl.load(
        [asked("We painted the boat red.", "red."), asked("The boat was painted green.", "green.")]
    )
    reader = train_reader(corpus, head="choice", epochs=1, learning_rate=0)
    assert [(r["answer"], r["probability"] > 0.9) for r in reader.answer(corpus)] == [
        ("red.", True),
        ("green.", True),
    ]


def test_an_encoder_that_was_fetched_trains_and_answers_with_no_network(what_ifs, tmp_path, monkeypatch):
    settings, attempts = {"encoder": "cross-encoder/ms-marco-TinyBERT-L2-v2", "epochs": 1}, []
    online = train_reader(what_ifs(), **settings)
    # An open connection would need no look-up. Before version 1, the hub's client named this otherwise.
    (getattr(huggingface_hub, "close_session", None) or huggingface_hub.utils.reset_sessions)()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **options: attempts.append(arguments))
    train_reader(what_ifs(), tmp_path / "reader", **settings)
    assert load_reader(tmp_path / "reader").answer(what_ifs()) == online.answer(what_ifs())
    assert attempts == []


def test_an_encoder_without_its_tokenizer_is_refused(tiny, what_ifs, tmp_path):
    bare = shutil.copytree(
        tiny["encoder"], tmp_path / "bare", ignore=shutil.ignore_patterns("tok*", "vocab*")
    )
    with pytest.raises(dpl.DplError, match="it has no tokenizer"):
        train_reader(what_ifs(), **tiny | {"encoder": bare})


def changed(corpus, **fields):
    first, *others = corpus.documents
    first = replace(first, questions=(replace(first.questions[0], **fields), *first.questions[1:]))
    return dpl.Corpus((first, *others))


def test_bad_tasks_are_refused_before_any_model_loads(colours, what_ifs):
    cases = [
        (colours(), {"head": "choice"}, "has no options"),
        (colours(options=True), {"head": "classification"}, "need the choice head"),
        (colours(options=True, several=True), {"head": "choice"}, "--head multi-choice"),
        (what_ifs(), {"head": "span"}, "12 of 12 do not"),
        (changed(what_ifs(), answers=("mroe",)), {}, "document 'rain'.* unknown label 'mroe'"),
        (dpl.load([{"context": "A.", "question": "Who?"}]), {}, "no question has an answer"),
        (colours(), {"augment": True}, "rule"),
        (colours(), {"epoch": 3}, "no setting 'epoch'"),
        (colours(), {"epochs": 0}, "from 1 up"),
        (colours(), {"recipe": "squad"}, "no recipe 'squad'"),
        (colours(), {"device": "tpu"}, "no device 'tpu'"),
    ]
    for corpus, options, message in cases:
        with pytest.raises(dpl.DplError, match=message):
            train_reader(corpus, encoder="/no/such/encoder", **options)


@pytest.mark.parametrize("name", [name for name in RECIPES if name != "default"])
def test_the_papers_recipes_train_and_are_stored(name, tiny, colours, what_ifs, tmp_path):
    corpus = what_ifs() if name == "wiqa" else colours(4, options=name == "quarel")
    train_reader(corpus, tmp_path / "reader", recipe=name, encoder=tiny["encoder"], max_length=64, epochs=1)
    stored = json.loads((tmp_path / "reader" / "reader.json").read_text())["recipe"]
    published = {
        "wiqa": (0.5, 0.5, 3, 2e-5),
        "quarel": (0.8, 0.1, 25, 1e-5),
        "hotpotqa": (0.9, 0.25, 3, 5e-5),
    }
    assert (
        tuple(stored[key] for key in ("keep", "symmetric_weight", "anneal_epochs", "learning_rate"))
        == published[name]
    )
