"""What the user asked to hear of, whatever the history says: watched patterns, and every new or rare cluster."""

from collections.abc import Iterator

import numpy as np

from quartiles.core.policy import Policy
from quartiles.core.regions import pattern_region
from quartiles.monitor.clusters import new_clusters
from quartiles.monitor.findings import Finding
from quartiles.monitor.window import Window


def requested(window: Window, policy: Policy) -> Iterator[Finding]:
    lookup = window.lookup
    entries = np.arange(window.first, window.entry + 1)
    earlier_rows = int(lookup.counts.rows[entries[:-1]].sum())
    scale = window.rows / max(earlier_rows, 1)
    for watch in policy.watch:
        region = pattern_region(lookup.grid, watch.pattern)
        rows = lookup.region_rows(region, entries)
        observed, limit = int(rows[-1]), ""
        if watch.max_share is not None and observed / max(window.rows, 1) > watch.max_share:
            limit = f"{watch.max_share * 100:g}% of rows"
        if watch.max_rows is not None and observed > watch.max_rows:
            limit = f"{watch.max_rows} rows"
        if limit:
            yield Finding("watched", region, observed, rows[:-1].sum() * scale, remark=f"over the limit of {limit}")
    new = new_clusters(window) if policy.every_new_cluster else {}
    for marker in sorted(new):
        yield Finding("new_cluster", pattern_region(lookup.grid, marker), new[marker], 0.0, is_cluster=True)
    if policy.every_rare_cluster:
        totals = np.bincount(*lookup.listed(window.first, window.entry))
        for cluster, size in sorted(zip(*lookup.listed(window.entry, window.entry), strict=True)):
            marker = lookup.markers[cluster]
            if totals[cluster] < policy.rare_share * (earlier_rows + window.rows) and marker not in new:
                expected = (totals[cluster] - size) * scale
                yield Finding("rare_cluster", pattern_region(lookup.grid, marker), int(size), expected, is_cluster=True)
