import pytest

from dpl.errors import DplError
from dpl.formats import load

TEXT = "Zoë built it. It burned."
CLEAN = f"question,answer,context,evidence,score\nWho?,Zoë,{TEXT},0,0.5\nThen?,NA,{TEXT},0 1,2\n"


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("0.5", "0,5"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("question,answer", " Question ,ANSWER"),
        "Mill questions, May,,,\n,,,,\n" + CLEAN.replace("\n", ",,\n,,,,\n\n"),
        CLEAN.replace("0 1", '"[0, 1]"').replace(",0,", ",0.0,"),
    ],
)
def test_a_file_as_a_spreadsheet_saves_it_reads_like_a_clean_one(write, content):
    corpus = load(write(content))
    (document,) = corpus.documents
    assert document.text == TEXT
    assert [(q.text, q.answers, q.meta) for q in document.questions] == [
        ("Who?", ("Zoë",), {"score": 0.5}),
        ("Then?", ("NA",), {"score": 2}),
    ]
    assert list(corpus.gold.values()) == [(0,), (0, 1)]


@pytest.mark.parametrize("cell", ['"[""One."", ""Two.""]"', "\"['One.', 'Two.']\"", "['One.' 'Two.']"])
def test_list_cells(write, cell):
    (document,) = load(write(f"question,answer,contexts,scores\nWhich?,[0],{cell},[0.1 0.9]\n")).documents
    assert document.text == "One.\n\nTwo."
    assert (document.questions[0].answers, document.questions[0].meta) == (("[0]",), {"scores": [0.1, 0.9]})


def test_a_long_cell_and_a_tsv_without_quoting(write):
    text = '"Go" was said. ' * 10_000
    assert load(write(f"question\tcontext\nWho?\t{text}\n")).documents[0].text == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "Why?,a,One, two.,0,1\n", "row 4: the row has more cells"),
        (CLEAN + 'Why?,a,"One.,0,1\n', "row 4: a quotation mark"),
        (CLEAN + "Why?,a,,,\n", "row 4: the document is empty"),
        (CLEAN.replace("score", "answer"), "two columns are named 'answer'"),
        ("question,contexts\nWhy?,['cut\n", "row 2: `contexts` holds a broken list"),
        (f"```csv\n{CLEAN}```\n", "line 1: a table cannot have a code fence"),
        ("question,context\n", "no questions"),
    ],
)
def test_a_broken_table_names_the_row(write, content, message):
    with pytest.raises(DplError, match=message):
        load(write(content))
