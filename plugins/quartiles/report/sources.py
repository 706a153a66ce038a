"""What the report reads from the warehouse, each part once."""

from datetime import datetime
from functools import cache, cached_property

import pandas as pd

from quartiles.core.record import Record
from quartiles.pipeline.recent import read_recent
from quartiles.pipeline.segmentation import Segmentation
from quartiles.report.limits import CHARTED_BATCHES


class Sources:
    def __init__(self, segmentation: Segmentation) -> None:
        self.segmentation, self.tables, self.definition = segmentation, segmentation.tables, segmentation.definition
        self.recent = read_recent(self.tables, history=CHARTED_BATCHES)
        self.grid, self.clusters = self.recent.grid, self.tables.clusters(labels=False, totals=False)
        self.clusters[["first_batch", "last_batch"]] = self.clusters[["first_batch", "last_batch"]].apply(
            pd.to_datetime
        )
        self.rows = int(self.clusters["rows"].sum())
        self.versions = self.tables.versions()
        self.grid_of = cache(self.tables.grid)

    @cached_property
    def history(self) -> Record:
        """The latest batches under the version in force, up to the last with rows."""
        history = self.recent.history
        return history.take(range(len(history.batches))[-CHARTED_BATCHES:])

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
