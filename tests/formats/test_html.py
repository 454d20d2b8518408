import pytest

from dpl import DplError, load
from dpl.formats import limits

pytestmark = pytest.mark.filterwarnings("ignore::dpl.formats.ChoiceWarning")

PAGE = (
    "<html><head><style>p { color: red }</style></head><body><h1>Tolls</h1><!-- Old: 2 coins. -->"
    '<p>Carts pay\n   <a href="/2 coins">2 coins</a> at Oak &amp; Ash. Barges pay <b>2 coins</b>.</p>'
    "<table><tr><th>Day<th>Toll<tr><td>Sunday<td>none</table><pre>a.Pay(1)\n  b</pre>"
    "<script>if (a < b) { pay(); }</script></body></html>"
)
SHOWN = ["Tolls", "Carts pay 2 coins at Oak & Ash.", "Barges pay 2 coins.", "Day\tToll", "Sunday\tnone"]
ASKED = {"question": "What do barges pay?", "answer": "2 coins"}


def sentences(corpus):
    return [sentence.text for sentence in corpus.documents[0].sentences]


def test_a_page_is_read_as_the_text_that_it_shows(tmp_path):
    corpus = load([ASKED | {"context": PAGE}], language="en")
    assert sentences(corpus) == [*SHOWN, "```\na.Pay(1)\n  b\n```"]
    assert corpus.choices[0].startswith("HTML was read as")
    corpus.save(tmp_path / "saved.jsonl")
    assert load(tmp_path / "saved.jsonl").documents == corpus.documents


def test_tags_within_markdown_go_and_its_lines_and_code_stay():
    text = "# Tolls\n- Carts pay <b>2</b>\n- Write `<i>a</i>`"
    assert sentences(load([ASKED | {"context": text}])) == ["# Tolls", "- Carts pay 2", "- Write `<i>a</i>`"]


@pytest.mark.parametrize(
    "text", ["Use a <p> or a <br> tag.", "If a<b and c>d, List<T> fails.", "End with `</p>`."]
)
def test_text_about_tags_is_not_html(text):
    assert sentences(load([ASKED | {"context": text}])) == [text]


def test_offsets_into_the_html_find_their_sentence():
    start = PAGE.index("2 coins</b>")
    for gold in ({"answer_start": start}, {"evidence": [[start, start + 7]]}):
        assert list(load([ASKED | gold | {"context": PAGE}]).gold.values()) == [(2,)]
    second = len("Rye.\n\n") + start
    row = ASKED | {"contexts": ["Rye.", PAGE], "evidence": [{"start": second, "end": second + 7}]}
    assert list(load([row]).gold.values()) == [(3,)]


def test_too_many_tags_are_refused():
    with pytest.raises(DplError, match="HTML tags"):
        load([ASKED | {"context": "<div>" * limits.TAGS + "</div>"}])
