"""What alerts whatever the history says: watched patterns, and new or rare clusters."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from quartiles.core.alerts import Kind
from quartiles.core.findings import Expectation, Figure, Finding, Selection
from quartiles.core.labels import value_label
from quartiles.core.record import Record
from quartiles.core.regions import pattern_region
from quartiles.core.words import count_of
from quartiles.monitor.counting import selected_rows
from quartiles.monitor.detectors.clusters import is_new
from quartiles.monitor.series import Batches, Context
from quartiles.monitor.words import headline


def requested(batch: Batches) -> Iterator[Finding]:
    """What the policy asks for. Each finding lasts exactly as long as its rule holds."""
    record, policy, entry = batch.record, batch.context.policy, int(batch.entries[0])
    earlier = batch.context.record.take(np.arange(max(entry - batch.context.times.errors, 0), entry))
    scale = record.rows[0] / max(earlier.rows.sum(), 1)
    for watch in policy.watch:
        rows = Selection(pattern_region(record.grid, watch.pattern))
        observed, limit = int(selected_rows(record, rows)[0]), ""
        if watch.max_share is not None and observed / max(record.rows[0], 1) > watch.max_share:
            limit = f"{watch.max_share * 100:g}% of rows"
        if watch.max_rows is not None and observed > watch.max_rows:
            limit = count_of(watch.max_rows, "row")
        if limit:
            what = f"The watched pattern {watch.pattern} is over the limit of {limit}"
            found = _finding(
                "watched", what, record, watch.pattern, observed, selected_rows(earlier, rows).sum() * scale
            )
            yield replace(found, severity="warning")

    totals = earlier.markers.groupby("marker")["rows"].sum().to_dict() if policy.every_rare_cluster else {}
    are_new = is_new(batch) & bool((earlier.rows * (earlier.versions == record.versions[0])).any())
    for marker, size, is_first in zip(record.listed["marker"], record.listed["rows"], are_new, strict=True):
        before = totals.get(marker, 0)
        if policy.every_new_cluster and is_first:
            yield _finding("new_cluster", f"The cluster {marker} is new", record, marker, size, 0)
        elif policy.every_rare_cluster and before + size < policy.rare_share * (earlier.rows.sum() + record.rows[0]):
            yield _finding("rare_cluster", f"The rare cluster {marker} has rows", record, marker, size, before * scale)


def first_discovery(batch: Batches) -> Finding:
    """The largest new cluster of a batch that follows a long time with none."""
    record = batch.record
    marker, size = record.markers[is_new(batch)].iloc[0][["marker", "rows"]]
    found = _finding("new_cluster", f"The cluster {marker} is new", record, marker, size, 0)
    share, topics = size / record.rows[0], tuple(f"values:{name}" for name in sorted(record.grid.names))
    expectation = Expectation(Figure("share", found.rows), (0.0,), float(share), float(share))
    return replace(found, severity="warning", expectation=expectation, topics=topics)


def has_been_quiet(context: Context) -> np.ndarray:
    """For each entry, whether the last `quiet_batches` batches, under its version, had rows and no new cluster."""
    record, batches = context.record, context.constants.quiet_batches
    is_eventful = np.isin(np.arange(len(record.rows)), record.discoveries["entry"]) | (record.unlisted_limit > 0)
    is_quiet = context.earlier_total(~is_eventful, batches) == batches
    return is_quiet & (context.earlier_total(record.rows > 0, batches) >= batches / 2)


def _finding(kind: Kind, what: str, record: Record, pattern: str, observed: int, expected: float) -> Finding:
    rows = Selection(pattern_region(record.grid, pattern))
    label = headline(what, f": {count_of(int(observed), 'row')} with {value_label(record.grid, rows.region)}")
    expectation = Expectation(Figure(f"{kind} {pattern}"), share=float(expected / max(record.rows[0], 1)))
    misplaced = float(abs(observed - expected))
    return Finding(
        kind, "info", label, record.grid.version, rows, int(observed), float(expected), expectation, None, misplaced
    )
