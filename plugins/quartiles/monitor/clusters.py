"""Tests on whole clusters, which see what no one or two attributes show."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from quartiles.core.alerts import Kind
from quartiles.core.regions import pattern_region
from quartiles.monitor.findings import LINGER, Finding
from quartiles.monitor.sample import Sample
from quartiles.monitor.surprise import assess, screen
from quartiles.monitor.tables import Floats, Positions, Tables
from quartiles.monitor.window import Window

#: After this many batches with no new cluster, one row in a new cluster alerts.
QUIET_BATCHES = 60
#: A single cluster must grow or shrink by this factor. Smaller changes are left to the scan.
CLUSTER_CHANGE = 2.0


def new_clusters(window: Window) -> dict[str, int]:
    """The rows of each cluster first seen in this batch."""
    return window.lookup.discoveries.get(window.batch, {}) if window.version == window.lookup.grid.version else {}


def changed_clusters(sample: Sample, window: Window, budget: float) -> Iterator[Finding]:
    lookup, baseline = sample.lookup, sample.baseline
    limits = lookup.counts.unlisted_limit[baseline.entries]
    totals = np.bincount(*lookup.listed(window.first, window.entry))
    today, rows = lookup.listed(window.entry, window.entry)
    # An unlisted cluster may hold anything up to the limit. So it is not called empty, and where it is listed now
    # it is taken to have been that large.
    absent = today[:0] if limits[-1] else np.setdiff1d(np.flatnonzero(totals > baseline.size), today)
    clusters = np.concatenate([np.sort(today[rows > 1]), absent])
    cells = lookup.cluster_rows(clusters, baseline.entries)
    cells = np.where((cells == 0) & (cells[-1] > 0), limits[:, None], cells)
    tables = Tables(cells[None], _exposure(sample, clusters))
    limit = budget / (2 * (np.count_nonzero(totals) or 1))
    tests = screen(tables.summed(baseline.views), baseline, limit * LINGER)
    tables, positions = tables.take(slice(None), tests), range(len(lookup.splits))
    for surprise in assess(
        tables, baseline, limit * LINGER, lambda _: sample.floor(positions), least_change=CLUSTER_CHANGE
    ):
        marker = lookup.markers[clusters[tests[surprise.test]]]
        observed, expected, doubt, strength = surprise.figures(limit)
        kind: Kind = "share_shift"
        if marker in new_clusters(window):
            kind = "new_cluster"
        elif not observed:
            kind = "vanished_cluster"
        elif expected < min(observed, sample.rare_share * window.rows):
            kind = "rare_cluster"
        yield Finding(kind, pattern_region(lookup.grid, marker), observed, expected, doubt, strength, is_cluster=True)


def _exposure(sample: Sample, clusters: Positions) -> Floats:
    """By batch and cluster, the rows that unrelated attributes would put there.

    So a cluster does not alert for merely following one of its attributes. A row is added to each token, so that
    a token that was never seen leaves room to be surprised.
    """
    lookup, rows = sample.lookup, sample.baseline.rows[:, None].astype(float)
    exposure = np.repeat(rows, len(clusters), axis=1)
    if len(lookup.splits) > 1:
        tokens = lookup.tokens(clusters)
        for position, by_token in enumerate(lookup.token_rows):
            exposure *= ((by_token[sample.baseline.entries] + 1) / (rows + 1))[:, tokens[:, position]]
    return exposure / (sample.baseline.weights @ exposure)


def discoveries(sample: Sample, window: Window, budget: float) -> Iterator[Finding]:
    """More rows in new clusters than the recent rate of discoveries explains. The largest stands for them all."""
    lookup, new = sample.lookup, new_clusters(window)
    if not new:
        return
    marker = max(sorted(new), key=new.__getitem__)
    remark = f"one of {len(new)} new clusters, with {sum(new.values())} rows in all" if len(new) > 1 else ""
    region = pattern_region(lookup.grid, marker)
    finding = Finding("new_cluster", region, new[marker], 0.0, is_cluster=True, remark=remark)
    earlier = sorted(set(window.batches[:-1]))[-QUIET_BATCHES:]
    if len(earlier) == QUIET_BATCHES and earlier[0] > lookup.first_batch and not lookup.discoveries.keys() & earlier:
        yield finding
        return
    # Discoveries slow down, so the earlier half of a version's batches says little about the next one.
    usable = np.flatnonzero(sample.baseline.versions == window.version)
    baseline = replace(sample.baseline.take(usable[len(usable) // 2 :]), is_entity=False)
    if not baseline.size:
        return
    rows = np.array([sum(lookup.discoveries.get(lookup.counts.batches[e], {}).values()) for e in baseline.entries])
    tables = Tables.of_share(rows, baseline.rows)
    for surprise in assess(tables, baseline, budget * LINGER, lambda _: sample.floor(range(len(lookup.splits)))):
        observed, expected, doubt, strength = surprise.figures(budget)
        if observed > expected:
            yield replace(finding, doubt=doubt, strength=strength)
