"""Reading the small relations of a segmentation."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from quartiles.core.grid import ALL_GROUPS, Grid
from quartiles.errors import InputError, RunError
from quartiles.warehouse.definition import Definition
from quartiles.warehouse.grids import grid_from_frame
from quartiles.warehouse.record import StoredRecord

Condition = tuple[str, str, Any]
#: The models that hold history. The others can be derived again.
HISTORY = ("boundaries", "journal", "counts", "moves")
_TRIES_TO_UNDO = 3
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
_CLUSTERS = ("marker", "version", "row_count", "share_of_rows", "is_rare", "first_batch", "last_batch", "first_rows")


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
            self.project.calls.select(relation=relation, columns=columns, where=where, distinct=distinct)
        )

    def append(self, model: str, query: str) -> None:
        """Add the rows of `query` to a history table by name, but for those whose key it holds already."""
        relation = self._opened(model, to_write=True)
        self.project.execute(self.project.calls.insert(relation=relation, table=model, query=query))
        # Two runs that overlap can both delete the later write, and an engine may fail one of them for it.
        for tries_left in reversed(range(_TRIES_TO_UNDO)):
            try:
                for statement in self.project.calls.undo_late_writes(relation=relation, table=model):
                    self.project.execute(statement)
                return
            except RunError:
                if not tries_left:
                    raise

    def refresh(self, built: Sequence[str] = ()) -> None:
        """Forget what was read, after a build. The history tables in `built` are known to be ready."""
        self.__dict__.pop("_bins", None)
        self._ready |= {(model, to_write) for model in built for to_write in (False, True)}

    def _opened(self, model: str, *, to_write: bool = False) -> Any:
        """The model's relation. A build that adds no rows migrates an older format, and makes a clone our own."""
        relation = self.definition.relation(model)
        if model in HISTORY and (model, to_write) not in self._ready:
            if not self.project.calls.is_ready(relation=relation, table=model, to_write=to_write):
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
        grids = dict.fromkeys(groups, grid)
        if not self.definition.settings["is_monitored"]:
            return grids
        fit = StoredRecord(self).at_fit(grid.version, [("kind", "in", ["batch", "pair"]), ("slice_column", "is", None)])
        if fit is None:
            return grids
        summaries, revisions = fit
        for group in {ALL_GROUPS, *summaries.groups}.intersection(groups):
            record = summaries.record(grid, revisions, group)
            attributes = [
                replace(attribute, band_rows=tuple(record.histogram(position).sum(axis=0).tolist()))
                for position, attribute in enumerate(grid.attributes)
            ]
            grids[group] = replace(grid, attributes=tuple(attributes)) if record.rows.any() else grid
        return grids

    def clusters(self, *, labels: bool = True, totals: bool = True) -> pd.DataFrame:
        """The `clusters` model, largest first, with `row_count` as `rows`. `is_new`: first seen after the fit.

        It reads the whole source. With many attributes the labels are most of its bytes. `totals` adds the sums that
        merging needs, as `finite_1`, `sum_1`, `squares_1` and so on, and reads the source once more.
        """
        clusters = self.select("clusters", [*_CLUSTERS, *["label"] * labels]).rename(columns={"row_count": "rows"})
        if totals:
            given, boundaries = self.definition.given, self.definition.relation("boundaries")
            sums = self.project.query_by_column(self.project.calls.cluster_totals(given=given, boundaries=boundaries))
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
        sql = self.project.calls.invalid_combinations(
            definition=self.definition.given, strong_only=strong_only, **relations
        )
        return self.project.query(sql).sort_values(["expected_rows", "marker"], ascending=[False, True])

    def sample(self, size: int, seed: int, label: str | None = None) -> pd.DataFrame:
        """Columns `marker`, `label`, and `value_1` and so on, for at most `size` source rows."""
        given, boundaries = self.definition.given, self.definition.relation("boundaries")
        sql = self.project.calls.sample(given=given, boundaries=boundaries, size=size, seed=seed, label=label)
        return self.project.query(sql)
