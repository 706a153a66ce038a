"""One cause, one alert: merge a batch's findings, each under the simplest region that explains it."""

from dataclasses import replace

import numpy as np

from quartiles.core.regions import Region
from quartiles.monitor.findings import Finding
from quartiles.monitor.lookup import Lookup
from quartiles.monitor.tables import TINY
from quartiles.monitor.window import Baseline

#: A region on two attributes leads only if it is this many times as strong as any on one of them.
SIMPLICITY = 2.0
#: One region explains another if it accounts for this share of the other's excess rows.
EXPLAINED = 0.5


def causes(findings: list[Finding], lookup: Lookup, baseline: Baseline) -> list[Finding]:
    regions = sorted((f for f in findings if not f.is_cluster), key=lambda f: -f.strength / SIMPLICITY ** len(f.names))
    strongest = {finding.region.names: finding for finding in reversed(regions)}
    leads: list[Finding] = []
    for finding in (f for f in regions if strongest[f.region.names] is f):
        lead = next((lead for lead in leads if _follows(finding, lead, lookup, baseline)), None)
        if lead is None:
            leads.append(finding)
        elif len(finding.names) == 1 and not finding.names <= lead.names:
            leads[leads.index(lead)] = replace(lead, also=(*lead.also, *finding.names))
    clusters = sorted((f for f in findings if f.is_cluster), key=lambda f: (f.kind == "share_shift", -f.strength))
    if not leads:
        return clusters[:1]
    return [next((c for c in clusters if _accounts_for(c, lead)), lead) for lead in leads]


def overlap(one: Region, other: Region) -> bool:
    spans = dict(other.spans)
    return all(set(bands) & set(spans[name]) for name, bands in one.spans if name in spans)


def _accounts_for(cluster: Finding, lead: Finding) -> bool:
    """Whether one cluster that appeared or vanished is the whole story of a region."""
    is_event = cluster.kind != "share_shift"
    return (
        is_event
        and overlap(cluster.region, lead.region)
        and cluster.excess * np.sign(lead.excess) >= 0.75 * abs(lead.excess)
    )


def _follows(finding: Finding, lead: Finding, lookup: Lookup, baseline: Baseline) -> bool:
    """Whether they share an attribute, or the lead's attribute carries the other along, as related attributes do."""
    if finding.names & lead.names:
        return True
    if len(finding.names) > 1:
        return False
    ((name, bands),) = finding.region.spans
    follower = lookup.grid.names.index(name)
    for leader in map(lookup.grid.names.index, lead.region.names):
        table = lookup.counts.pairs[min(leader, follower), max(leader, follower)][baseline.entries]
        table = table if leader < follower else table.transpose(0, 2, 1)
        rows, inside = table.sum(axis=2), table[:, :, list(bands)].sum(axis=2)
        chance = inside.sum(axis=0) / (rows.sum(axis=0) + TINY)
        moved = rows[-1] - rows[:-1].sum(axis=0) * rows[-1].sum() / rows[:-1].sum()
        if moved @ chance * np.sign(finding.excess) >= EXPLAINED * abs(finding.excess):
            return True
    return False
