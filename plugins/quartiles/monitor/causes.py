"""One cause, one alert: merge a batch's findings, each under the simplest region that explains it."""

from dataclasses import replace

import numpy as np

from quartiles.core.regions import Region
from quartiles.monitor.findings import Finding
from quartiles.monitor.sample import Sample
from quartiles.monitor.tables import TINY

#: A region on two attributes leads only if it is this many times as strong as any on one of them.
SIMPLICITY = 2.0
#: One region explains another if it accounts for this share of the other's excess rows.
EXPLAINED = 0.5


def causes(findings: list[Finding], sample: Sample) -> list[Finding]:
    leads = _leading_regions([finding for finding in findings if not finding.is_cluster], sample)
    clusters = sorted((finding for finding in findings if finding.is_cluster), key=lambda f: -f.strength)
    scattered = max((finding.scattered for finding in findings), default=0.0)
    whole = [cluster for cluster in _dominant(clusters) if abs(cluster.excess) > EXPLAINED * scattered]
    chosen = [next((c for c in whole if _accounts_for(c, lead)), lead) for lead in leads] or clusters[:1]
    # The first discovery in a long time is news by itself, unless it lies in a region that alerts.
    chosen += [c for c in clusters if not c.strength and not any(overlap(c.region, f.region) for f in chosen)]
    return list(dict.fromkeys(chosen))


def overlap(one: Region, other: Region) -> bool:
    spans = dict(other.spans)
    return all(set(bands) & set(spans[name]) for name, bands in one.spans if name in spans)


def _leading_regions(findings: list[Finding], sample: Sample) -> list[Finding]:
    findings = sorted(findings, key=lambda f: -f.strength / SIMPLICITY ** len(f.names))
    strongest = {finding.region.names: finding for finding in reversed(findings)}
    leads: list[Finding] = []
    for finding in (f for f in findings if strongest[f.region.names] is f):
        lead = next((lead for lead in leads if _follows(finding, lead, sample)), None)
        if lead is None:
            leads.append(next((f for f in findings if _is_simpler(f, finding)), finding))
        elif len(finding.names) == 1 and not finding.names <= lead.names:
            leads[leads.index(lead)] = replace(lead, also=(*lead.also, *finding.names))
    return leads


def _dominant(clusters: list[Finding]) -> list[Finding]:
    """A cluster that gained, or lost, twice as many rows as all the others together."""
    excesses = {cluster.region: cluster.excess for cluster in reversed(clusters)}.values()
    return [c for c in clusters if 3 * abs(c.excess) >= 2 * sum(abs(e) for e in excesses if e * c.excess > 0)]


def _is_simpler(single: Finding, pair: Finding) -> bool:
    """Whether a region on one of the pair's attributes holds as many misplaced rows, and few others."""
    is_sharp = abs(single.excess) >= min(single.observed, single.expected)
    return single.names < pair.names and is_sharp and abs(single.excess) >= abs(pair.excess)


def _accounts_for(cluster: Finding, lead: Finding) -> bool:
    """Whether one cluster that appeared or vanished is the whole story of a region."""
    needed = lead.strength / SIMPLICITY**2 if overlap(cluster.region, lead.region) else lead.strength
    is_enough = cluster.strength >= needed and abs(cluster.excess) > EXPLAINED * abs(lead.excess)
    return cluster.kind != "share_shift" and is_enough


def _follows(finding: Finding, lead: Finding, sample: Sample) -> bool:
    """Whether they share an attribute or their misplaced rows, or the lead's attribute carries the other along."""
    if finding.names & lead.names:
        return True
    if len(finding.names) > 1:
        return False
    ((name, bands),) = finding.region.spans
    names = sample.lookup.grid.names
    follower = names.index(name)
    for leading_name, leading_bands in lead.region.spans:
        leader = names.index(leading_name)
        table = sample.pair(leader, follower) if leader < follower else sample.pair(follower, leader).transpose(0, 2, 1)
        rows, inside = table.sum(axis=2), table[:, :, list(bands)].sum(axis=2)
        carried = rows @ (inside.sum(axis=0) / (rows.sum(axis=0) + TINY))
        by_chance = rows * (inside.sum(axis=1) / sample.baseline.rows)[:, None]
        shared = (inside - by_chance)[:, list(leading_bands)].sum(axis=1)
        # Which rough baseline the forecast followed is not known here, so any of them will do.
        views = sample.baseline.views
        shares = views @ np.column_stack([carried, shared]) / (views @ sample.baseline.rows)[:, None]
        explained = (shares[-1] - shares[:-1]) * sample.baseline.rows[-1] * np.sign(finding.excess)
        if explained.max() >= EXPLAINED * abs(finding.excess):
            return True
    return False
