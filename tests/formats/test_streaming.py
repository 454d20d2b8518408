"""Large input is read a record at a time, and gives what it would if it were read whole."""

import json
import pickle
import tracemalloc

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dpl.errors import DplError
from dpl.formats import files, json_values, load, spool
from dpl.formats.gold import read_gold

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)
LAYOUTS = {
    "lines": lambda rows, **style: "\n".join(json.dumps(row, **style) for row in rows),
    "array": json.dumps,
    "wrapped": lambda rows, **style: json.dumps({"version": [2], "data": rows, "by": {"a": 1}}, **style),
}


def rows(count, words=5):
    """Three questions on each passage, far apart."""
    return [
        {
            "id": f"q{n}",
            "question": f"Is it {n}?",
            "answer": "yes",
            "context": f"Crate {n % (count // 3)} is here. It holds {'ropé' * words}.",
            "evidence": [n % 2],
        }
        for n in range(count)
    ]


@pytest.fixture
def small_buffers(monkeypatch):
    monkeypatch.setattr(json_values, "CHUNK", 1000)
    monkeypatch.setattr(spool, "IN_MEMORY", 1000)


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(
    st.lists(VALUES, min_size=2, max_size=5), st.integers(1, 60), st.sampled_from([None, 1]), st.booleans()
)
def test_records_are_those_of_json_loads_wherever_the_buffer_ends(
    tmp_path_factory, layout, values, chunk, indent, escaped
):
    records, path = [{"value": value} for value in values], tmp_path_factory.mktemp("json") / "input"
    path.write_bytes(LAYOUTS[layout](records, indent=indent, ensure_ascii=escaped).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_values, "CHUNK", chunk)
        for file in files.read(path, {}):
            assert [record for _, record in file.records] == records
    if layout == "wrapped":
        assert file.root | {"data": []} == {"version": [2], "data": [], "by": {"a": 1}}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_mistake_far_into_a_file_is_placed_as_json_loads_places_it(write, small_buffers, layout):
    text = LAYOUTS[layout](rows(90), indent=1).replace('"Is it 70?"', "Is it 70?")
    line = text[: text.index("Is it 70?")].count("\n") + 1
    column = text.splitlines()[line - 1].index("Is it 70?") + 1
    with pytest.raises(DplError, match=f"at line {line}, column {column}"):
        load(write(text))


@pytest.mark.parametrize("ending", ["]", '], "by"}', "]} {}", ""])
def test_a_long_file_with_a_broken_end_is_refused(write, small_buffers, ending):
    with pytest.raises(DplError, match="broken JSON"):
        load(write('{"data": ' + json.dumps(rows(90))[:-1] + ending))


def test_a_corpus_on_disk_equals_one_in_memory(request):
    expected = load(rows(90))
    request.getfixturevalue("small_buffers")
    corpus = load(rows(90))
    assert isinstance(expected.documents, tuple) and isinstance(corpus.documents, spool.Spool)
    assert tuple(corpus.documents) == expected.documents == pickle.loads(pickle.dumps(corpus)).documents
    assert (corpus.documents[-1], corpus.documents[3:5]) == (expected.documents[-1], expected.documents[3:5])
    assert list(corpus.questions()) == list(expected.questions())
    assert [question.id for _, question in corpus.questions()] == [f"q{n}" for n in range(90)]
    assert corpus.gold == expected.gold == read_gold(rows(90), corpus)


@pytest.mark.parametrize("layout", [*LAYOUTS, "csv", "parquet"])
def test_the_text_does_not_stay_in_memory(tmp_path, small_buffers, layout):
    def peak(count):
        table, path = rows(count, words=5000), tmp_path / "input"
        for row in table:
            row["sentences"] = [row.pop("context"), "No more."]
        if layout in LAYOUTS:
            path.write_text(LAYOUTS[layout](table))
        else:
            getattr(pd.DataFrame(table), f"to_{layout}")(path, index=False)
        tracemalloc.start()
        try:
            assert len(read_gold({"q7": [0]}, load(path))) == 1
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    # 100 more passages are 2 MB of text.
    before = peak(258)
    assert peak(558) - before < 500_000
