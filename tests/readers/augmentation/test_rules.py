"""Each rule's wording and label, and the questions that it must leave alone."""

import pytest
from dpl_readers import augment
from dpl_readers.augmentation import word_lists
from dpl_readers.augmentation.growing import antonyms, reversals
from dpl_readers.augmentation.lexicon import listed

import dpl

TITLES = ["Less Than Zero (film)", "Baltimore", "First Light", "Ada Quill", "Bo Marsh", "more or less"]


def what_if(cause, effect="a harvest"):
    return f"suppose {cause} happens, how will it affect {effect}."


def opposites(text, options=(), pairs=()):
    paragraphs = [{"title": title, "text": f"{title} is known."} for title in TITLES]
    record = {"paragraphs": paragraphs, "questions": [{"question": text, "options": list(options) or None}]}
    [(document, question)] = dpl.load([record]).questions()
    return [new.text for new in reversals(document, question, antonyms(pairs), []) if new.reverses]


def test_there_are_at_least_64_pairs():
    assert len({frozenset(entry[:2]) for entry in listed(word_lists.ANTONYMS)}) >= 64


@pytest.mark.parametrize(
    ("cause", "expected"),
    [
        ("more rain", "less rain"),
        ("more goats", "fewer goats"),
        ("MORE young goats graze", "FEWER young goats graze"),
        ("more snow falls", "less snow falls"),
        ("more soot builds up", "less soot builds up"),
        ("Fewer goats", "More goats"),
        ("a more violent storm", "a less violent storm"),
        ("less warm air", "more warm air"),
        ("the kiln heats up", "the kiln cools down"),
        ("the kiln is heating up", "the kiln is cooling down"),
        ("the glacier shrank", "the glacier expanded"),
        ("the glacier has expanded", "the glacier has shrunk"),
        ("an increase in wages", "a decrease in wages"),
        ("a late frost", "an early frost"),
        ("a cheaper fuel", "a more expensive fuel"),
        ("the driest summer", "the wettest summer"),
        ("more or bigger loaves", "less or smaller loaves"),
        ("the dough rests quietly", "the dough rests loudly"),
        ("the oven is lit", "the oven is not lit"),
        ("the oven isn't lit", "the oven is lit"),
        ("the oven doesn’t work", "the oven works"),
        ('"the yeast did not grow"', '"the yeast grew"'),
        ("the baker has a permit", "the baker does not have a permit"),
        ("the baker can sleep", "the baker cannot sleep"),
        ("there is fog", "there is no fog"),
        ("there are no ovens", "there are ovens"),
        ("No water flows", "Water flows"),
        ("more rain in Baltimore", "less rain in Baltimore"),
    ],
)
def test_a_cause_is_reversed(cause, expected):
    assert opposites(what_if(cause)) == [what_if(expected)]


@pytest.mark.parametrize(
    "cause",
    [
        "rain in Baltimore",
        "a showing of Less Than Zero",
        "Less Than Nothing opens",
        'a reading of "the more we bake"',
        "at least one loaf burns",
        "more than 3 loaves burn",
        "loaves burn because of less water",
        "more heat gives less bread",
        "ships sink in deep water",
        "wet winds bring rain",
        "the oven is too hot",
        "there is no oven",
        "there is not any flour",
        "the oven might break",
        "a lot of flour is spilled",
        "rain falls",
    ],
)
def test_a_doubtful_cause_is_left_alone(cause):
    assert opposites(what_if(cause)) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The _____ has more grip", "The _____ has less grip"),
        (
            "Ice is smoother than felt, so the ___ is hotter.",
            "Ice is smoother than felt, so the ___ is colder.",
        ),
        ("This is because the _____ is stickier", "This is because the _____ is less sticky"),
        ("The puck slides farther on the", "The puck slides less far on the"),
        ("Which is closer to the goal?", "Which is farther from the goal?"),
        ("Which takes longer to cross?", "Which takes less time to cross?"),
        ("Which gives an easier ride?", "Which gives a harder ride?"),
        ("Where does her older brother skate faster?", "Where does her older brother skate slower?"),
        ("Which one is rough?", "Which one is smooth?"),
        ("Which one will melt?", "Which one will not melt?"),
        ("Which one doesn't melt?", "Which one melts?"),
        ("The puck stops sooner on the _____ because it has more grip", None),
        ("Which gives more grip at a higher speed?", None),
        ("Which is the puck sliding on?", None),
        ("What did she choose?", None),
        ("Why is it colder?", None),
        ("Who said the rink is open?", None),
        ("What can water be used for?", None),
        ("What is the name of the rink that was later sold?", None),
    ],
)
def test_a_choice_between_two_things(text, expected):
    assert opposites(text, ["ice", "felt"]) == ([expected] if expected else [])


def test_when_the_options_compare_the_question_states_facts():
    options = ["more grip", "less grip"]
    assert opposites("The puck goes faster on ice because ice has", options) == []
    assert opposites("The rougher mat gives", options) == []
    assert opposites("Ice is smoother, so it has", options) == ["Ice is smoother, so it does not have"]


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("Who is older, Ada Quill or Bo Marsh?", "older", "younger"),
        ("Which came first, First Light or Less Than Zero?", "first", "last"),
        ("Was Baltimore or Less Than Zero released earlier?", "earlier", "later"),
        ("Between Ada Quill and Bo Marsh, who wrote more novels?", "more", "fewer"),
        ("Which ran longer, more or less or First Light?", "longer", "less long"),
        ("Who is Welsh, Ada Quill or Bo Marsh?", "is", "is not"),
        ("Which poet, Ada Quill or Bo Marsh, wrote a first novel?", "wrote", "did not write"),
        ("Is Ada Quill taller than Bo Marsh?", "taller", "shorter"),
        ("Does Ada Quill write more books than Bo Marsh?", "more", "fewer"),
        ("Was Ada Quill born earlier than her brother?", "earlier", "later"),
        ("Is the north tower wider than the church?", "wider", "narrower"),
        ("Is gold denser than lead?", "denser", "sparser"),
        ("Are Ada Quill and Bo Marsh from the same country?", "the same country", "different countries"),
        (
            "Are Ada Quill and Bo Marsh both poets?",
            "Are Ada Quill and Bo Marsh",
            "Is it false that Ada Quill and Bo Marsh are",
        ),
    ],
)
def test_a_comparison(text, old, new):
    assert opposites(text) == [text.replace(old, new, 1)]


@pytest.mark.parametrize(
    "text",
    [
        "Which is older, Baltimore, First Light or Less Than Zero?",
        "Which is the longest film in Wales, Baltimore or First Light?",
        "Who directed Less Than Zero?",
        "Ada Quill and Bo Marsh both live in which larger city?",
        "Is Ada Quill older than 40?",
        # An amount, a degree or a group leaves a middle case.
        "Is Ada Quill three inches taller than Bo Marsh?",
        "Is the tower a metre higher than the church?",
        "Is the tower one metre higher than the church?",
        "Is Ada Quill far richer than Bo Marsh?",
        "Is the tower way higher than the church?",
        "Is Ada Quill noticeably faster than Bo Marsh?",
        "Is Ada Quill taller than Bo Marsh by a foot?",
        "Is Ada Quill taller than her cousins?",
        "Is Ada Quill taller than anybody?",
        "Is Ada Quill faster than the rest of the team?",
        "Is Baltimore higher than the Pennines?",
        "Are the poets older than Bo Marsh?",
        # Both this and its "opposite" can be true.
        "Is there a poet older than Ada Quill?",
        "Does Ada Quill have a brother older than Bo Marsh?",
        "Does Ada Quill own a larger boat than Bo Marsh?",
        "Is Ada Quill occasionally faster than Bo Marsh?",
        "Can Ada Quill run faster than Bo Marsh?",
        "Has Ada Quill been faster than Bo Marsh?",
        "Did Ada Quill and Bo Marsh play in the same band?",
        "Who is sometimes faster, Ada Quill or Bo Marsh?",
        # The two names are no choice.
        "What is the longer road between Baltimore and First Light?",
        "How much older is Ada Quill or Bo Marsh?",
        "Which town is closer to Ada Quill or Bo Marsh?",
        "Are Ada Quill and Bo Marsh both older than First Light or Baltimore?",
    ],
)
def test_a_question_with_no_sure_opposite_is_left_alone(text):
    assert opposites(text) == []


@pytest.mark.parametrize(("answer", "other"), [('Adaline "Ada" Quill', "Bo Marsh"), ("Marsh", "Ada Quill")])
def test_the_answer_is_the_other_name_even_with_no_titles(answer, other):
    row = {"context": "Ada Quill met Bo Marsh.", "question": "Who is older, Ada Quill or Bo Marsh?"}
    new = augment(dpl.load([{**row, "answer": answer, "aliases": ["the poet"]}])).documents[0].questions[1]
    assert (new.text, new.answers, new.aliases) == ("Who is younger, Ada Quill or Bo Marsh?", (other,), ())


def test_a_users_pair_is_inflected_and_outranks_ours():
    assert opposites(what_if("the pond froze"), pairs=[("freezes", "thaws")]) == [what_if("the pond thawed")]
    assert opposites(what_if("an older car"), pairs={"old": "new"}) == [what_if("a newer car")]


DIRECTIONS = ["increase", "decrease", "no change"]


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("If the load increases, how will it affect the hot water?", "increases", "decreases"),
        ("When more rain falls, what happens to the larger pond?", "more", "less"),
        ("Assume that the kiln heats up. How does the glaze change?", "heats up", "cools down"),
        ("What will happen to sales if the price rises?", "rises", "falls"),
        ("How would the yield be affected if there were fewer bees?", "fewer", "more"),
    ],
)
def test_a_supposition_in_other_words_has_its_cause_reversed(text, old, new):
    assert opposites(text, DIRECTIONS) == [text.replace(old, new)]


@pytest.mark.parametrize(
    "cause",
    [
        "the load does not increase",
        "the load increases to 50",
        "the hot tap opens",
        "the wider pipe bursts",
        "rain falls",
    ],
)
def test_a_supposition_that_is_no_plain_change_is_left_alone(cause):
    assert opposites(f"If {cause}, how will it affect the cold water?", DIRECTIONS) == []
