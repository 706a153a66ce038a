"""From the stored record and the journal to what the monitor reads: for each batch, the count that it was judged on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache

import numpy as np

from quartiles.core.alerts import Alert, Verdict, lives
from quartiles.core.grid import ALL_GROUPS, Grid
from quartiles.core.history import History, SourceSize
from quartiles.core.policy import MAX_BATCHES
from quartiles.core.record import Integers, Record
from quartiles.errors import InputError
from quartiles.monitor.constants import TIMES
from quartiles.monitor.habits import LEARNED_FROM
from quartiles.warehouse.record import Build, StoredRecord
from quartiles.warehouse.summaries import Entry, Summaries
from quartiles.warehouse.tables import Condition, Tables

MAX_JUDGED_GROUPS = 1_000


@dataclass(frozen=True)
class HistoryReader:
    tables: Tables
    stored: StoredRecord
    #: What has been judged so far, in order.
    verdicts: Sequence[Verdict]
    alerts: Sequence[Alert]
    #: The batches from `first_due`, and before `until`, are due.
    first_due: datetime
    until: datetime

    @property
    def examined(self) -> int:
        """The revision of the record that the last verdict saw."""
        return max((verdict.revision for verdict in self.verdicts), default=0)

    @property
    def _open(self) -> list[Alert]:
        return [life[-1] for life in lives(self.alerts).values() if life[-1].is_open]

    def read(self, build: Build) -> dict[str, History]:
        """By group, the history up to `build`, with the earlier versions that open alerts are held to."""
        held = {alert.version for alert in self._open if alert.version < build.version}
        same_write = (build.revision, build.complete_until)
        earlier = {
            other.version: self._histories(other, {})
            for other in self.stored.builds
            if (other.revision, other.complete_until) == same_write and other.version in held
        }
        return self._histories(build, earlier)

    def _histories(self, build: Build, earlier: dict[int, dict[str, History]]) -> dict[str, History]:
        definition = self.tables.definition
        entries = self._entries(build)
        if not entries:
            return {}
        summaries = self.stored.summaries(build, entries, self._wanted(build, entries))
        batches = [batch for batch, _ in summaries.entries]
        start, end = (sum(batch < limit for batch in batches) for limit in (self.first_due, self.until))
        end = max(start, end)
        if not end:
            return {}

        first = summaries.first_revisions() if definition.is_entity_table else build.first_revision
        limits = np.maximum(self._trusted_revisions(batches, build), first)
        judged, latest = summaries.revisions(limits), summaries.revisions(build.revision)
        examined = summaries.revisions(np.maximum(limits, self.examined))
        recounts = {own.revision for own in self.stored.builds if own.build_id == build.build_id}

        def history(group: str, grid: Grid) -> History:
            earlier_sizes = self._earlier_sizes(summaries, build, group)

            @cache
            def record(revisions: bytes) -> Record:
                chosen = np.frombuffer(revisions, dtype=judged.dtype)
                found = summaries.record(grid, chosen, group, due=range(start, end), window=definition.policy.history)
                return replace(found, earlier_sizes=earlier_sizes)

            return History(
                record=record(judged.tobytes()),
                start=start,
                examined=record(examined.tobytes()),
                latest=record(latest.tobytes()),
                changed_before=_entries_where(examined[:start] != judged[:start]),
                changed=_entries_where(latest[:start] != judged[:start]),
                recounted=_entries_where(latest[:start] > self.examined),
                revision=build.revision,
                build_id=build.build_id,
                is_new_count=build.first_revision > self.examined,
                earlier_recounts=sum(build.first_revision < revision <= self.examined for revision in recounts),
                lookback=definition.settings["lookback"],
                size=SourceSize() if definition.is_entity_table else self._size(summaries, build),
                slice_columns=frozenset(definition.settings["slices"]),
                earlier_versions={version: own[group] for version, own in earlier.items() if group in own},
            )

        return {group: history(group, grid) for group, grid in self._grids(build, summaries).items()}

    def _entries(self, build: Build) -> list[Entry]:
        """The history that the monitor needs, and every later batch that has been counted."""
        definition, length = self.tables.definition, TIMES[self.tables.definition.policy.every].reach
        if definition.is_entity_table:
            entries = self.stored.runs_up_to(build)
            return entries[max(sum(batch < self.first_due for batch, _ in entries) - length, 0) :]
        since = definition.batch_start(self.first_due, -length - definition.settings["lookback"] - 1)
        entries = self.stored.entries(build, since)
        if (due := sum(self.first_due <= batch < self.until for batch, _ in entries)) > MAX_BATCHES:
            raise InputError(
                f"{due:,} batches lie between {self.first_due} and {self.until}, over the limit of {MAX_BATCHES:,}. "
                "Use longer batches, or look for a wrong date."
            )
        return entries

    def _wanted(self, build: Build, entries: Sequence[Entry]) -> list[Condition]:
        """Where batches keep changing, most stored summaries are recounts that are too old to matter."""
        definition = self.tables.definition
        if definition.is_entity_table or self.examined <= build.first_revision:
            return []
        recent = definition.batch_start(self.first_due, -definition.settings["lookback"] - LEARNED_FROM)
        recent = min([recent, *(alert.since for alert in self._open if alert.restatement)])
        old = [batch for batch, _ in entries if batch < recent]
        limits = np.maximum(self._trusted_revisions(old, build), build.first_revision).astype(int).tolist()
        return [self.stored.up_to(list(zip(old, limits, strict=True)), self.examined)]

    def _earlier_sizes(self, summaries: Summaries, build: Build, group: str) -> dict[datetime, int]:
        if not (earlier := summaries.earlier):
            return {}
        trusted = self._trusted_revisions([batch for batch, _ in earlier.entries], build)
        return earlier.sizes(earlier.revisions(np.maximum(trusted, build.first_revision)), group)

    def _grids(self, build: Build, summaries: Summaries) -> dict[str, Grid]:
        grid = self.tables.grid(build.version)
        groups = summaries.groups if self.tables.definition.policy.by_group else []
        if len(groups) > MAX_JUDGED_GROUPS:
            raise InputError(
                f"'by_group' would judge {len(groups):,} groups, over the limit of {MAX_JUDGED_GROUPS:,}. "
                "Leave it out to judge all rows together."
            )
        return {ALL_GROUPS: grid} | (self.tables.grids_by_group(grid, groups) if groups else {})

    def _trusted_revisions(self, batches: Sequence[datetime], build: Build) -> Integers:
        """For each entry, the revision of the record at its first verdict; for one that is due, the latest.

        An entity table's batch that was judged again was judged in full, so there the last verdict counts.

        A batch that was first counted after a widespread change may share the fault. Its record is therefore its
        count at the end of that alert, or its latest while the alert is open.
        """
        judged = {verdict.batch: verdict.revision for verdict in reversed(self.verdicts) if not verdict.is_repeat}
        if self.tables.definition.is_entity_table:
            judged = {verdict.batch: verdict.revision for verdict in self.verdicts}
        limits = np.array([judged.get(batch, 0) if batch < self.first_due else build.revision for batch in batches])
        first_counted = np.maximum(limits, build.first_revision)
        for life in lives(self.alerts).values():
            widespread = [event for event in life if event.restatement and event.restatement.is_widespread]
            if widespread:
                end = build.revision if life[-1].is_open else life[-1].revision
                limits[(widespread[0].revision <= first_counted) & (first_counted <= end)] = end
        return limits

    def _size(self, summaries: Summaries, build: Build) -> SourceSize:
        own = [other for other in self.stored.builds if other.build_id == build.build_id]
        before = next((other for other in reversed(own) if other.revision <= self.examined), own[0])

        def older_rows(at: Build) -> int:
            totals = summaries.totals[summaries.totals["revision"] <= at.revision]
            return at.source_rows - int(totals.drop_duplicates("entry", keep="last")["row_count"].sum())

        if before.revision >= build.revision:
            return SourceSize(build.source_rows)
        new_batches = sum(batch >= before.complete_until for batch, _ in summaries.entries)
        return SourceSize(build.source_rows, older_rows(build) - older_rows(before), new_batches)


def _entries_where(is_so: np.ndarray) -> frozenset[int]:
    return frozenset(np.flatnonzero(is_so).tolist())
