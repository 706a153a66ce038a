"""Reading the small relations of a segmentation."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

import pandas as pd

from quartiles.core.counts import Counts
from quartiles.core.grid import Grid
from quartiles.errors import InputError
from quartiles.warehouse.definition import Definition
from quartiles.warehouse.frames import ALL_GROUPS, Entry, counts_from_frame, grid_from_frame

Condition = tuple[str, str, Any]
#: The models that hold history. The others can be derived again.
HISTORY = ("boundaries", "moves")
_VERSIONS = [
    "version",
    "fingerprint",
    "as_of",
    "in_force_from",
    "fit_from",
    "fit_until",
    "definition",
    "is_provisional",
]
_FREQUENCIES = {"hour": "h", "day": "D", "week": "W-MON", "month": "MS"}
_COUNTS = ("version", "batch", "group_key", "kind", "marker", "row_count", "fenced_rows")
_CLUSTERS = ("marker", "version", "row_count", "share_of_rows", "is_rare", "first_batch", "last_batch", "first_rows")
_PAIRS = ("attribute_number", "band", "other_attribute_number", "other_band_rows")


class Tables:
    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.project = definition.project
        self._ready: set[tuple[str, bool]] = set()

    def select(
        self, model: str, columns: Sequence[str] = ("*",), where: Sequence[Condition] = (), *, distinct: bool = False
    ) -> pd.DataFrame:
        relation = self._opened(model)
        return self.project.query_by_column(
            self.project.macro("_select", relation=relation, columns=columns, where=where, distinct=distinct)
        )

    def append(self, model: str, query: str) -> None:
        """Add the rows of `query` to a history table by name, but for those whose key it holds already."""
        relation = self._opened(model, to_write=True)
        self.project.execute(self.project.macro("_insert", relation=relation, table=model, query=query))
        self.project.macro("_undo_late_writes", relation=relation, table=model)

    def refresh(self, built: Sequence[str] = ()) -> None:
        """Forget what was read, after a build. The history tables in `built` are known to be ready."""
        self.__dict__.pop("_bins", None)
        self._ready |= {(model, to_write) for model in built for to_write in (False, True)}

    def _opened(self, model: str, *, to_write: bool = False) -> Any:
        """The model's relation. A build that adds no rows migrates an older format, and makes a clone our own."""
        relation = self.definition.relation(model)
        if model in HISTORY and (model, to_write) not in self._ready:
            if not self.project.macro("_is_ready", relation=relation, table=model, to_write=to_write):
                self.project.build(f"{self.definition.name}_{model}", empty=True)
            self._ready |= {(model, False), (model, to_write)}
        return relation

    @cached_property
    def _bins(self) -> pd.DataFrame:
        """Every version's bins of all rows together."""
        if not self.project.exists(self.definition.relation("boundaries")):
            return pd.DataFrame(columns=_VERSIONS)
        return self.select("boundaries", where=[("group_key", "=", ALL_GROUPS)])

    def versions(self) -> pd.DataFrame:
        """A row for each version, oldest first; none before the first build."""
        return self._bins[_VERSIONS].drop_duplicates("version").sort_values("version", ignore_index=True)

    def version(self) -> int | None:
        """The version in force."""
        versions = self.versions()
        return None if versions.empty else int(versions["version"].iloc[-1])

    def grid(self, version: int | None = None) -> Grid:
        """One version's boundaries; by default, the version in force."""
        version = version or self.version()
        if version is None:
            name = self.definition.name
            raise InputError(f"{name} has no boundaries yet. Run `quartiles run {name}` once its source has rows.")
        grid = grid_from_frame(self.definition.name, self._bins[self._bins["version"] == version])
        # Words can change without a new version.
        low_is_good = {a["name"].lower(): a["low_is_good"] for a in self.definition.settings["attributes"]}
        worded = [replace(a, low_is_good=low_is_good.get(a.name.lower(), a.low_is_good)) for a in grid.attributes]
        grid = replace(grid, attributes=tuple(worded))
        return self.grids_by_group(grid, [ALL_GROUPS])[ALL_GROUPS] if grid.group_by else grid

    def grids_by_group(self, grid: Grid, groups: Sequence[str]) -> dict[str, Grid]:
        """`grid` with the rows that each of `groups` had in each band at the fit, under its own boundaries.

        Only `counts` knows them, because a small group was cut at the boundaries of all rows together.
        """
        fit = self.versions().set_index("version").loc[grid.version].to_dict()
        period = [("batch", ">=", fit["fit_from"]), ("batch", "<", fit["fit_until"])]
        if pd.isna(fit["fit_until"]):
            first = self.select("counts", ["min(batch) as batch"], [("version", "=", grid.version)])["batch"].dropna()
            period = [("batch", "=", first.iloc[0] if len(first) else fit["as_of"])]
        where = [*period, ("version", "=", grid.version), ("kind", "=", "pair"), ("group_key", "in", list(groups))]
        grids = dict.fromkeys(groups, grid)
        for group, frame in self.select("counts", _COUNTS + _PAIRS, where).groupby("group_key"):
            counts = counts_from_frame(grid, frame, sorted(set(zip(frame["batch"], frame["version"], strict=True))))
            attributes = [
                replace(attribute, band_rows=tuple(counts.histogram(position).sum(axis=0).tolist()))
                for position, attribute in enumerate(grid.attributes)
            ]
            grids[str(group)] = replace(grid, attributes=tuple(attributes))
        return grids

    def entries(self, since: datetime | None = None, until: datetime | None = None) -> list[Entry]:
        """The complete batches that have been counted, from `since` and before `until`, each with its version.

        An entity table's are those under the definition in force.
        """
        if self.definition.is_entity_table:
            versions = self.versions()
            alike = set(versions["version"][versions["definition"].isin(versions["definition"].tail(1))])
            runs = self.select("counts", ["batch", "version"], [("kind", "=", "batch"), ("group_key", "=", ALL_GROUPS)])
            entries = [(b.to_pydatetime(), int(v)) for b, v in runs.itertuples(index=False) if v in alike]
        else:
            build = self.select("counts", ["version", "complete_until"], [("kind", "=", "build")])
            first = self.select("counts", ["min(batch) as batch"])["batch"].dropna()
            if build.empty or first.empty:
                return []
            start, end = max(first.iloc[0], since or datetime.min), build["complete_until"].iloc[0]
            frequency = _FREQUENCIES[self.definition.settings["every"]]
            batches = pd.date_range(start, min(end, until or end), freq=frequency, unit="s").to_pydatetime()
            entries = [(batch, int(build["version"].iloc[0])) for batch in batches if batch < end]
        return sorted(e for e in entries if (since or datetime.min) <= e[0] < (until or datetime.max))

    def counts(self, grid: Grid, entries: Sequence[Entry]) -> Counts:
        """The counts of all rows together. `entries` are consecutive, and there is at least one."""
        frame = self._counts_frame(entries, "=")
        first = self.select("clusters", ["marker", "first_batch", "first_rows"], [("version", "=", grid.version)])
        discoveries = first.dropna().set_axis(["marker", "batch", "rows"], axis="columns").astype({"rows": "int64"})
        discoveries["batch"] = pd.to_datetime(discoveries["batch"])
        counts = counts_from_frame(grid, frame, entries, self.project.macro("_listed_clusters"))
        return replace(counts, discoveries=discoveries.sort_values("marker", ignore_index=True) if len(first) else None)

    def counts_by_group(self, grid: Grid, entries: Sequence[Entry]) -> dict[str, Counts]:
        listed = self.project.macro("_listed_clusters")
        groups = self._counts_frame(entries, "<>").groupby("group_key")
        return {str(group): counts_from_frame(grid, frame, entries, listed) for group, frame in groups}

    def _counts_frame(self, entries: Sequence[Entry], group_operator: str) -> pd.DataFrame:
        period = [("batch", ">=", entries[0][0]), ("batch", "<=", entries[-1][0])]
        return self.select("counts", _COUNTS + _PAIRS, [*period, ("group_key", group_operator, ALL_GROUPS)])

    def clusters(self, *, labels: bool = True, totals: bool = True) -> pd.DataFrame:
        """The `clusters` model, largest first, with `row_count` as `rows`. `is_new`: first seen after the fit.

        It reads the whole source. With many attributes the labels are most of its bytes. `totals` adds the sums that
        merging needs, as `finite_1`, `sum_1`, `squares_1` and so on, and reads the source once more.
        """
        clusters = self.select("clusters", [*_CLUSTERS, *["label"] * labels]).rename(columns={"row_count": "rows"})
        if totals:
            given, boundaries = self.definition.given, self.definition.relation("boundaries")
            sums = self.project.query_by_column(
                self.project.macro("_cluster_totals", given=given, boundaries=boundaries)
            )
            clusters = clusters.join(sums.set_index("marker").reindex(clusters["marker"], fill_value=0), on="marker")
        first, fit_until = pd.to_datetime(clusters["first_batch"]), self.versions()["fit_until"].dropna().max()
        clusters = clusters.assign(
            is_new=first > first.min() if self.definition.is_entity_table else first >= pd.Timestamp(fit_until),
            is_rare=clusters["is_rare"].astype("boolean").fillna(False).astype(bool),
            first_rows=pd.to_numeric(clusters["first_rows"]).fillna(0).astype("int64"),
        )
        return clusters.sort_values(["rows", "marker"], ascending=[False, True], ignore_index=True)

    def invalid_combinations(self, *, strong_only: bool = True) -> pd.DataFrame:
        """Columns `marker`, `label`, `expected_rows` and `is_strong`, the most expected first."""
        relations = {model: self.definition.relation(model) for model in ("boundaries", "clusters")}
        sql = self.project.macro(
            "invalid_combinations", definition=self.definition.given, strong_only=strong_only, **relations
        )
        return self.project.query(sql).sort_values(["expected_rows", "marker"], ascending=[False, True])

    def sample(self, size: int, seed: int, label: str | None = None) -> pd.DataFrame:
        """Columns `marker`, `label`, and `value_1` and so on, for at most `size` source rows."""
        given, boundaries = self.definition.given, self.definition.relation("boundaries")
        sql = self.project.macro("_sample", given=given, boundaries=boundaries, size=size, seed=seed, label=label)
        return self.project.query(sql)
