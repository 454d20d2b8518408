"""A run's `votes.parquet`: a row for each answered question, and a column for each labeling function."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dpl.data.documents import Key
from dpl.runs.data import RunData
from dpl.system import disk_lists
from dpl.system.disk_lists import ByKey

SENTENCES_PER_GROUP = 20_000  # The file is written and read a row group at a time.


def write_votes(run: RunData, path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as parquet

    schema = pa.schema(
        {
            **dict.fromkeys(Key._fields, pa.string()),
            "candidates": pa.list_(pa.int32()),
            "shares": pa.list_(pa.float32()),
            "reasons": pa.list_(pa.float32()),  # A row of weights for each of the first few candidates.
            "partners": pa.list_(pa.string()),  # Later questions of the same document.
            **{_column(name): pa.list_(pa.float64()) for name in run.function_kinds},
        }
    )
    partners = defaultdict(list)
    for first, second in run.partners:
        partners[first].append(second.question_id)
    options = {"compression": "zstd", "write_page_checksum": True}
    with path.open("wb") as file, parquet.ParquetWriter(file, schema, **options) as writer:
        for group in _groups(run.raw_votes):
            bounds = np.cumsum([0, *map(len, group.values())], dtype=np.int32)
            values = [
                *map(list, zip(*group, strict=True)),
                [run.candidates[key] for key in group],
                [run.shares[key] for key in group],
                [run.reasons[key].ravel() for key in group],
                [partners.get(key, []) for key in group],
                *(pa.ListArray.from_arrays(bounds, votes) for votes in np.concatenate([*group.values()]).T),
            ]
            writer.write_table(pa.table(values, schema=schema))


def read_votes(
    path: Path, functions: Sequence[str], weights: int, sentences: Mapping[Key, int]
) -> dict[str, Any]:
    """The fields of a run that the file holds. `sentences` counts those of each question's document."""
    import pyarrow.parquet as parquet

    rows: dict[Key, int] = {}
    votes, shares = disk_lists.matrices(np.float64, len(functions)), disk_lists.vectors(np.float32)
    candidates, reasons, partners = disk_lists.records(list), disk_lists.matrices(np.float32, weights), []
    with parquet.ParquetFile(path, page_checksum_verification=True) as file:
        for group in map(file.read_row_group, range(file.num_row_groups)):
            keys = list(map(Key, *(group[name].to_pylist() for name in Key._fields)))
            bounds = np.cumsum([sentences[key] for key in keys])
            flat = [_flat(group[_column(name)]) for name in functions]
            matrix = np.reshape(flat, (len(functions), bounds[-1])).T
            details = [group[name].to_pylist() for name in ("shares", "candidates", "partners")]
            details.append(
                group["reasons"].to_pylist() if "reasons" in group.column_names else [[]] * len(keys)
            )
            for key, raw, own_shares, own_candidates, others, why in zip(
                keys, np.split(matrix, bounds[:-1]), *details, strict=True
            ):
                rows[key] = len(votes)
                votes.append(raw)
                shares.append(own_shares)
                candidates.append(own_candidates)
                reasons.append(np.reshape(why, (-1, weights)))
                partners += [(key, Key(key.document_id, other)) for other in others]
    columns: dict[str, Any] = {
        "raw_votes": votes,
        "shares": shares,
        "candidates": candidates,
        "reasons": reasons,
    }
    return {name: ByKey[Key, Any](rows, column) for name, column in columns.items()} | {"partners": partners}


def _column(function: str) -> str:
    return f"vote:{function}"


def _flat(lists: Any) -> np.ndarray:
    # Through DLPack, since to_numpy imports pandas, which opening a run should not wait for.
    return np.from_dlpack(lists.combine_chunks().values)


def _groups(votes: Mapping[Key, np.ndarray]) -> Iterator[dict[Key, np.ndarray]]:
    group, size = {}, 0
    for key, raw in votes.items():
        group[key] = raw
        if (size := size + len(raw)) >= SENTENCES_PER_GROUP:
            yield group
            group, size = {}, 0
    if group:
        yield group
