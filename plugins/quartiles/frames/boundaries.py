"""Fitting boundaries on a data frame, and using them on any other."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from quartiles.core.grid import ALL_GROUPS
from quartiles.core.pins import Pin, read_pin
from quartiles.errors import InputError
from quartiles.frames.columns import (
    NAME,
    Attributes,
    Names,
    as_attributes,
    as_names,
    holding,
    mentions,
    respelled,
    source_columns,
)
from quartiles.pipeline.segmentation import Segmentation
from quartiles.warehouse.interface import ROW_NUMBER

_SHOWN_BINS = 60


def fit(frame: pd.DataFrame, by: Attributes, group_by: Names = None, *, min_group_rows: int = 20) -> "Boundaries":
    """Find the boundaries of a data frame's attributes.

    They are exact quantiles with linear interpolation. Missing values take no part in the fit.

    Args:
        frame: The rows to fit on. It is not changed.
        by: The attributes, as in `"amount,items:half,plan:category"`, or a list of them. A grain can follow a colon:
            `half`, `quartile` (the default), `decile`, a number of bins from 2 to 10, or `category`. Add `:low` where
            low is good. An entry of a list may also be a dictionary, as in a dbt definition.
        group_by: Columns within whose groups the boundaries are fitted.
        min_group_rows: A group with fewer values than this uses the boundaries of all rows together.

    Returns:
        The boundaries, which can tag this frame or any other.

    Raises:
        InputError: A column is absent or has no order, a grain is unknown, or the frame has no rows.

    Example:
        >>> orders = pd.DataFrame({"amount": [10, 20, 30, 40, 50]})
        >>> fit(orders, by="amount").cuts
        {'amount': [20, 30, 40]}
    """
    definition = {"attributes": as_attributes(by), "group_by": as_names(group_by), "min_group_rows": min_group_rows}
    with holding(source_columns(frame, definition), definition) as warehouse:
        if not len(frame):
            raise InputError("The frame has no rows to fit on.")
        warehouse.build(f"{NAME}_boundaries")
        return Boundaries(Pin.from_frame(NAME, warehouse.query(f"select * from {NAME}_boundaries")))


def load(path: str | PathLike[str]) -> "Boundaries":
    """Read the boundaries that `Boundaries.save` or `quartiles pin` wrote.

    Args:
        path: The JSON file.

    Returns:
        Boundaries that give the same markers as they did where they were fitted.

    Raises:
        InputError: The file is absent, damaged, edited by hand, or from a later release.
    """
    return Boundaries(read_pin(Path(path).expanduser()))


@dataclass(frozen=True, repr=False)
class Boundaries:
    """One fit of the boundaries, from `quartiles.fit` or `quartiles.load`. It keeps no rows of the frame."""

    _pin: Pin

    @property
    def cuts(self) -> dict[str, list[Any]]:
        """For each attribute, the quantiles between its bins, or a category's values from `C1` on.

        They are those of all rows together. Floats stay floats, other numbers are exact as `int` or `Decimal`, and
        dates and times are `Timestamp` in UTC. Durations and times of day are in seconds.
        """
        cuts: dict[str, list[Any]] = {}
        for row in self._pin.rows:
            own = cuts.setdefault(row["attribute"], [])
            if row["group_key"] == ALL_GROUPS and (row["boundary"] or row["category"] is not None):
                own.append(_cut(row))
        return cuts

    @property
    def bins(self) -> pd.DataFrame:
        """A row for each bin: its `attribute`, `token`, `label`, `rows` and `share` at the fit, and any `group`."""
        names = {"group_key": "group", "fit_rows": "rows", "fit_share": "share"}
        bins = pd.DataFrame(self._pin.rows).rename(columns=names)
        group = ["group"] if self._pin.definition["group_by"] else []
        return bins[[*group, "attribute", "token", "label", "rows", "share"]]

    def tag(
        self, frame: pd.DataFrame, *, segments: Mapping[str, Any] | pd.DataFrame | None = None, bins: bool = False
    ) -> pd.DataFrame:
        """Name each row by where it falls.

        Args:
            frame: Any rows that have the attributes, and the columns of the groups. It is not changed.
            segments: Names with their patterns, as in `{"champions": "Q4H2"}`, or the result of `merge`. They add the
                column `segment`: the first name that suits, else `other`, or `incomplete` with a missing value.
            bins: Whether to add each attribute's token too, as in `amount_bin`.

        Returns:
            A new frame with the same rows, index and dtypes, plus `marker`. A column that already has one of the new
            names gets `source_` before it.

        Example:
            >>> boundaries = fit(pd.DataFrame({"amount": [10, 20, 30, 40, 50]}), by="amount")
            >>> boundaries.tag(pd.DataFrame({"amount": [20, 99, None]}))["marker"].tolist()
            ['Q1', 'Q4', 'X']
        """
        if isinstance(segments, pd.DataFrame):
            segments = {str(name): pattern for name, pattern in segments["pattern"].dropna().items()}
        with self._applied_to(frame, segments=segments or {}) as segmentation:
            places, tokens = _distinct_tokens(segmentation, len(frame))
            added = {"marker": list(map("".join, zip(*tokens.values(), strict=True)))}
            if segments:
                added["segment"] = _segments(segmentation, added["marker"])
        added |= {f"{name}_bin": own for name, own in tokens.items() if bins}
        tagged = frame.rename(columns={name: _aside(name, frame) for name in added if name in frame.columns})
        for name, distinct in added.items():
            tagged[name] = pd.Series(distinct, dtype=str).array.take(places)
        return tagged

    def clusters(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Count a frame's rows by marker.

        Args:
            frame: As for `tag`.

        Returns:
            A row for each cluster, largest first and indexed by `marker`, with its `label` in plain words, its `rows`,
            its `share` of the frame, and `is_rare` if that is under 0.1%.
        """
        with self._applied_to(frame) as segmentation:
            clusters = _clusters(segmentation, totals=False).rename(columns={"share_of_rows": "share"})
        return clusters.set_index("marker")[["label", "rows", "share", "is_rare"]]

    def merge(
        self,
        frame: pd.DataFrame,
        k: int,
        *,
        method: str = "best",
        scale: str = "rank",
        weights: Mapping[str, float] | None = None,
    ) -> pd.DataFrame:
        """Merge a frame's clusters into a few named segments, each of which is a pattern.

        Args:
            frame: As for `tag`.
            k: The most segments to make.
            method: `best`, `greedy` or `bottom-up`.
            scale: What distance is measured in: `rank` or `z`.
            weights: How much each attribute counts; 1 by default.

        Returns:
            A row for each segment, largest first and indexed by `segment`, with its `pattern`, `label` and `rows`.
            Its `attrs["variance_explained"]` is from 0 to 1. Give it to `tag` as `segments`.
        """
        from quartiles.analysis.merging import merge_clusters

        with self._applied_to(frame) as segmentation:
            grid, clusters = segmentation.tables.grid(), _clusters(segmentation, totals=True)
        merging = merge_clusters(grid, clusters, k, method=method, scale=scale, weights=weights)
        segments = pd.DataFrame(map(asdict, merging.segments)).set_index("name").rename_axis("segment")
        segments.attrs["variance_explained"] = merging.variance_explained
        return segments

    def save(self, path: str | PathLike[str]) -> None:
        """Write the JSON file that `quartiles pin` writes, for `quartiles.load` or a dbt project to read.

        Args:
            path: The file. One that exists is replaced, whole or not at all.
        """
        self._pin.write(Path(path).expanduser())

    def __repr__(self) -> str:
        lines = (f"\n  {name}: {', '.join(map(str, cuts)) or 'no values'}" for name, cuts in self.cuts.items())
        return f"{self._title}:{''.join(lines)}"

    def _repr_html_(self) -> str:
        styles = {"rows": "{:,}".format, "share": "{:.1%}".format}
        table = self.bins.to_html(index=False, max_rows=_SHOWN_BINS, formatters=styles)
        return f"<p>{self._title}</p>{table}"

    @property
    def _title(self) -> str:
        first = [row for row in self._pin.rows if (row["group_key"], row["attribute_number"]) == (ALL_GROUPS, 1)]
        groups = len({row["group_key"] for row in self._pin.rows}) - 1
        rows = sum(row["fit_rows"] for row in first)
        return f"Boundaries fitted on {rows:,} rows" + (f" (and within {groups:,} groups)" if groups else "")

    @property
    def _spellings(self) -> dict[str, list[str]]:
        """The values at the fit of each column that is a category or makes groups, and is read in no other way."""
        stored, keys = self._pin.definition, "\n".join({row["group_key"] for row in self._pin.rows})
        spellings = {name: re.findall(rf"(?m)(?:^|, ){re.escape(name)}=([^,\n]*)", keys) for name in stored["group_by"]}
        as_values = ""
        for attribute in stored["attributes"]:
            name = attribute["column"]
            if attribute["grain"] == "category" and not attribute.get("sql"):
                spellings[name] = spellings.get(name, []) + self.cuts[name]
            else:
                as_values += f" {attribute.get('sql') or name} "
        return {name: own for name, own in spellings.items() if not mentions(as_values, name)}

    @contextmanager
    def _applied_to(self, frame: pd.DataFrame, **settings: Any) -> Iterator[Segmentation]:
        """A segmentation of `frame`, whose stored version is this one."""
        stored = self._pin.definition
        definition = {key: stored[key] for key in ("group_by", "min_group_rows") if stored[key]}
        definition["attributes"] = list(map(_as_given, stored["attributes"]))
        columns = source_columns(frame, definition)
        for name, names in self._spellings.items():
            columns[name] = respelled(columns[name], names)
        for name in {row["attribute"] for row in self._pin.rows if row["value_type"] in ("date", "timestamp")}:
            if name in columns and not columns[name].count():  # Such a column's type says nothing.
                columns[name] = pd.Series(pd.NaT, columns[name].index, "datetime64[us]")
        if stored["group_by"]:  # The join to each group's boundaries does not keep the rows in order.
            columns[ROW_NUMBER] = pd.Series(np.arange(len(frame)))
        with holding(columns, definition | settings) as warehouse:
            warehouse.database.register("pinned", pd.DataFrame(self._pin.rows))
            warehouse.execute(f"create table {NAME}_boundaries as {warehouse.calls.no_rows(table='boundaries')}")
            warehouse.execute(f"insert into {NAME}_boundaries by name select * from pinned")
            yield Segmentation(warehouse, NAME)


def _as_given(stored: Mapping[str, Any]) -> dict[str, Any]:
    """An attribute of a stored definition, as a user would write it."""
    return {"name" if key == "column" and stored.get("sql") else key: value for key, value in stored.items()}


def _cut(row: Mapping[str, Any]) -> Any:
    if row["value_type"] == "category":
        return row["category"]
    if row["value_type"] in ("date", "timestamp"):
        return pd.Timestamp(row["boundary"])
    if row["value_type"].startswith(("integer", "decimal")):
        return Decimal(row["boundary"]) if "." in row["boundary"] else int(row["boundary"])
    return float(row["boundary"])


def _distinct_tokens(segmentation: Segmentation, rows: int) -> tuple[np.ndarray, dict[str, list[str]]]:
    """Each row's place among the distinct markers, and for each attribute the tokens of those markers."""
    definition, warehouse = segmentation.definition, segmentation.project
    also = ROW_NUMBER if definition.settings["group_by"] else None
    query = warehouse.calls.marker_numbers(
        given=definition.given, boundaries=definition.relation("boundaries"), also=also
    )
    found = warehouse.query_by_column(query)
    numbers = found["marker_number"].to_numpy()
    if also:
        numbers, unordered = np.empty(rows, numbers.dtype), numbers
        numbers[found[also].to_numpy()] = unordered
    places, distinct = pd.factorize(numbers)
    tokens = {attribute["name"]: [*attribute["tokens"], "X"] for attribute in definition.settings["attributes"]}
    digits = np.unravel_index(distinct, [len(own) for own in tokens.values()])
    return places, {
        name: np.take(own, digit).tolist() for (name, own), digit in zip(tokens.items(), digits, strict=True)
    }


def _segments(segmentation: Segmentation, markers: list[str]) -> list[str]:
    from quartiles.analysis.merging import segments_of

    return segments_of(segmentation.tables.grid(), segmentation.definition.settings["segments"], markers)


def _clusters(segmentation: Segmentation, *, totals: bool) -> pd.DataFrame:
    segmentation.build(only=["clusters"])
    return segmentation.tables.clusters(totals=totals)


def _aside(name: str, frame: pd.DataFrame) -> str:
    while name in frame.columns:
        name = f"source_{name}"
    return name
