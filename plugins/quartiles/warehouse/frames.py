"""From the rows of `boundaries` and `counts` to the plain data types."""

import json
from collections.abc import Sequence
from datetime import datetime
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from quartiles.core.grid import Attribute, Grid
from quartiles.core.record import (
    CONDITIONS,
    LISTED_CLUSTERS,
    LISTED_SLICES,
    MOMENTS,
    Record,
    Slice,
    Tally,
    terms,
)

#: The `group_key` of all rows together.
ALL_GROUPS = "all"
#: A batch, and the version that it was counted under.
Entry = tuple[datetime, int]
_PLACES = ("attribute_number", "band", "other_attribute_number", "other_band")


def grid_from_frame(name: str, bins: pd.DataFrame) -> Grid:
    """`bins` are the rows of one version and one group."""
    definition = json.loads(bins["definition"].iloc[0])
    records = bins.sort_values("bin").astype(object).where(bins.notna(), None).to_dict("records")
    attributes = [
        _attribute([row for row in records if row["attribute_number"] == number], spec, bool(definition["group_by"]))
        for number, spec in enumerate(definition["attributes"], 1)
    ]
    fit_until = pd.Timestamp(records[0]["fit_until"]).to_pydatetime() if records[0]["fit_until"] else None
    return Grid(name, int(bins["version"].iloc[0]), tuple(attributes), tuple(definition["group_by"]), fit_until)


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
        median=float(bins[0]["median"] or 0),
        spread=float(bins[0]["spread"] or 1),
        fences=(float(bins[0]["fence_low"] or 0), float(bins[0]["fence_high"] or 0)),
        unit=bins[0]["value_type"] if bins[0]["value_type"] in ("date", "timestamp") else "number",
    )


def _split_at_tails(outer_bin: Any) -> list[int]:
    """An outer bin's rows, from its far end inwards."""
    outer, inner = outer_bin["outer_tail_rows"], outer_bin["inner_tail_rows"]
    return [outer, inner - outer, outer_bin["fit_rows"] - inner]


def record_from_frame(grid: Grid, frame: pd.DataFrame, entries: Sequence[Entry]) -> Record:
    """`frame` holds one group's rows in the columns of `_summary_columns`, with one summary of each entry at most.

    An entry without rows there is an empty batch, and rows of other entries are left out. Where one batch has several
    entries under a version, a column `entry` must give each row's place in `entries`.
    """
    batches, versions = zip(*entries, strict=True)
    if "entry" in frame:
        found = frame["entry"].to_numpy(np.intp)
    else:
        index = pd.MultiIndex.from_arrays([pd.to_datetime(list(batches)), versions])
        found = index.get_indexer(pd.MultiIndex.from_arrays([pd.to_datetime(frame["batch"]), frame["version"]]))
    numbers = {name: pd.to_numeric(frame[name]).astype(float) for name in (*_PLACES, "row_count", *MOMENTS)}
    texts = frame[["kind", "marker", "slice_column", "slice_value"]].astype("category")
    frame = texts.assign(entry=found, **numbers)[found >= 0]
    is_detailed = np.ones(len(entries), dtype=bool)
    is_detailed[frame["entry"][frame["distinct_rows"].isna() & (frame["row_count"] > 0)]] = False
    frame = frame.assign(distinct_rows=frame["distinct_rows"].fillna(frame["row_count"]))
    slices, scopes = _scopes(frame)
    frame = frame.assign(scope=scopes)[scopes >= 0]
    kinds = {str(kind): rows for kind, rows in frame.groupby("kind", observed=True)}
    kinds |= {
        kind: frame[:0] for kind in ("batch", "repeated", "pair", "cluster", "less", "moments") if kind not in kinds
    }

    shape = (len(entries), len(slices) + 1)
    every, distinct = (_tally(grid, kinds, column, shape, slices) for column in ("row_count", "distinct_rows"))
    markers = kinds["cluster"][["entry", "marker", "row_count", "distinct_rows"]].rename(columns={"row_count": "rows"})
    markers = markers.astype({"marker": object, "rows": "int64", "distinct_rows": "int64"})
    markers = markers.sort_values(["entry", "rows", "marker"], ascending=[True, False, True], ignore_index=True)
    last_listed = markers[markers.groupby("entry").cumcount() == LISTED_CLUSTERS - 1]
    unlisted_limit = np.zeros(len(entries), dtype=np.int64)
    unlisted_limit[last_listed["entry"]] = last_listed["rows"]
    unlisted_limit[np.bincount(markers["entry"], markers["rows"], len(entries)) == every.sizes[:, 0]] = 0
    moments = _moments(grid, kinds["moments"], shape)
    listed = {str(name): column.to_numpy() for name, column in markers.items()}
    stamps = np.array(versions, dtype=np.int64)
    return Record(grid, batches, stamps, slices, every, distinct, moments, listed, unlisted_limit, is_detailed)


def _scopes(frame: pd.DataFrame) -> tuple[tuple[Slice, ...], NDArray[np.intp]]:
    """The largest slices of each column, and each row's scope: 0 for the whole batch, and -1 for a slice left out."""
    groups = frame.groupby(["slice_column", "slice_value"], dropna=False, observed=True)
    sizes = (frame["row_count"] * (frame["kind"] == "batch")).groupby(numbers := groups.ngroup()).sum()
    keys = groups.size().index.to_frame(index=False).assign(rows=sizes.to_numpy())
    is_kept = keys.groupby("slice_column", observed=True)["rows"].rank(method="first", ascending=False) <= LISTED_SLICES
    scopes = np.where(keys["slice_column"].isna(), 0, np.where(is_kept, is_kept.cumsum(), -1))
    kept = keys[is_kept].itertuples(index=False)
    return tuple(Slice(column, None if pd.isna(value) else value) for column, value, _ in kept), scopes[numbers]


def _places(rows: pd.DataFrame, *columns: str) -> tuple[NDArray[np.intp], ...]:
    """Columns as indices. Attributes are numbered from 1 in the warehouse."""
    return tuple(rows[name].to_numpy(np.intp) - name.endswith("_number") for name in columns)


def _tally(
    grid: Grid, kinds: dict[str, pd.DataFrame], column: str, shape: tuple[int, int], slices: Sequence[Slice]
) -> Tally:
    count = len(grid.attributes)
    sizes = np.zeros(shape, dtype=np.int64)
    sizes[_places(kinds["batch"], "entry", "scope")] = kinds["batch"][column]
    for name in {own.column for own in slices}:
        scopes = [scope for scope, own in enumerate(slices, 1) if own.column == name]
        listed = kinds["batch"][kinds["batch"]["slice_column"] == name].groupby("entry")[column].agg(["size", "min"])
        full = listed[listed["size"] >= LISTED_SLICES]
        chosen = np.ix_(full.index.to_numpy(np.intp), np.array(scopes))
        sizes[chosen] = np.maximum(sizes[chosen], full["min"].to_numpy()[:, None])

    repeated = np.zeros(shape, dtype=np.int64)
    repeated[_places(kinds["repeated"], "entry", "scope")] = kinds["repeated"][column]
    conditions = np.zeros((*shape, count, len(CONDITIONS)), dtype=np.int64)
    for place, kind in enumerate(CONDITIONS):
        if kind in kinds:
            conditions[..., place][_places(kinds[kind], "entry", "scope", "attribute_number")] = kinds[kind][column]
    orders = np.zeros((shape[0], count, count), dtype=np.int64)
    orders[_places(kinds["less"], "entry", "attribute_number", "other_attribute_number")] = kinds["less"][column]

    widths = [len(attribute.band_tokens) for attribute in grid.attributes]
    entry, first, band, second, other_band = _places(kinds["pair"], "entry", *_PLACES)
    rows, pairs = kinds["pair"][column].to_numpy(np.int64), {}
    for i, j in list(combinations(range(count), 2)) or [(0, 0)]:
        own, pairs[i, j] = (first == i) & (second == j), np.zeros((shape[0], widths[i], widths[j]), dtype=np.int64)
        # An earlier version may have had more levels in a category. They count as C0 now.
        bands = (np.where(found[own] < widths[k], found[own], 1) for found, k in ((band, i), (other_band, j)))
        np.add.at(pairs[i, j], (entry[own], *bands), rows[own])
    return Tally(sizes, repeated, conditions, orders, pairs)


def _moments(grid: Grid, rows: pd.DataFrame, shape: tuple[int, int]) -> NDArray[np.float64]:
    places = np.zeros((len(grid.attributes),) * 2, dtype=np.intp)
    for place, term in enumerate(terms(grid)):
        places[term[0], term[-1]] = place
    rows = rows.assign(other_attribute_number=rows["other_attribute_number"].fillna(rows["attribute_number"]))
    moments = np.zeros((*shape, len(terms(grid)), len(MOMENTS)))
    entry, scope, first, second = _places(rows, "entry", "scope", "attribute_number", "other_attribute_number")
    moments[entry, scope, places[first, second]] = rows[list(MOMENTS)].fillna(0).to_numpy()
    return moments
