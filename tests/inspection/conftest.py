import pytest

import dpl

MARKUP = '</script><img src=x onerror="window.broken=1"><!-- [/bold] $\\oops{$ \x1b[2J'


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def sample_run():
    return dpl.denoise(dpl.sample(), preset="fast")


@pytest.fixture(scope="session")
def awkward_run():
    """Markup wherever users' text goes, and a question for each way of having no ordinary label."""

    @dpl.labeling_function(name=f"otters {MARKUP}")
    def otters(x):
        return "Otters" in x.sentence.text or None

    sentences = [f"Otters eat urchins {MARKUP}.", "Urchins graze on kelp.", "Kelp shelters young fish."]
    questions = [
        {"id": f"q {MARKUP}", "question": f"What do otters eat {MARKUP}?", "answer": f"urchins {MARKUP}"},
        {"id": "007", "question": "What shelters young fish?", "answer": "Kelp"},
        {"id": "empty", "question": "Who counts the otters?", "answer": ""},
        {"id": "stray", "question": "Which senator vetoed the tariff?", "answer": "Old Governor Bram Quill"},
        {"id": "clamped", "question": "What do urchins graze on?", "answer": "kelp"},
        {"id": "clamped empty", "question": "What do fish eat?", "answer": "plankton"},
        {"id": "clamped unanswered", "question": "Where do young fish hide?", "answer": ""},
    ]
    paragraphs = [{"title": f"Reef {MARKUP}", "sentences": sentences}]
    document = {"id": f"d {MARKUP}", "paragraphs": paragraphs, "questions": questions}
    gold = {"clamped": [1, 2], "clamped empty": [], "clamped unanswered": [2]}
    return dpl.denoise([document], preset="fast", extra=[otters, "limited_overlap"], gold=gold)


@pytest.fixture(scope="session")
def long_run():
    sentences = [f"Crate {n} holds spare rope." for n in range(5000)]
    sentences[3210] = "The brass key hangs behind the galley door."
    question = {"id": "key", "question": "Where is the brass key?", "answer": "behind the galley door"}
    return dpl.denoise([{"id": "log", "sentences": sentences, "questions": [question]}], preset="fast")


@pytest.fixture(scope="session")
def wide_run():
    """200 functions, of which the last 50 never fire."""
    sentences = [" ".join(f"w{n}" for n in range(150) if n % 7 == k or n % 5 == k) + "." for k in range(7)]
    question = {"id": "q", "question": "What follows w3?", "answer": "w10"}
    document = {"id": "d", "sentences": sentences, "questions": [question]}
    extra = [dpl.keywords(f"w{n}") for n in range(200)]
    return dpl.denoise([document], preset="fast", extra=extra, evidence_size=2)


@pytest.fixture(scope="session")
def tiny_run():
    """With one sentence, nothing has anything to tell apart."""
    document = {"text": "Otters eat urchins.", "questions": [{"question": "Who eats?", "answer": "Otters"}]}
    return dpl.denoise([document], preset="fast", rounds=0)


@pytest.fixture(scope="session", params=["sample_run", "awkward_run", "long_run", "wide_run", "tiny_run"])
def live_and_loaded(request, tmp_path_factory):
    run, folder = request.getfixturevalue(request.param), tmp_path_factory.mktemp("run")
    run.save(folder)
    return run, dpl.load_run(folder)
