import datetime
import io
import zipfile

import openpyxl
import pytest

from dpl import DplError, load

TEXT = "The lock opened in 1887.\nTolls rose by 5%."
HEADER = ["Question", "Answer", "Context", "Evidence", "score"]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell in sheet["B"]:
            if cell.value == 0.05:
                cell.number_format = "0%"
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("in_folder", [False, True])
def test_cells_are_read_as_they_were_typed(write, in_folder):
    answers = [1887, 0.05, True, datetime.date(1887, 5, 3)]
    rows = [["Tolls"], [], HEADER, *([f"Q{n}?", a, TEXT, n % 2, 0.25] for n, a in enumerate(answers)), []]
    path = write(workbook(Sheet=rows), "data/tolls.xlsx")
    write(b"\x00", "data/~$tolls.xlsx")
    corpus = load(path.parent if in_folder else path)
    assert [q.answers for _, q in corpus.questions()] == [("1887",), ("5%",), ("yes",), ("1887-05-03",)]
    assert list(corpus.gold.values()) == [(0,), (1,), (0,), (1,)]
    assert corpus.documents[0].text == TEXT and corpus.documents[0].questions[0].meta == {"score": 0.25}


def test_every_sheet_of_questions_is_read_and_named(write):
    content = workbook(
        Notes=[["Read", "me"]], One=[HEADER, ["A?", "a", TEXT]], Two=[HEADER, ["B?", "b", TEXT]]
    )
    with pytest.warns(UserWarning, match="3 sheets .* 'One', 'Two'"):
        assert len(load(write(content))) == 2


def test_a_bad_row_is_placed_as_the_sheet_shows_it(write):
    with pytest.raises(DplError, match="sheet 'One', row 4: the document is empty"):
        load(write(workbook(One=[[], HEADER, [], ["A?", "a"]])))


def test_a_damaged_workbook_is_refused(tmp_path):
    whole = zipfile.ZipFile(io.BytesIO(workbook(One=[HEADER, ["A?", "a", TEXT]])))
    with zipfile.ZipFile(path := tmp_path / "cut.xlsx", "w") as archive:
        for name in whole.namelist():
            archive.writestr(name, whole.read(name)[: -200 if "sheet1" in name else None])
    with pytest.raises(DplError, match="broken workbook"):
        load(path)
