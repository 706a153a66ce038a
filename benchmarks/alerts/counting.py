"""A reference for what the macros fit and count, in numpy: it lets the monitor be measured without a warehouse."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import combinations

import numpy as np
import pandas as pd

from quartiles.core.counts import Counts
from quartiles.core.grid import MISSING, TAIL_CUTS, TAIL_SHARES, Attribute, Grid

LISTED_CLUSTERS = 1200
MOST_LEVELS = 50


@dataclass(frozen=True)
class Tally:
    """The counts of one batch. `clusters` has the largest first, and the first `listed` of them are listed."""

    version: int
    pairs: dict[tuple[int, int], np.ndarray]
    clusters: dict[str, int]
    listed: int
    fenced_rows: np.ndarray


def fit(rows: pd.DataFrame, grains: Mapping[str, int | str], version: int = 1) -> Grid:
    """`grains` gives each attribute a number of bins, or "category"."""
    return Grid("reference", version, tuple(_fit_attribute(rows[name], grain) for name, grain in grains.items()))


def _fit_attribute(column: pd.Series, grain: int | str) -> Attribute:
    name, edges, levels = str(column.name), (), ()
    if isinstance(grain, str):
        sizes = column.dropna().astype(str).value_counts().sort_index().sort_values(ascending=False, kind="stable")
        levels = tuple(sizes.index[:MOST_LEVELS])
        tokens = tuple(f"C{n}" for n in range(len(levels) + 1))
    else:
        letter = {2: "H", 4: "Q", 10: "D"}.get(grain, "B")
        tokens = tuple(f"{letter}{n + 1}" for n in range(grain))
        shares = [*TAIL_SHARES, *(n / grain for n in range(1, grain)), *(1 - share for share in TAIL_SHARES[::-1])]
        edges = tuple(str(edge) for edge in np.quantile(column.dropna().to_numpy(float), shares))
    draft = Attribute(name, tokens, (), edges, levels=levels)
    band_rows = np.bincount(bands(draft, column), minlength=len(draft.band_tokens))
    return Attribute(name, tokens, tuple(band_rows.tolist()), edges, edges[TAIL_CUTS:-TAIL_CUTS], levels)


def bands(attribute: Attribute, column: pd.Series) -> np.ndarray:
    """Each value's band. A value equal to an edge goes to the lower one."""
    if attribute.is_category:
        found = pd.Index(attribute.levels).get_indexer(pd.Index(column.astype(str))) + 2
    else:
        found = np.searchsorted([float(edge) for edge in attribute.edges], column.to_numpy(float), side="left") + 1
    return np.where(column.isna(), MISSING, found)


def cells(grid: Grid, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """One batch as `tally` takes it: bands by attribute and row, and a weight of one for each row."""
    return np.array([bands(a, rows[a.name]) for a in grid.attributes]), np.ones(len(rows), dtype=np.int64)


def count(grid: Grid, batches: Mapping[datetime, pd.DataFrame], listed: int = LISTED_CLUSTERS) -> Counts:
    return combine(list(batches), [tally_rows(grid, rows, listed) for rows in batches.values()])


def tally_rows(grid: Grid, rows: pd.DataFrame, listed: int = LISTED_CLUSTERS) -> Tally:
    counted = tally(grid, *cells(grid, rows), listed)
    for position, attribute in enumerate(grid.attributes):
        if not attribute.is_category:
            values, low, high = (
                rows[attribute.name].to_numpy(float),
                *map(float, attribute.edges[:: len(attribute.edges) - 1]),
            )
            counted.fenced_rows[position] = (
                (values < low - 2 * (high - low)).sum(),
                (values > high + 2 * (high - low)).sum(),
            )
    return counted


def tally(grid: Grid, found: np.ndarray, weights: np.ndarray, listed: int = LISTED_CLUSTERS) -> Tally:
    sizes = [len(attribute.band_tokens) for attribute in grid.attributes]
    pairs = {
        (i, j): np.bincount(found[i] * sizes[j] + found[j], weights, sizes[i] * sizes[j])
        .astype(np.int64)
        .reshape(sizes[i], sizes[j])
        for i, j in list(combinations(range(len(sizes)), 2)) or [(0, 0)]
    }
    code = np.zeros(len(weights), dtype=np.int64)
    for attribute, own, size in zip(grid.attributes, found, sizes, strict=True):
        first_band = np.array([attribute.band_tokens.index(token) for token in attribute.band_tokens])
        code = pd.factorize(code * size + first_band[own])[0]
    rows = np.bincount(code, weights).astype(np.int64)
    example = np.empty(len(rows), dtype=np.intp)
    example[code] = np.arange(len(code))
    tokens = [
        np.array(a.band_tokens, dtype=object)[own[example]] for a, own in zip(grid.attributes, found, strict=True)
    ]
    clusters = sorted(
        zip(map("".join, zip(*tokens, strict=True)), rows.tolist(), strict=True), key=lambda c: (-c[1], c[0])
    )
    fenced_rows = np.zeros((len(sizes), 2), dtype=np.int64)
    return Tally(grid.version, pairs, {marker: size for marker, size in clusters if size}, listed, fenced_rows)


def combine(batches: Sequence[datetime], tallies: Sequence[Tally]) -> Counts:
    markers, limits, first = [], [], {}
    for entry, (batch, own) in enumerate(zip(batches, tallies, strict=True)):
        clusters = list(own.clusters.items())
        markers += [(entry, marker, rows) for marker, rows in clusters[: own.listed]]
        limits.append(clusters[own.listed - 1][1] if len(clusters) > own.listed else 0)
        if own.version == tallies[-1].version:
            first.update({marker: (marker, batch, rows) for marker, rows in clusters if marker not in first})
    return Counts(
        batches=tuple(batches),
        versions=np.array([own.version for own in tallies]),
        rows=np.array([sum(own.clusters.values()) for own in tallies]),
        pairs={pair: np.stack([own.pairs[pair] for own in tallies]) for pair in tallies[0].pairs},
        markers=pd.DataFrame(markers, columns=["entry", "marker", "rows"]),
        unlisted_limit=np.array(limits),
        discoveries=pd.DataFrame(list(first.values()), columns=["marker", "batch", "rows"]),
        fenced_rows=np.stack([own.fenced_rows for own in tallies]),
    )


def between(counts: Counts, first: int, end: int) -> Counts:
    """The entries from `first` up to `end`, as a run would fetch them."""
    span, markers = slice(first, end), counts.markers[counts.markers["entry"].between(first, end - 1)]
    return replace(
        counts,
        batches=counts.batches[span],
        versions=counts.versions[span],
        rows=counts.rows[span],
        fenced_rows=counts.fenced_rows[span],
        pairs={pair: table[span] for pair, table in counts.pairs.items()},
        markers=markers.assign(entry=markers["entry"] - first),
        unlisted_limit=counts.unlisted_limit[span],
    )


def followed_by(counts: Counts, batch: datetime, own: Tally) -> Counts:
    """`counts` and one more batch. Whatever was discovered from that batch on is forgotten."""
    last = combine([batch], [own])
    assert counts.discoveries is not None and last.discoveries is not None
    known = counts.discoveries[counts.discoveries["batch"] < batch]
    return Counts(
        batches=(*counts.batches, batch),
        versions=np.append(counts.versions, last.versions),
        rows=np.append(counts.rows, last.rows),
        fenced_rows=np.concatenate([counts.fenced_rows, last.fenced_rows]),
        pairs={pair: np.concatenate([table, last.pairs[pair]]) for pair, table in counts.pairs.items()},
        markers=pd.concat([counts.markers, last.markers.assign(entry=len(counts.batches))]),
        unlisted_limit=np.append(counts.unlisted_limit, last.unlisted_limit),
        discoveries=pd.concat([known, last.discoveries[~last.discoveries["marker"].isin(set(known["marker"]))]]),
    )
