"""Tests on whole clusters, which see what no one or two attributes show."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from quartiles.core.alerts import Kind
from quartiles.core.regions import pattern_region
from quartiles.monitor.findings import LINGER, Finding
from quartiles.monitor.lookup import Lookup
from quartiles.monitor.surprise import assess
from quartiles.monitor.tables import Tables
from quartiles.monitor.window import Baseline, Window

#: After this many batches with no new cluster, one row in a new cluster alerts.
QUIET_BATCHES = 60
#: A single cluster must grow or shrink by this factor. Smaller changes are left to the scan.
CLUSTER_CHANGE = 2.0


def new_clusters(lookup: Lookup, window: Window) -> dict[str, int]:
    """The rows of each cluster first seen in this batch. The first rows under a version are baseline, not news."""
    counts = window.counts
    earlier = slice(window.first, window.entry)
    if (
        not counts.rows[earlier][counts.versions[earlier] == window.version].any()
        and window.entry < window.times.history
    ):
        return {}
    return lookup.discoveries.get(window.batch, {}) if window.version == counts.versions[-1] else {}


def changed_clusters(lookup: Lookup, window: Window, budget: float, rare_share: float) -> Iterator[Finding]:
    baseline = window.shares
    limits = window.counts.unlisted_limit[baseline.entries]
    known = np.bincount(*lookup.listed(window.first, window.entry))
    today, rows = lookup.listed(window.entry, window.entry)
    # An unlisted cluster may hold anything up to the limit, so none is called empty where the list is cut short.
    absent = np.setdiff1d(np.flatnonzero(known > baseline.size), today) if not limits[-1] else today[:0]
    clusters = np.concatenate([np.sort(today[rows > 1]), absent])
    cells = lookup.cluster_rows(clusters, baseline.entries)
    cells = np.where((cells == 0) & (cells[-1] > 0), limits[:, None], cells)
    limit = budget / (2 * np.count_nonzero(known))
    tables = Tables(np.stack([cells, np.maximum(baseline.rows[:, None] - cells, 0)]))
    result = assess(tables, baseline, limit * LINGER, CLUSTER_CHANGE)
    new = new_clusters(lookup, window)
    for column in np.flatnonzero(result.p <= limit * LINGER):
        marker = lookup.markers[clusters[result.tests[column]]]
        observed, expected, doubt, strength = result.of(0, column, limit)
        kind: Kind = "share_shift"
        if marker in new:
            kind = "new_cluster"
        elif not observed:
            kind = "vanished_cluster"
        elif expected < min(observed, rare_share * window.rows):
            kind = "rare_cluster"
        yield Finding(kind, pattern_region(lookup.grid, marker), observed, expected, doubt, strength, is_cluster=True)


def discoveries(lookup: Lookup, window: Window, budget: float) -> Iterator[Finding]:
    """More rows in new clusters than the recent rate of discoveries explains. The largest stands for them all."""
    new = new_clusters(lookup, window)
    if not new:
        return
    counts = window.counts
    marker = max(sorted(new), key=new.__getitem__)
    remark = f"one of {len(new)} new clusters, with {sum(new.values())} rows in all" if len(new) > 1 else ""
    finding = Finding(
        "new_cluster", pattern_region(lookup.grid, marker), new[marker], 0.0, is_cluster=True, remark=remark
    )
    earlier = sorted(set(counts.batches[window.first : window.entry]))[-QUIET_BATCHES:]
    if len(earlier) == QUIET_BATCHES and not any(batch in lookup.discoveries for batch in earlier):
        yield finding
        return
    # Discoveries slow down, so the earlier half of a version's batches says little about the next one.
    shares = window.shares
    usable = np.flatnonzero(shares.ordinary & (counts.versions[shares.entries] == window.version))
    usable = usable[len(usable) // 2 :]
    if len(usable) < 2:
        return
    entries = shares.entries[usable]
    baseline = Baseline(entries, shares.rows[usable], shares.eras[usable], window.times, None, shares.ordinary[usable])
    rows = np.array([[sum(lookup.discoveries.get(counts.batches[entry], {}).values())] for entry in entries], float)
    observed, expected, doubt, strength = assess(Tables(np.stack([rows, baseline.rows[:, None] - rows])), baseline).of(
        0, 0, budget
    )
    if observed > expected:
        yield replace(finding, doubt=doubt, strength=strength)
