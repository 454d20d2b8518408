import subprocess
import sys

import pytest

import dpl
from dpl.text import words


@pytest.mark.parametrize(
    "broken",
    ["tur-\nbine", "tur-\r\n  bine", "tur- bine", "tur\xadbine", "tur\xad\nbine", "TUR-\nBINE", "tur‐\fbine"],
)
def test_a_broken_word_is_found_whole(broken):
    assert "steam turbine" in dpl.Instance.from_text(f"It has a steam {broken} now.", "What?").sentence


def test_a_compound_that_is_broken_at_its_own_hyphen_is_still_found():
    assert "cast-iron stove" in dpl.Instance.from_text("It has a cast-\niron stove.", "What?").sentence


def test_other_hyphens_only_part_words():
    assert words.split("A cast-iron pan - 3-\n4 kg") == ("a", "cast", "iron", "pan", "3", "4", "kg")


def test_a_turkish_capital_matches_its_small_letter():
    assert words.split("İki") == words.split("iki")


def test_korean_particles_hide_no_match():
    text = "학교는 언덕에 있다. 기차가 정오에 떠난다. 어부들은 항구에서 그물을 고친다. 지붕은 짚으로 덮었다."
    asked = {"어부는 무엇을 고치나?": "그물", "기차의 출발은 언제인가?": "정오", "지붕의 재료는?": "짚"}
    rows = [{"context": text, "question": question, "answer": answer} for question, answer in asked.items()]
    run = dpl.denoise(dpl.load(rows, language="ko"), preset="fast")
    assert [label.evidence for label in run] == [(2,), (1,), (3,)]


@pytest.mark.parametrize("language", ["nb", "nn"])
def test_norwegian_is_stemmed(language):
    assert words.vocabulary(language).stem(["båten", "båtene"]) == ("båt", "båt")


def test_stop_words_are_those_of_spacy_in_every_language():
    from spacy.util import get_lang_class

    for language in words._languages().keys() - {"ko"}:
        assert words.vocabulary(language).stop_words == get_lang_class(language).Defaults.stop_words


def test_words_import_neither_spacy_nor_torch():
    code = (
        "import sys; from dpl.text import words; assert 'und' in words.vocabulary('de').stop_words;"
        "assert not {'spacy', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_unknown_language_is_refused():
    with pytest.raises(dpl.DplError, match=r"'english'.* en "):
        words.vocabulary("english")
