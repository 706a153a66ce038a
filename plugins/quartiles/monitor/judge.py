"""Judge batches in order, each on earlier ones only."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256

from quartiles.core.alerts import Alert, Verdict
from quartiles.core.counts import Counts
from quartiles.core.grid import Grid
from quartiles.core.labels import region_label
from quartiles.core.policy import Policy
from quartiles.core.regions import region_pattern
from quartiles.monitor.scan import Scan
from quartiles.monitor.window import TIMES, Window


def history_length(policy: Policy) -> int:
    """How many earlier entries `judge` reads."""
    return TIMES[policy.every].history


def judge(
    grid: Grid,
    counts: Counts,
    policy: Policy,
    *,
    start: int,
    past: Sequence[Alert] = (),
    group: str | None = None,
    groups: int = 1,
) -> list[Verdict]:
    """A verdict for each batch from entry `start` on."""
    scan, events, verdicts = Scan(grid, counts, policy.rare_share), list(past), []
    for entry in range(start, len(counts.batches)):
        if entry and counts.batches[entry] == counts.batches[entry - 1]:
            continue
        window = Window(counts, policy.every or "week", entry, events)
        budget, found = policy.false_alarm_rate / groups / 2, []
        if window.rows and window.shares.size:
            found = [f for test in (scan.singles, scan.crossed) for f in test(window.shares, budget) if f.doubt <= 1]
        last = {alert.id: alert for alert in window.past}
        alerts = [replace(a, status="resolved", batch=window.batch) for a in last.values() if a.status != "resolved"]
        for f in sorted(found, key=lambda f: -f.strength)[:1]:
            name = sha256(repr((grid.segmentation, f.kind, f.region, group, window.batch)).encode()).hexdigest()[:12]
            where = (f.region, region_pattern(grid, f.region), region_label(grid, f.region))
            when = (window.version, window.batch, window.batch)
            alerts.append(Alert(name, f.kind, "warning", "opened", *when, *where, f.observed, f.expected, group))
        events = [*window.past, *alerts]
        verdicts.append(Verdict(window.batch, window.version, window.rows, tuple(alerts)))
    return verdicts
