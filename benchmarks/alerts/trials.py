"""Replay a table untouched, and then with one fault at a time."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.alerts.faults import in_slice
from benchmarks.alerts.peers import Mahalanobis, ZScores
from benchmarks.alerts.summaries import Summarizer
from benchmarks.alerts.tables import Table
from quartiles.core.alerts import Alert
from quartiles.core.findings import Finding, Incident
from quartiles.core.history import History
from quartiles.core.policy import Policy
from quartiles.core.record import Record
from quartiles.monitor.detection import Monitor
from quartiles.monitor.lifecycle import Lifecycle

#: A batch is broken only if it has this many rows, and this many in the slice that faults go into.
LEAST_ROWS, LEAST_SLICE_ROWS = 20, 2


@dataclass(frozen=True)
class Trials:
    """A table's summaries, untouched and broken. They do not depend on the monitor's constants."""

    name: str
    policy: Policy
    start: int
    record: Record
    #: A row for each trial: its `entry`, `fault` and `where`, and whether each peer caught it.
    broken: pd.DataFrame
    #: By peer, the share of untouched batches that it flags.
    peer_noise: dict[str, float]
    #: Each trial's summary.
    recounts: Record

    @classmethod
    def of(cls, table: Table, batches: int = 30, seed: int = 0) -> "Trials":
        frames, starts = list(table.batches.values()), list(table.batches)
        summarizer = Summarizer(pd.concat(frames[: table.warm_up]), table.attributes, slices=list(table.slices))
        record, random = summarizer.record(table.batches), np.random.default_rng(seed)
        cases = [
            (entry, fault, fault.apply(frames[entry], random))
            for entry in chosen_entries(table, batches, seed)
            for fault in table.faults
        ]
        recounts = summarizer.record([(starts[entry], rows) for entry, _, rows in cases]).with_slices(record.slices)
        broken = pd.DataFrame(
            [(entry, fault.name, fault.where) for entry, fault, _ in cases], columns=["entry", "fault", "where"]
        )

        numbers, noise = [name for name in table.attributes if ":" not in name], {}
        values = [frame[numbers].to_numpy(float) for frame in frames]
        # A peer's figure can rest on no values, which numpy warns of. Such a figure is never flagged.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            for peer in (ZScores(values), Mahalanobis(values)):
                flags = {e: peer.flags(e, values[e]) for e in range(table.warm_up, len(frames))}
                noise[peer.name] = float(np.mean([bool(flag) for flag in flags.values()]))
                broken[peer.name] = [
                    bool(peer.flags(e, rows[numbers].to_numpy(float)) - flags[e]) for e, _, rows in cases
                ]
        return cls(table.name, Policy(table.every), table.warm_up, record, broken, noise, recounts)

    def run(self, policy: Policy | None = None, **options: Any) -> tuple[pd.DataFrame, dict[int, list[Finding]]]:
        """The trials, with the findings that each `opened`; and by entry, those that the untouched batches opened.

        `options` go to the monitor.
        """
        lifecycle = Lifecycle(History.of(self.record, self.start), policy or self.policy)
        lifecycle.monitor = monitor = Monitor(self.record, lifecycle.policy, **options)
        by_entry, untouched, opened = self.broken.groupby("entry").groups, {}, {}
        for entry in range(self.start, len(self.record.batches)):
            for trial in by_entry.get(entry, ()):
                # Each trial goes on from the untouched history's alerts, and leaves them as they were.
                branch = Lifecycle(lifecycle.history, lifecycle.policy, list(lifecycle.alerts.values()))
                branch.monitor = _Broken(monitor, self.recounts.take([trial]))
                opened[trial] = _opened(branch.judge(entry))
            untouched[entry] = _opened(lifecycle.judge(entry))
        fresh = [
            [own for own in opened[trial] if not any(_is_same(own, other) for other in untouched[entry])]
            for trial, entry in self.broken["entry"].items()
        ]
        return self.broken.assign(table=self.name, opened=fresh, caught=list(map(bool, fresh))), untouched


@dataclass(frozen=True)
class _Broken:
    """A monitor that is shown a broken batch in place of the untouched one."""

    monitor: Monitor
    batch: Record

    def detect(self, entry: int, incidents: Sequence[Incident]) -> list[Finding]:
        return self.monitor.detect(entry, incidents, self.batch)

    def retest(self, finding: Finding, entry: int, _: Record | None) -> Finding:
        return self.monitor.retest(finding, entry, self.batch)


def chosen_entries(table: Table, batches: int, seed: int) -> Sequence[int]:
    """Evenly spread batches after the warm-up. Each seed takes others."""
    wheres = [fault.where for fault in table.faults if fault.where][:1]
    fitting = [
        entry
        for entry, rows in enumerate(table.batches.values())
        if entry >= table.warm_up and len(rows) >= LEAST_ROWS
        if all(in_slice(rows, where).sum() >= LEAST_SLICE_ROWS for where in wheres)
    ]
    return sorted(
        {fitting[(place + seed) % len(fitting)] for place in np.linspace(0, len(fitting) - 1, batches, dtype=int)}
    )


def _is_same(one: Finding, other: Finding) -> bool:
    return (one.kind, one.rows) == (other.kind, other.rows)


def _opened(events: Sequence[Alert]) -> list[Finding]:
    return [e.state.opening for e in events if e.state and e.status == "opened" and e.kind != "boundary_drift"]
