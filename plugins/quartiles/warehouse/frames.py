"""From the rows of `boundaries` and `counts` to the plain data types."""

import json
from collections.abc import Sequence
from datetime import datetime
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from quartiles.core.counts import Counts
from quartiles.core.grid import Attribute, Grid

#: The `group_key` of all rows together.
ALL_GROUPS = "all"
#: A batch, and the version that it was counted under.
Entry = tuple[datetime, int]


def grid_from_frame(name: str, bins: pd.DataFrame) -> Grid:
    """`bins` are the rows of one version and one group."""
    definition = json.loads(bins["definition"].iloc[0])
    records = bins.sort_values("bin").astype(object).where(bins.notna(), None).to_dict("records")
    attributes = [
        _attribute([row for row in records if row["attribute_number"] == number], spec, bool(definition["group_by"]))
        for number, spec in enumerate(definition["attributes"], 1)
    ]
    return Grid(name, int(bins["version"].iloc[0]), tuple(attributes), tuple(definition["group_by"]))


def _attribute(rows: list[Any], spec: dict[str, Any], is_grouped: bool) -> Attribute:
    *bins, missing = rows
    band_rows = [row["fit_rows"] for row in bins]
    edges: list[str] = []
    if spec["grain"] != "category":
        low, high = bins[0], bins[-1]
        band_rows = [*_split_at_tails(low), *band_rows[1:-1], *reversed(_split_at_tails(high))]
        cuts = [row["upper_value"] for row in bins[:-1]]
        edges = [low["outer_tail"], low["inner_tail"], *cuts, high["inner_tail"], high["outer_tail"]]
    is_float = bins[0]["value_type"] == "float"
    return Attribute(
        name=spec["column"],
        tokens=tuple(row["token"] for row in bins),
        band_rows=tuple(map(int, [missing["fit_rows"], *band_rows])),
        edges=() if is_grouped else tuple(f"{float(edge):.12g}" if is_float else edge for edge in edges if edge),
        boundaries=tuple(row["boundary"] for row in bins if row["boundary"]),
        levels=tuple(row["category"] for row in bins if row["category"] is not None),
        unreachable=frozenset(() if is_grouped else (row["token"] for row in bins if not row["is_reachable"])),
        low_is_good=spec["low_is_good"],
    )


def _split_at_tails(outer_bin: Any) -> list[int]:
    """An outer bin's rows, from its far end inwards."""
    outer, inner = outer_bin["outer_tail_rows"], outer_bin["inner_tail_rows"]
    return [outer, inner - outer, outer_bin["fit_rows"] - inner]


def counts_from_frame(grid: Grid, frame: pd.DataFrame, entries: Sequence[Entry], listed: int = 0) -> Counts:
    """`frame` holds one group's rows of `counts`, which lists a batch's `listed` largest clusters."""
    batches, versions = zip(*entries, strict=True)
    index = pd.MultiIndex.from_arrays([pd.to_datetime(list(batches)), versions])
    keys = pd.MultiIndex.from_arrays([pd.to_datetime(frame["batch"]), frame["version"]])
    frame = frame.assign(entry=index.get_indexer(keys), rows=frame["row_count"].astype("int64")).query("entry >= 0")

    rows = np.zeros(len(entries), dtype=np.int64)
    totals = frame[frame["kind"] == "batch"]
    rows[totals["entry"]] = totals["rows"]
    fenced = np.zeros((len(entries), len(grid.attributes), 2), dtype=np.int64)
    for entry, text in totals[["entry", "fenced_rows"]].dropna().itertuples(index=False):
        fenced[entry].flat = list(map(int, text.split()))

    markers = frame.loc[frame["kind"] == "cluster", ["entry", "marker", "rows"]]
    markers = markers.sort_values(["entry", "rows", "marker"], ascending=[True, False, True], ignore_index=True)
    last_listed = markers[markers.groupby("entry").cumcount() == listed - 1]
    unlisted_limit = np.zeros_like(rows)
    unlisted_limit[last_listed["entry"]] = last_listed["rows"]
    unlisted_limit[np.bincount(markers["entry"], markers["rows"], len(rows)) == rows] = 0

    pairs = _pairs(grid, frame[frame["kind"] == "pair"], len(entries))
    return Counts(batches, np.array(versions, dtype=np.int64), rows, pairs, markers, unlisted_limit, None, fenced)


def _pairs(grid: Grid, frame: pd.DataFrame, entries: int) -> dict[tuple[int, int], NDArray[np.int64]]:
    widths = [len(attribute.band_tokens) for attribute in grid.attributes]
    positions = list(combinations(range(len(widths)), 2)) or [(0, 0)]
    pairs = {(i, j): np.zeros((entries, widths[i], widths[j]), dtype=np.int64) for i, j in positions}
    for _, rows in frame.groupby(["attribute_number", "other_attribute_number"]):
        i, j = int(rows["attribute_number"].iloc[0]) - 1, int(rows["other_attribute_number"].iloc[0]) - 1
        counted = np.loadtxt(rows["other_band_rows"].tolist(), dtype=np.int64, ndmin=2)
        # An entity table's earlier version may have had more levels in a category. They count as C0 now.
        counted[:, 1] += counted[:, widths[j] :].sum(axis=1)
        bands = rows["band"].to_numpy(dtype=np.int64)
        np.add.at(
            pairs[i, j], (rows["entry"].to_numpy(), np.where(bands < widths[i], bands, 1)), counted[:, : widths[j]]
        )
    return pairs
