"""Toy tasks, and a real BERT small enough to learn them in a second."""

import itertools
import random

import pytest
import torch
import transformers

import dpl

THINGS = ("boat", "door", "kite", "lamp", "cart", "tent")
COLOURS = ("red", "green", "blue", "grey", "pink", "brown")
CAUSES, EFFECTS = ("rain", "wind", "heat", "snow"), ("mud", "waves", "dust")
WORDS = """the is what colour which a suppose more less happens how will it affect
no effect yes falls on hill . , ?"""
QUICK = {
    "learning_rate": 5e-3,
    "warmup_steps": 2,
    "freeze_embeddings": False,
    "batch_size": 16,
    "max_length": 64,
}


def colours(count=24, seed=0, options=False, several=False):
    """Each document gives four things a colour, and asks about two."""
    generator, documents = random.Random(seed), []
    for number in range(count):
        facts = list(zip(generator.sample(THINGS, 4), generator.sample(COLOURS, 4), strict=True))
        questions = []
        for thing, colour in generator.sample(facts, 2):
            right = [colour, *(["blue" if colour != "blue" else "red"] * several)]
            offered = generator.sample([*right, *generator.sample(THINGS, 2)], len(right) + 2)
            question = {"id": thing, "question": f"What colour is the {thing}?", "answer": right}
            questions.append(question | {"options": offered} if options else question)
        sentences = [f"The {thing} is {colour}." for thing, colour in facts]
        documents.append({"id": f"d{seed}-{number}", "sentences": sentences, "questions": questions})
    return dpl.load(documents)


def what_ifs(directions=("more",)):
    """As in WIQA. By default every answer is "more", and only augmentation can teach otherwise."""
    documents = []
    for cause in CAUSES:
        questions = [
            {
                "id": f"{direction} {effect}",
                "question": f"suppose {cause} happens, how will it affect {direction} {effect}.",
                "options": ["more", "less", "no effect"],
                "answer": direction,
            }
            for direction, effect in itertools.product(directions, EFFECTS)
        ]
        documents.append(
            {"id": cause, "sentences": [f"The {cause} falls on a hill."], "questions": questions}
        )
    return dpl.load(documents)


def write_encoder(folder):
    words = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *THINGS,
        *COLOURS,
        *CAUSES,
        *EFFECTS,
        *WORDS.split(),
    ]
    (folder / "vocab.txt").write_text("\n".join(words))
    transformers.BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 4}
    config = transformers.BertConfig(
        vocab_size=len(words), max_position_embeddings=64, initializer_range=0.1, **sizes
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Settings for `train_reader`."""
    return QUICK | {"encoder": str(write_encoder(tmp_path_factory.mktemp("encoder")))}


@pytest.fixture(scope="session", name="colours")
def colours_fixture():
    return colours


@pytest.fixture(scope="session", name="what_ifs")
def what_ifs_fixture():
    return what_ifs


@pytest.fixture(scope="session")
def colour_run(tmp_path_factory, private_cache):
    run = dpl.denoise(colours(), preset="fast", evidence_size=1)
    run.save(tmp_path_factory.mktemp("colours") / "run")
    return run


@pytest.fixture(scope="session")
def span_reader(tiny, colour_run):
    from dpl_readers import train_reader

    return train_reader(
        colours(), evidence=colour_run, head="span", min_sentences=1, epochs=8, patience=8, **tiny
    )
