"""What the report reads from the warehouse, each part once."""

from datetime import datetime
from functools import cache, cached_property

import pandas as pd

from quartiles.core.counts import Counts
from quartiles.pipeline.recent import read_recent
from quartiles.pipeline.segmentation import Segmentation
from quartiles.report.limits import CHARTED_BATCHES


class Sources:
    def __init__(self, segmentation: Segmentation) -> None:
        self.segmentation, self.tables, self.definition = segmentation, segmentation.tables, segmentation.definition
        self.recent = read_recent(self.tables)
        self.grid, self.clusters = self.recent.grid, self.recent.clusters
        self.rows = int(self.clusters["rows"].sum())
        self.versions = self.tables.versions()
        self.grid_of = cache(self.tables.grid)

    @cached_property
    def history(self) -> Counts:
        """The latest batches under the version in force, up to the last with rows."""
        end = self.recent.counts.batches[-1]
        entries = [entry for entry in self.tables.entries() if entry[1] == self.grid.version and entry[0] <= end]
        return self.tables.counts(self.grid, entries[-CHARTED_BATCHES:])

    @cached_property
    def populated(self) -> pd.DataFrame:
        return self.clusters[self.clusters["rows"] > 0]

    @property
    def version_starts(self) -> dict[datetime, str]:
        """When each version but the first came into force."""
        return {row["in_force_from"]: f"v{row['version']}" for row in self.versions[1:].to_dict("records")}

    def is_built(self, model: str) -> bool:
        project = self.segmentation.project
        return project.node(f"{self.grid.segmentation}_{model}") is not None and project.exists(
            self.definition.relation(model)
        )
