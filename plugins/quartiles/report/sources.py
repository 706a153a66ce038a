"""What the report reads from the warehouse, each part once and only if it is needed."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property

import numpy as np
import pandas as pd

from quartiles.core.alerts import Alert
from quartiles.core.grid import ALL_GROUPS
from quartiles.core.record import Record
from quartiles.monitor.measures import Recent
from quartiles.pipeline.health import Health
from quartiles.pipeline.recent import read_recent
from quartiles.pipeline.segmentation import Segmentation
from quartiles.report.limits import CHARTED_BATCHES, CHARTED_BUILDS
from quartiles.warehouse.record import Build, StoredRecord
from quartiles.warehouse.summaries import Summaries


@dataclass(frozen=True)
class Counted:
    """The same batches twice, under the boundaries of one alert."""

    #: Each as it stood when it was first judged.
    judged: Record
    #: As they stood at the alert's event. This differs only where the source was changed afterwards.
    at_event: Record


class Sources:
    def __init__(self, segmentation: Segmentation, health: Health, batches: int = CHARTED_BATCHES) -> None:
        self.segmentation, self.tables, self.definition = segmentation, segmentation.tables, segmentation.definition
        self.health, self._batches = health, batches
        self.grid_of = cache(self.tables.grid)
        self.grid, self.versions = self.grid_of(), self.tables.versions()
        self._summaries: dict[str, Summaries | None] = {}
        self._records: dict[tuple[str, bytes], Record] = {}

    def is_built(self, model: str) -> bool:
        project = self.segmentation.project
        is_defined = project.node(f"{self.definition.name}_{model}") is not None
        return is_defined and project.exists(self.definition.relation(model))

    @property
    def version_starts(self) -> dict[datetime, str]:
        """When each version but the first came into force."""
        return {row["in_force_from"]: f"v{row['version']}" for row in self.versions[1:].to_dict("records")}

    @cached_property
    def clusters(self) -> pd.DataFrame:
        """This scans the source."""
        return self.tables.clusters(labels=False)

    @cached_property
    def populated(self) -> pd.DataFrame:
        return self.clusters[self.clusters["rows"] > 0]

    @property
    def rows(self) -> int:
        return int(self.clusters["rows"].sum())

    @cached_property
    def recent(self) -> Recent | None:
        """What the checks read. None until a batch has been counted under the version in force."""
        return read_recent(self.tables) if self.history else None

    @cached_property
    def history(self) -> Record | None:
        """The latest batches as they were last counted, under the version in force."""
        build = self._stored.last_build(self.grid.version) if self.is_built("counts") else None
        summaries = self._summaries_of(build) if build else None
        if not (build and summaries):
            return None
        record = self._record(build, summaries, build.revision)
        return record.take(np.flatnonzero(record.versions == build.version))

    def counted(self, alert: Alert) -> Counted | None:
        """The record that an event was measured in, if the alert is on all rows together and it can still be read."""
        builds = [build for build in self._stored.builds if build.version == alert.version]
        then = next((build for build in reversed(builds) if build.revision <= alert.revision), None)
        if then is None or alert.group is not None:
            return None
        build = next(build for build in reversed(builds) if build.build_id == then.build_id)
        is_affordable = build.build_id in self._summaries or len(self._summaries) < CHARTED_BUILDS
        summaries = self._summaries_of(build) if is_affordable else None
        if summaries is None:
            return None
        judged = [self.health.first_revisions.get(batch, 0) for batch, _ in summaries.entries]
        first = self._record(build, summaries, np.maximum(judged, summaries.first_revisions()))
        return Counted(first, self._record(build, summaries, alert.revision) if alert.restatement else first)

    @cached_property
    def _stored(self) -> StoredRecord:
        return StoredRecord(self.tables)

    def _summaries_of(self, build: Build) -> Summaries | None:
        if build.build_id not in self._summaries:
            entries, where = self._stored.entries(build)[-self._batches :], [("group_key", "=", ALL_GROUPS)]
            self._summaries[build.build_id] = self._stored.summaries(build, entries, where) if entries else None
        return self._summaries[build.build_id]

    def _record(self, build: Build, summaries: Summaries, limits: int | np.ndarray) -> Record:
        revisions = summaries.revisions(limits)
        key = (build.build_id, revisions.tobytes())
        if key not in self._records:
            self._records[key] = summaries.record(self.grid_of(build.version), revisions)
        return self._records[key]
