"""Reading `counts`, in which a batch can have several summaries: one for each revision that found it changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from quartiles.core.grid import ALL_GROUPS
from quartiles.core.record import EARLIER_SIZES, Integers, Record
from quartiles.warehouse.summaries import Entry, Summaries

if TYPE_CHECKING:
    from quartiles.warehouse.tables import Condition, Tables

#: Of a summary, the rows that give the size, the bands and the clusters of all rows together.
POOLED_BANDS: list["Condition"] = [
    ("group_key", "=", ALL_GROUPS),
    ("slice_column", "is", None),
    ("kind", "in", ["batch", "pair", "cluster"]),
]
_BUILD = ["revision", "version", "build_id", "counted_from", "complete_until", "row_count", "written_at"]


@dataclass(frozen=True)
class Build:
    """One version's part in one write. Those with the same `build_id` continue one count of the history."""

    revision: int
    version: int
    build_id: str
    counted_from: datetime
    #: The end of an event table's last complete batch. An entity table's batch.
    complete_until: datetime
    #: An event table's rows, but for those of later batches.
    source_rows: int

    @property
    def first_revision(self) -> int:
        return int(self.build_id.rpartition("-")[2])


class StoredRecord:
    """The record as it stands when this is made. Times are the batches' own."""

    def __init__(self, tables: "Tables") -> None:
        self._tables, self._definition = tables, tables.definition
        is_built = tables.project.exists(self._definition.relation("counts"))
        # A definition may have been of the other kind of table before.
        is_own_kind = ("counted_from", "is" if self._definition.is_entity_table else "is not", None)
        where = [("batch", "is", None), ("kind", "=", "build"), ("revision", ">=", 0), is_own_kind]
        found = tables.select("counts", _BUILD, where, distinct=True) if is_built else pd.DataFrame(columns=_BUILD)
        # Where an engine has no lock, two runs can store one revision, until the later one takes its rows back.
        written = pd.to_datetime(found["written_at"])
        is_late = written > written.groupby(found["revision"]).transform("min")
        self._in_time: list[Condition] = [
            ("coalesce(written_at, batch)", "<>", time.to_pydatetime()) for time in set(written[is_late])
        ]
        rows = found[~is_late].itertuples(index=False)
        #: Every write's builds, oldest first.
        self.builds = sorted(map(_build, rows), key=lambda own: (own.revision, own.complete_until, own.version))

    def last_build(self, version: int) -> Build | None:
        return next((build for build in reversed(self.builds) if build.version == version), None)

    def latest(
        self,
        version: int | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        *,
        last: int | None = None,
    ) -> Record | None:
        """The latest `POOLED_BANDS`, under one version (by default, the one in force).

        It holds the complete batches from `since` and before `until`, or the `last` of those. None if there are none.
        """
        grid = self._tables.grid(version)
        build = self.last_build(grid.version)
        entries = self.entries(build, since, until) if build else []
        if not (build and entries):
            return None
        summaries = self.summaries(build, entries[-(last or len(entries)) :], POOLED_BANDS)
        return summaries.record(grid, summaries.revisions(build.revision))

    def at_fit(self, version: int, where: Sequence["Condition"] = ()) -> tuple[Summaries, Integers] | None:
        """The batches that a version was fitted on, and their revisions when they were first counted under it."""
        build = next((build for build in self.builds if build.version == version), None)
        if build is None:
            return None
        if self._definition.is_entity_table:
            entries = [(build.complete_until, version)]
        else:
            fit = self._tables.versions().set_index("version").loc[version]
            entries = self.entries(build, *(_time(fit[name]) for name in ("fit_from", "fit_until")))
            # Pinned boundaries were fitted elsewhere, so the batches that were here before them stand in.
            entries = entries or self.entries(build)
        summaries = self.summaries(build, entries, where) if entries else None
        return (summaries, summaries.revisions(build.revision)) if summaries else None

    def up_to(self, limits: Sequence[tuple[datetime, int]], always_after: int) -> "Condition":
        """For `summaries`: of each batch in `limits`, only revisions up to its limit, or after `always_after`."""
        steps = [list(run)[-1] for _, run in groupby(limits, key=lambda pair: pair[1])]
        return (self._tables.project.calls.is_wanted_revision(steps=steps, always_after=always_after), "=", 1)

    def last_with_rows(self, build: Build) -> datetime | None:
        """An event table's last complete batch that has had rows."""
        where = [("build_id", "=", build.build_id), ("kind", "=", "batch"), ("batch", "<", build.complete_until)]
        return _time(self._tables.select("counts", ["max(batch) as batch"], where).iloc[0, 0])

    def entries(self, build: Build, since: datetime | None = None, until: datetime | None = None) -> list[Entry]:
        """The batches that were complete at `build` and are counted under its version, from `since` until `until`."""
        since, until = since or datetime.min, until or datetime.max
        if self._definition.is_entity_table:
            counted = {other.complete_until for other in self.builds if other.version == build.version}
            batches = sorted(batch for batch in counted if since <= batch < until and batch <= build.complete_until)
        else:
            batches = self._definition.batches(max(since, build.counted_from), min(until, build.complete_until))
        return [(batch, build.version) for batch in batches]

    def runs_up_to(self, build: Build) -> list[Entry]:
        """An entity table's baseline: each version's batches in turn, with one batch under both where they meet.

        A version that an alert kept after a recluster hands over when that alert has ended, since the next
        version's first counts hold the fault.
        """
        versions = sorted({version for _, version in self.runs if version < build.version} | {build.version})
        counted = {
            version: sorted({own.complete_until for own in self.builds if own.version == version})
            for version in versions
        }
        entries, start = [], datetime.min
        for version, following in zip(versions, [*versions[1:], None], strict=True):
            end = min(counted[version][-1], build.complete_until)
            if following and end == build.complete_until:
                end = counted[following][0]
            entries += [(batch, version) for batch in counted[version] if start <= batch <= end]
            start = max(start, end)
        return entries

    @cached_property
    def runs(self) -> list[Entry]:
        """An entity table's batches under what is cut now, each with the version that was in force.

        The batch of a recluster has the old version and then the new.
        """
        versions, project = self._tables.versions(), self._tables.project
        cut = {text: project.calls.what_is_cut(definition_text=text) for text in set(versions["definition"])}
        is_alike = [cut[text] == cut[versions["definition"].iloc[-1]] for text in versions["definition"]]
        # A definition that was changed and changed back left a gap, across which nothing can be compared.
        in_force = min(versions["version"][np.logical_and.accumulate(is_alike[::-1])[::-1]], default=0)
        runs = []
        for batch, version in sorted({(build.complete_until, build.version) for build in self.builds}):
            if version >= in_force:
                runs.append((batch, version))
                in_force = version
        return runs

    def summaries(self, build: Build, entries: Sequence[Entry], where: Sequence["Condition"] = ()) -> Summaries:
        """The summaries of `entries`, up to `build`. An event table's start where the source does."""
        is_entity_table, since = self._definition.is_entity_table, entries[0][0]
        own: Condition = ("version", "<=", build.version) if is_entity_table else ("build_id", "=", build.build_id)
        period = [("batch", ">=", since), ("batch", "<=", entries[-1][0])]
        columns = [name for name in self._tables.project.calls.summary_columns() if name != "checksum"]
        revisions = [("revision", ">=", 0), ("revision", "<=", build.revision)]
        frame = self._tables.select(
            "counts", [*columns, "revision"], [own, *period, *revisions, *self._in_time, *where]
        )

        has_earlier = any(other.version == build.version and other.counted_from < since for other in self.builds)
        markers, sizes = self._before(build, since) if has_earlier else (frozenset[str](), frame[:0])
        if not (is_entity_table or frame.empty or len(sizes)):
            first = _time(frame["batch"].min()) or since
            entries = [entry for entry in entries if entry[0] >= first]
        summaries = Summaries(frame, entries)
        summaries.earlier_markers = markers
        if len(sizes) and not is_entity_table:
            start = max(_time(sizes["batch"].min()) or since, since - EARLIER_SIZES)
            earlier = self.entries(build, start, since)
            summaries.earlier = Summaries(sizes, earlier) if earlier else None
        return summaries

    def _before(self, build: Build, since: datetime) -> tuple[frozenset[str], pd.DataFrame]:
        """Of the batches before `since`: the markers that have come again since, and the build's rows for sizes."""
        counts, project = self._definition.relation("counts"), self._tables.project
        query = project.calls.earlier_record(
            counts=counts, version=build.version, build_id=build.build_id, since=since, sizes_from=since - EARLIER_SIZES
        )
        found = project.query_by_column(query).assign(version=build.version)
        return frozenset(found["marker"].dropna()), found[found["kind"] == "batch"]


def _build(row: Any) -> Build:
    until = row.complete_until.to_pydatetime()
    rows = 0 if pd.isna(row.row_count) else int(row.row_count)
    return Build(int(row.revision), int(row.version), row.build_id, _time(row.counted_from) or until, until, rows)


def _time(value: Any) -> datetime | None:
    return None if pd.isna(value) else pd.Timestamp(value).to_pydatetime()
