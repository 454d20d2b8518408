import csv

import pytest

import dpl
from dpl.inspection.review_order import most_instructive


def test_questions_are_doubtful_varied_and_not_yet_gold(sample_run):
    chosen = most_instructive(sample_run, 8)
    others = [label for label in sample_run if label not in chosen]
    assert len(chosen) == 8 and len({label.document_id for label in chosen}) >= 5
    assert sum(label.confidence for label in chosen) / 8 < sum(label.confidence for label in others) / 40


def test_gold_and_unanswered_questions_are_never_asked_about(awkward_run, markup):
    assert {label.question_id for label in most_instructive(awkward_run, 50)} == {
        f"q {markup}",
        "007",
        "stray",
    }
    with pytest.raises(dpl.DplError, match="1 or more"):
        most_instructive(awkward_run, 0)


def test_a_corrected_sheet_is_kept_as_gold_and_moves_the_weights(sample_run, tmp_path):
    sheet, truth = tmp_path / "review.csv", sample_run.corpus.gold
    assert sample_run.review(sheet, count=10) == 10
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        row["evidence"] = "x" * (int(row["sentence_index"]) in truth[row["document_id"], row["question_id"]])
        row["checked"] = "x"
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(reversed(rows))

    run = dpl.denoise(sample_run.corpus, preset="fast", gold=sheet)
    reviewed = {(row["document_id"], row["question_id"]) for row in rows}
    assert set(map(tuple, run.summary.gold)) == reviewed
    assert all(run[key].evidence == truth[key] for key in reviewed)
    assert any(sample_run[key].evidence != truth[key] for key in reviewed)
    assert len(sample_run.compare(run).weights)
    assert not reviewed & {label.key for label in most_instructive(run, 50)}
