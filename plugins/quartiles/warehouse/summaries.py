"""Rows of `counts` as arrays, from which each choice of revisions makes a `Record`."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from quartiles.core.grid import ALL_GROUPS, Grid
from quartiles.core.record import CONDITIONS, LISTED_CLUSTERS, MOMENTS, Floats, Integers, Record, Slice, Tally, terms
from quartiles.warehouse.slices import SliceSizes

#: A batch, and the version that it was counted under.
Entry = tuple[datetime, int]
#: The revision of an entry that has no summary, and so is an empty batch.
NO_SUMMARY = -1
_KINDS = ("batch", "repeated", "pair", "cluster", "less", "moments", *CONDITIONS)


@dataclass(frozen=True)
class _Rows:
    """An array for each column. A text is held as its place in a list, and a null is -1."""

    entry: Integers
    revision: Integers
    group: Integers
    kind: Integers
    #: 0 for the whole batch, and otherwise a slice's place, counted from 1.
    scope: Integers
    marker: Integers
    #: Attributes are counted from 0 here.
    attribute: Integers
    band: Integers
    other_attribute: Integers
    other_band: Integers
    rows: Integers
    distinct_rows: Integers
    #: By row and place in `MOMENTS`.
    moments: Floats

    def where(self, is_kept: NDArray[np.bool_]) -> "_Rows":
        return self if is_kept.all() else self.take(np.flatnonzero(is_kept))

    def take(self, places: NDArray[np.intp]) -> "_Rows":
        return _Rows(*(getattr(self, field.name).take(places, axis=0) for field in fields(self)))


class Summaries:
    """The stored rows of some entries, in all their revisions.

    `frame` has columns of `counts`, and any that it lacks is taken for null. Rows of other entries are left out. Where
    one batch has several entries under a version, a column `entry` must give each row's place in `entries`.
    """

    def __init__(self, frame: pd.DataFrame, entries: Sequence[Entry]) -> None:
        self.entries = list(entries)
        #: Of the stored batches before these: the markers that have come again, and summaries of their sizes alone.
        self.earlier_markers: frozenset[str] = frozenset()
        self.earlier: Summaries | None = None

        def numbers(name: str, null: float = -1) -> Floats:
            return frame[name].to_numpy(float, na_value=null) if name in frame else np.full(len(frame), null, float)

        def integers(name: str, null: int = -1) -> Integers:
            return numbers(name, null).astype(np.int64)

        group, self._groups = _coded(frame, "group_key")
        marker, self._markers = _coded(frame, "marker")
        kind, kinds = _coded(frame, "kind")
        scope, self._slices = _scopes(frame)
        rows = _Rows(
            entry=integers("entry") if "entry" in frame else _entry_numbers(frame, entries),
            revision=integers("revision", 0),
            group=group,
            kind=pd.Index(_KINDS).get_indexer(pd.Index(kinds))[kind],
            scope=scope,
            marker=marker,
            attribute=integers("attribute_number", 0) - 1,
            band=integers("band"),
            other_attribute=integers("other_attribute_number", 0) - 1,
            other_band=integers("other_band"),
            rows=integers("row_count"),
            distinct_rows=integers("distinct_rows"),
            moments=np.column_stack([numbers(name, 0) for name in MOMENTS]),
        )
        self._rows = rows.where(rows.entry >= 0)
        #: The groups that are summarized besides all rows together.
        self.groups = [own for own in self._groups if own != ALL_GROUPS]

    @cached_property
    def totals(self) -> pd.DataFrame:
        """A row for each summary, with its `entry`, `revision` and `row_count`, the oldest revision first."""
        rows = self._sizes_of(ALL_GROUPS)
        totals = pd.DataFrame({"entry": rows.entry, "revision": rows.revision, "row_count": rows.rows})
        return totals.sort_values("revision")

    def revisions(self, limits: ArrayLike) -> Integers:
        """For each entry, its latest revision up to its limit."""
        entry, revision = (self.totals[name].to_numpy(np.int64) for name in ("entry", "revision"))
        is_allowed = revision <= np.broadcast_to(limits, len(self.entries))[entry]
        chosen = np.full(len(self.entries), NO_SUMMARY)
        np.maximum.at(chosen, entry[is_allowed], revision[is_allowed])
        return chosen

    def first_revisions(self) -> Integers:
        first = self.totals.groupby("entry")["revision"].min()
        return first.reindex(range(len(self.entries)), fill_value=NO_SUMMARY).to_numpy(np.int64)

    def sizes(self, revisions: Integers, group: str) -> dict[datetime, int]:
        """The group's rows in each batch."""
        rows = self._sizes_of(group)
        sizes = np.bincount(rows.entry, rows.rows * (rows.revision == revisions[rows.entry]), len(self.entries))
        return {batch: int(size) for (batch, _), size in zip(self.entries, sizes, strict=True)}

    def record(
        self, grid: Grid, revisions: Integers, group: str = ALL_GROUPS, *, due: range | None = None, window: int = 0
    ) -> Record:
        """The group's record, with one summary of each entry.

        It ends with the entries that are `due`, and has the slices that are largest in any of them and the `window`
        entries before it. By default it has every entry, and the slices that are largest in all of them together.
        """
        due = range(len(self.entries), len(self.entries)) if due is None else due
        rows = self._rows_of(group)
        rows = rows.where((rows.revision == revisions[rows.entry]) & (rows.entry < due.stop))
        # Format 1 did not count distinct rows.
        is_detailed = np.bincount(rows.entry, (rows.distinct_rows < 0) & (rows.rows > 0), due.stop) == 0
        rows = replace(rows, distinct_rows=np.where(rows.distinct_rows < 0, rows.rows, rows.distinct_rows))

        listed = rows.where((rows.kind == _KINDS.index("batch")) & (rows.scope > 0))
        sizes = SliceSizes(self._slices, listed.entry, listed.scope - 1, due.stop)
        kept, is_followed = sizes.followed(listed.rows, min(due.start, due.stop - 1), window or due.stop)
        scopes = np.full(len(self._slices) + 1, -1)
        scopes[[0, *(kept + 1)]] = np.arange(len(kept) + 1)
        rows = replace(rows, scope=scopes[rows.scope])
        kinds = {kind: rows.where((rows.kind == number) & (rows.scope >= 0)) for number, kind in enumerate(_KINDS)}

        every, distinct = (
            _tally(grid, kinds, column, sizes.unlisted_limits(getattr(listed, column), kept))
            for column in ("rows", "distinct_rows")
        )
        clusters, unlisted_limit = _clusters(kinds["cluster"], self._markers, every.sizes[:, 0])
        return Record(
            grid=grid,
            batches=tuple(batch for batch, _ in self.entries[: due.stop]),
            versions=np.array([version for _, version in self.entries[: due.stop]], dtype=np.int64),
            slices=tuple(self._slices[place] for place in kept),
            is_followed=is_followed,
            every=every,
            distinct=distinct,
            moments=_moments(grid, kinds["moments"], every.sizes.shape),
            listed=clusters,
            unlisted_limit=unlisted_limit,
            is_detailed=is_detailed,
            earlier_markers=self.earlier_markers,
        )

    def _rows_of(self, group: str) -> _Rows:
        if self._groups == [group]:
            return self._rows
        return self._rows.take(self._places_by_group.get(group, np.arange(0)))

    @cached_property
    def _places_by_group(self) -> dict[str, NDArray[np.intp]]:
        order = np.argsort(self._rows.group, kind="stable")
        ends = np.searchsorted(self._rows.group[order], np.arange(len(self._groups)), side="right")
        return dict(zip(self._groups, np.split(order, ends), strict=False))

    def _sizes_of(self, group: str) -> _Rows:
        rows = self._rows_of(group)
        return rows.where((rows.kind == _KINDS.index("batch")) & (rows.scope == 0))


def _coded(frame: pd.DataFrame, name: str) -> tuple[Integers, list[str]]:
    """A column's distinct texts in order, and each row's place among them."""
    if name not in frame:
        return np.full(len(frame), -1), []
    places, texts = pd.factorize(frame[name].to_numpy(object), sort=True)
    return places, texts.tolist()


def _scopes(frame: pd.DataFrame) -> tuple[Integers, list[Slice]]:
    """Each row's scope, and the slices by column and value, with a column's missing value last."""
    (column, columns), (value, values) = _coded(frame, "slice_column"), _coded(frame, "slice_value")
    named = [*values, None]
    places, keys = pd.factorize(np.append(-1, np.where(column < 0, -1, column * len(named) + value % len(named))), True)
    return places[1:], [Slice(columns[key // len(named)], named[key % len(named)]) for key in keys[1:]]


def _entry_numbers(frame: pd.DataFrame, entries: Sequence[Entry]) -> Integers:
    batches, versions = zip(*entries, strict=True)
    index = pd.MultiIndex.from_arrays([pd.to_datetime(list(batches)), versions])
    return index.get_indexer(pd.MultiIndex.from_arrays([pd.to_datetime(frame["batch"], cache=False), frame["version"]]))


def _tally(grid: Grid, kinds: dict[str, _Rows], column: str, unlisted_limits: Integers) -> Tally:
    def filled(counts: Integers, kind: str, *places: str) -> Integers:
        counts[tuple(getattr(kinds[kind], name) for name in places)] = getattr(kinds[kind], column)
        return counts

    sizes = filled(np.pad(unlisted_limits, ((0, 0), (1, 0))), "batch", "entry", "scope")
    count, entries = len(grid.attributes), len(sizes)
    repeated = filled(np.zeros_like(sizes), "repeated", "entry", "scope")
    orders = filled(np.zeros((entries, count, count), dtype=np.int64), "less", "entry", "attribute", "other_attribute")
    conditions = np.zeros((*sizes.shape, count, len(CONDITIONS)), dtype=np.int64)
    for place, kind in enumerate(CONDITIONS):
        filled(conditions[..., place], kind, "entry", "scope", "attribute")

    # An earlier version may have had more levels in a category. They count as C0 now.
    pair, widths = kinds["pair"], np.array([len(attribute.band_tokens) for attribute in grid.attributes])
    band = np.where(pair.band < widths[pair.attribute], pair.band, 1)
    other_band = np.where(pair.other_band < widths[pair.other_attribute], pair.other_band, 1)
    cell = (pair.entry * widths[pair.attribute] + band) * widths[pair.other_attribute] + other_band
    numbers, pairs = (pair.attribute * count + pair.other_attribute).astype(np.int16), {}
    for i, j in list(combinations(range(count), 2)) or [(0, 0)]:
        own = np.flatnonzero(numbers == i * count + j)
        table = np.bincount(cell[own], getattr(pair, column)[own], entries * widths[i] * widths[j])
        pairs[i, j] = table.astype(np.int64).reshape(entries, widths[i], widths[j])
    return Tally(sizes, repeated, conditions, orders, pairs)


def _clusters(rows: _Rows, markers: Sequence[str], batch_rows: Integers) -> tuple[dict[str, NDArray], Integers]:
    """`Record.listed` and `Record.unlisted_limit`."""
    order = np.lexsort((rows.marker, -rows.rows, rows.entry))
    entry, sizes = rows.entry[order], rows.rows[order]
    is_last_listed = np.arange(len(entry)) - np.searchsorted(entry, entry) == LISTED_CLUSTERS - 1
    unlisted_limit = np.zeros(len(batch_rows), dtype=np.int64)
    unlisted_limit[entry[is_last_listed]] = sizes[is_last_listed]
    unlisted_limit[np.bincount(entry, sizes, len(batch_rows)) == batch_rows] = 0
    names = np.array(markers, dtype=object)[rows.marker[order]]
    return {"entry": entry, "marker": names, "rows": sizes, "distinct_rows": rows.distinct_rows[order]}, unlisted_limit


def _moments(grid: Grid, rows: _Rows, shape: tuple[int, ...]) -> Floats:
    places = np.zeros((len(grid.attributes),) * 2, dtype=np.intp)
    for place, term in enumerate(terms(grid)):
        places[term[0], term[-1]] = place
    other = np.where(rows.other_attribute < 0, rows.attribute, rows.other_attribute)
    moments = np.zeros((*shape, len(terms(grid)), len(MOMENTS)))
    moments[rows.entry, rows.scope, places[rows.attribute, other]] = rows.moments
    return moments
