import json

import pytest

from dpl.data.labels import Label
from dpl.errors import DplError
from dpl.export import export
from dpl.formats import load

ASKED = {"question": "Does ginger shorten a fever?", "answer": "yes"}
FOUND = "Ginger shortened the fever by two days."
UNRELATED = "Nurses recorded each round on paper, in blue ink."
ELSEWHERE = {
    "question": "What is cheap?",
    "answer": "tea",
    "sentences": [
        "Tea is cheap in most places.",
        "Markets near the port sell ginger, salt, rope and lamp oil.",
    ],
}


@pytest.fixture
def exported(tmp_path):
    def rows(records, probabilities=(), format="triplets", confidence=0.9, **options):
        """The first sentence of each record is its evidence."""
        corpus, labels, is_gold = load(records), [], options.pop("is_gold", False)
        for key, document in zip(corpus.order, corpus.documents, strict=True):
            chances = [0.95, *probabilities, *[0.001] * len(document.sentences)][: len(document.sentences)]
            labels.append(Label(*key, (0,), tuple(chances), confidence, given_as_gold=is_gold))
        export(corpus, labels, tmp_path / "out", format=format, **options)
        return list(map(json.loads, (tmp_path / "out").read_text(encoding="utf-8").splitlines()))

    return rows


@pytest.mark.parametrize(
    "unsafe",
    [
        "In conclusion, fevers were two days shorter with ginger.",
        "shortened the fever by two days.",
        "Temperatures fell sooner in those who took ginger during a fever.",
        "2. Methods",
    ],
    ids=["restates", "piece", "on the subject", "scrap"],
)
def test_an_improbable_text_may_still_be_unfit(exported, unsafe):
    assert exported([ASKED | {"sentences": [FOUND, unsafe, UNRELATED]}])[0]["negative"] == UNRELATED
    assert (
        exported([ASKED | {"sentences": [FOUND, unsafe]}, ELSEWHERE])[0]["negative"]
        == ELSEWHERE["sentences"][1]
    )


def test_a_negative_is_improbable_and_lacks_the_answer(exported):
    sentences = ["The ferry belongs to Ada.", "Someone else may own it too.", "Ada likes plums a great deal."]
    record = {"question": "Whose is the ferry?", "answer": "Ada", "sentences": sentences}
    with pytest.raises(DplError, match="safely not evidence"):
        exported([record], [0.2])
    assert exported([record], [0.02])[0]["negative"] == sentences[1]


def test_a_doubtful_label_on_a_short_document_rules_nothing_out_there(exported):
    records = [ASKED | {"sentences": [FOUND, UNRELATED]}, ELSEWHERE]
    assert exported(records, confidence=0.3)[0]["negative"] == ELSEWHERE["sentences"][1]
    assert exported(records[:1], confidence=0.3)[0]["negative"] == UNRELATED


def test_gold_makes_the_closest_text_safe(exported):
    close = "Many patients asked their doctors and nurses about ginger tea, honey and rest."
    records = [ASKED | {"sentences": [FOUND, UNRELATED, close]}]
    assert exported(records, [0, 0])[0]["negative"] == UNRELATED
    assert exported(records, [0, 0], is_gold=True)[0]["negative"] == close


@pytest.mark.parametrize("format", ["triplets", "ranking"])
@pytest.mark.parametrize("is_gold", [False, True])
def test_evidence_that_is_stated_again_is_never_a_negative(exported, format, is_gold):
    again = "In conclusion, fevers were two days shorter with ginger."
    filler = [f"Ward {number} was swept every morning." for number in range(40)]
    (row,) = exported([ASKED | {"sentences": [FOUND, *filler, again]}], [0] * 41, format, is_gold=is_gold)
    assert "swept" in str(row["negative"]) and "conclusion" not in str(row["negative"])


def test_a_chunk_that_overlaps_the_positive_is_never_its_negative(exported):
    shared = "Visitors wait in the hall"
    filler = "Owls nest under the roof. Barley is stored in bins. Carts arrive at dawn. Ledgers lie upstairs."
    contexts = [f"{FOUND} {shared} until noon.", f"{shared}. {filler}", UNRELATED]
    assert exported([ASKED | {"contexts": contexts}], unit="passage")[0]["negative"] == UNRELATED


def test_another_documents_evidence_for_the_same_question_is_no_negative(exported):
    other = ["Patients given this root recovered sooner.", UNRELATED]
    assert (
        exported([ASKED | {"sentences": [FOUND]}, ASKED | {"sentences": other}])[0]["negative"] == UNRELATED
    )


def test_a_ranking_holds_a_long_documents_other_sentences_for_the_librarys_evaluator(exported):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.evaluation import RerankingEvaluator

    close = "Many patients asked their doctors and nurses about ginger tea, honey and rest."
    filler = [f"Ward {number} was swept every morning." for number in range(40)]
    records = [
        ASKED
        | {
            "document_id": id,
            "question_id": "q",
            "sentences": [FOUND, "Page 3", *filler, close, f"{id} hired a new cook last spring."],
        }
        for id in ("North", "South")
    ]
    first, second = exported(records, format="ranking", ids=True)
    assert first == {
        "query": ASKED["question"],
        "positive": [FOUND],
        "negative": [close, *filler, "North hired a new cook last spring."],
        "document_id": "North",
        "question_id": "q",
    }
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    assert RerankingEvaluator([first, second])(model)["map"] == 1
    assert exported(records, format="ranking", soft=True)[0]["scores"] == [0.95, *[0.001] * 42]
