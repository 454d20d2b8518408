from collections import Counter

import pytest
from dpl_readers import augment, rule, suggest_pairs
from dpl_readers.logic.links import is_original, links
from dpl_readers.logic.opposites import poles

import dpl


def what_if(cause, effect):
    return f"suppose {cause} happens, how will it affect {effect}."


def corpus_of(*rows, **extra):
    questions = [
        {"question_id": f"q{n}", "question": what_if(cause, effect), "answer": answer, "evidence": [n % 2]}
        for n, (cause, effect, answer) in enumerate(rows)
    ]
    return dpl.load([{"id": "d", "text": "Rain feeds grass. Goats eat it.", "questions": questions}], **extra)


def made(corpus, relation=None):
    new = [q for _, q in corpus.questions() if not is_original(q) and relation in (None, q.meta["relation"])]
    return {question.text: question.answers and question.answers[0] for question in new}


@pytest.mark.parametrize(
    ("answer", "flipped"), [("more", "less"), ("less", "more"), ("no effect",) * 2, (None,) * 2]
)
def test_one_flip_reverses_the_label_and_two_keep_it(answer, flipped):
    grown = augment(corpus_of(("more rain", "taller grass", answer)))
    assert made(grown) == {
        what_if("less rain", "taller grass"): flipped,
        what_if("more rain", "shorter grass"): flipped,
        what_if("less rain", "shorter grass"): answer,
    }
    assert [(link.sources, link.reverses) for link in links(grown)] == [
        (("q0",), r) for r in (True, True, False)
    ]


@pytest.mark.parametrize("second", ["more", "less", "no effect"])
def test_a_chain_takes_the_second_answer_and_the_evidence_of_both(second):
    grown = augment(corpus_of(("a storm", "LESS goats", "more"), ("fewer goats", "a famine", second)))
    assert made(grown, "transitive") == {what_if("a storm", "a famine"): second}
    [link] = links(grown, "transitive")
    assert link.sources == ("q0", "q1") and grown.gold["d", link.target] == (0, 1)


@pytest.mark.parametrize(
    ("first", "effect"), [("less", "a famine"), ("no effect", "a famine"), ("more", "a storm")]
)
def test_no_chain_unless_the_first_answer_is_more_and_it_leads_somewhere_new(first, effect):
    grown = augment(corpus_of(("a storm", "fewer goats", first), ("fewer goats", effect, "more")))
    assert links(grown, "transitive") == []


def test_an_opposite_that_exists_is_linked_once_and_not_made_again():
    grown = augment(corpus_of(("more goats", "a famine", "more"), ("less goats", "a famine", "less")))
    assert made(grown) == {} and [set(link.keys) for link in links(grown)] == [{("d", "q0"), ("d", "q1")}]


def test_sources_that_contradict_each_other_give_nothing():
    rows = (
        ("more rain", "more grass", "more"),
        ("less rain", "less grass", "less"),
        ("more mud", "a flood", "more"),
    )
    grown = augment(corpus_of(*rows))
    assert made(grown) == {what_if("less mud", "a flood"): "less"} and len(links(grown)) == 1


def test_sampling_is_exact_and_seeded():
    corpus = corpus_of(*((f"more rain on day {n}", "a flood", "more") for n in range(20)))
    halves = [made(augment(corpus, keep=0.5, seed=seed)) for seed in (1, 1, 2)]
    assert len(halves[0]) == 10 and halves[0] == halves[1] != halves[2]
    assert augment(corpus, keep=0).documents[0] == corpus.documents[0]


def test_the_result_survives_a_file_and_a_second_pass(tmp_path):
    rows = (
        ("more rain", "more grass", "more"),
        ("more grass", "more goats", "more"),
        ("less rain", "more grass", "less"),
    )
    grown = augment(corpus_of(*rows))
    grown.save(tmp_path / "grown.jsonl")
    loaded = dpl.load(tmp_path / "grown.jsonl")
    assert list(loaded.documents) == list(grown.documents) == list(augment(loaded).documents)
    assert loaded.gold == grown.gold and links(loaded) == links(grown)


def test_columns_of_the_same_names_are_not_taken_for_ours():
    row = {"context": "A.", "question": what_if("more rain", "a flood"), "answer": "more"}
    grown = augment(dpl.load([{**row, "relation": "symmetric", "sources": "the web", "links": ["a"]}]))
    assert len(made(grown)) == len(links(grown)) == 1


def test_a_users_rule_is_relabelled_and_works_in_any_language():
    @rule
    def alt(question):
        return question.replace("älter", "jünger")

    row = {"context": "Uta ist 9.", "question": "Wer ist älter?", "options": ["Uta", "Jan"], "answer": "Uta"}
    corpus = dpl.load([row], language="de")
    grown = augment(corpus, rules=[alt])
    assert made(grown) == {"Wer ist jünger?": "Jan"} and links(grown)[0].rule == "alt"
    with pytest.raises(dpl.DplError, match="are for English"):
        augment(corpus)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rules": [lambda question: 1 / 0]}, "question 'q0', raised ZeroDivisionError"),
        ({"rules": [lambda question: True]}, "returned True"),
        ({"pairs": [("hot", "hot")]}, "pair 1: expected a word and its antonym"),
        ({"keep": 50}, "from 0 to 1"),
        ({"synonyms": True, "pairs": [("wild", "tame")]}, "one or the other"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(dpl.DplError, match=message):
        augment(corpus_of(("more rain", "a flood", "more")), **options)


def test_a_corpus_with_no_opposites_says_so():
    row = {
        "context": "Ada ran.",
        "question": "Who ran faster?",
        "options": ["Ada", "Bo", "Cy"],
        "answer": "Ada",
    }
    with pytest.raises(dpl.DplError, match=r"no rule applies .* none has two opposite answers"):
        augment(dpl.load([row]))


def test_synonyms_keep_the_answer_and_link_nothing():
    grown = augment(corpus_of(("goats ate an easy meal", "a famine", "less")), synonyms=True)
    assert made(grown, "synonym") == {
        what_if("goats consumed an easy meal", "a famine"): "less",
        what_if("goats ate a simple meal", "a famine"): "less",
    }
    assert links(grown) == []


@pytest.mark.parametrize(
    ("text", "options", "answer", "expected"),
    [
        ("What happens to prices?", ["Increase", "Decrease", "No change"], "increase", "Decrease"),
        ("What happens to prices?", ["Increase", "Decrease", "No change"], "No change", "No change"),
        ("Which is rougher?", ["ice", "felt"], "felt", "ice"),
        ("Which is rougher?", ["ice", "felt", "glass"], "felt", None),
        ("Is it far?", None, "Yes.", "no"),
        ("Who is older, Ada Quill or Bo Quill?", None, "Ada", "Bo Quill"),
        ("Who is older, Ada Quill or Bo Quill?", None, "Quill", None),
        ("Who is older, Ada Quill or Bo Quill?", None, "Ada Quill or Bo Quill", None),
        ("Who is older, Ada or Bo?", None, "Ada is older", "Bo"),
        ("Who is older, Ada or Bo?", None, "Ada is younger", None),
        ("Who is older, Ada or Bo?", None, "ada lost", None),
        ("Who is older, Ada or Bo?", None, "Not Ada", None),
    ],
)
def test_the_opposite_of_an_answer(text, options, answer, expected):
    [asked] = dpl.load(
        [{"context": "Ada Quill met Bo Quill.", "question": text, "options": options}]
    ).questions()
    labels = poles(*asked)
    assert (labels and labels.opposite(answer)) == expected


def test_conceptnet_suggests_pairs_for_words_that_ours_lack(tmp_path, monkeypatch):
    monkeypatch.setenv("DPL_CONCEPTNET", str(tmp_path / "conceptnet.db"))
    corpus = corpus_of(("wilder goats", "hot days", "more"), ("wild dogs", "bitter milk", "less"))
    with pytest.raises(dpl.DplError, match="dpl conceptnet"):
        suggest_pairs(corpus)
    triples = [
        "wild Antonym tame",
        "wild Antonym zoo",
        "wild RelatedTo fierce",
        "sweet Antonym bitter",
        "hot Antonym cold",
    ]
    (tmp_path / "triples.tsv").write_text("".join(line.replace(" ", "\t") + "\n" for line in triples))
    dpl.conceptnet.setup(tmp_path / "triples.tsv")
    assert suggest_pairs(corpus) == [("wild", 2, ("tame",)), ("bitter", 1, ("sweet",))]


@pytest.mark.parametrize("half", [20, 200])
def test_each_question_leads_to_a_bounded_number_of_chains(half):
    into = [(f"storm {n}", "a flood", "more") for n in range(half)]
    out_of = [("a flood", f"famine {n}", "less") for n in range(half)]
    chains = links(augment(corpus_of(*into, *out_of)), "transitive")
    uses = Counter(source for link in chains for source in link.sources)
    assert len(uses) == 2 * half and set(uses.values()) == {4}
