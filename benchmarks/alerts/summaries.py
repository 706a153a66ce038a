"""Boundaries and summaries of data frames, made by the package's own macros on DuckDB."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from quartiles.core.grid import ALL_GROUPS
from quartiles.core.policy import Policy
from quartiles.core.record import Record
from quartiles.warehouse.grids import grid_from_frame
from quartiles.warehouse.local import LocalWarehouse, Relation, connect
from quartiles.warehouse.summaries import Summaries

TIME = "t"
Batches = Mapping[datetime, pd.DataFrame] | Sequence[tuple[datetime, pd.DataFrame]]


class Summarizer:
    """One version of the boundaries, fitted on `rows`. `settings` are the other keys of a definition."""

    def __init__(self, rows: pd.DataFrame, attributes: Sequence[str], version: int = 1, **settings: Any) -> None:
        self.warehouse = warehouse = LocalWarehouse(connect())
        warehouse.database.execute("set threads = 1")
        self._load([rows])
        warehouse.define("table", "frame", attributes=list(attributes), **settings)
        warehouse.build("table_boundaries")
        warehouse.execute(f"update table_boundaries set version = {version}")
        bins = warehouse.query_by_column(f"select * from table_boundaries where group_key = '{ALL_GROUPS}'")
        self.grid = grid_from_frame("table", bins)

        given = warehouse.definition("table") | ({"time": TIME} if TIME in rows else {})
        self.definition = warehouse.macro("_with_columns", definition=warehouse.macro("_definition", given=given))
        boundaries = Relation("table_boundaries")
        stored = warehouse.macro("_stored_version", boundaries=boundaries)
        self.cuts = warehouse.macro("_cuts", definition=self.definition, boundaries=boundaries, version=stored)
        batch = "make_timestamp(source.entry)"
        steps = warehouse.macro(
            "_summary_steps", definition=self.definition, cuts=self.cuts, batch=batch, source="frame as source"
        )
        self._query = f"with {steps} select *, epoch_us(batch) as entry from summaries"

    def rows(self, frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
        """The summary rows of each frame, with its place as `entry`."""
        self._load(frames)
        return self.warehouse.query_by_column(self._query)

    def record(self, batches: Batches) -> Record:
        """The record of all rows together."""
        return self.records(batches)[ALL_GROUPS]

    def records(self, batches: Batches) -> dict[str, Record]:
        """By group."""
        starts, frames = zip(*(batches.items() if isinstance(batches, Mapping) else batches), strict=True)
        summaries = Summaries(self.rows(frames), [(start, self.grid.version) for start in starts])
        options = {"due": range(len(starts)), "window": Policy().history}
        return {
            group: summaries.record(self.grid, summaries.revisions(0), group, **options)
            for group in (ALL_GROUPS, *summaries.groups)
        }

    def _load(self, frames: Sequence[pd.DataFrame]) -> None:
        entries = np.arange(len(frames)).repeat([len(frame) for frame in frames])
        self.warehouse.database.register("loaded", pd.concat(frames, ignore_index=True).assign(entry=entries))
        self.warehouse.execute("create or replace table frame as select * from loaded")
