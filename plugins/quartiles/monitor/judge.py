"""Judge batches in order, each on earlier ones only."""

from collections.abc import Sequence

from quartiles.core.alerts import Alert, Verdict
from quartiles.core.counts import Counts
from quartiles.core.grid import Grid
from quartiles.core.policy import Policy
from quartiles.monitor.causes import causes
from quartiles.monitor.clusters import changed_clusters, discoveries
from quartiles.monitor.drift import drift
from quartiles.monitor.findings import LINGER, Finding
from quartiles.monitor.lifecycle import Ledger
from quartiles.monitor.lookup import Lookup
from quartiles.monitor.rules import requested
from quartiles.monitor.scan import Scan
from quartiles.monitor.volume import volume
from quartiles.monitor.window import TIMES, Window

#: The error budget goes in equal parts to single attributes, crossed attributes, mismatches, clusters and volume.
FAMILIES = 5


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
    """A verdict for each batch from entry `start` on. One call gives what a call for each batch would.

    `past` holds the alert events of earlier batches, oldest first. For the counts of one group, `group` is its key
    and `groups` the number of scans that share the error budget.
    """
    lookup = Lookup(grid, counts)
    scan = Scan(lookup, policy.rare_share)
    budget = policy.false_alarm_rate / groups / FAMILIES
    events, verdicts = list(past), []
    for entry in range(start, len(counts.batches)):
        if entry and counts.batches[entry] == counts.batches[entry - 1]:
            continue  # The second entry of a recluster only resets the level.
        window = Window(counts, policy.every, entry, events)
        ledger = Ledger(lookup, window, group)
        findings = _findings(scan, lookup, window, policy, budget)
        ledger.settle_shifts(causes([f for f in findings if f.doubt <= 1], lookup, window.shares), findings)
        ledger.settle_volume(volume(window, budget), budget)
        if group is None:
            _judge_drift(ledger, lookup, window)
        ledger.settle_requested(list(requested(lookup, window, policy)))
        events = [*window.past, *ledger.events]
        verdicts.append(Verdict(window.batch, window.version, window.rows, tuple(ledger.events), _note(window)))
    return verdicts


def _findings(scan: Scan, lookup: Lookup, window: Window, policy: Policy, budget: float) -> list[Finding]:
    baseline = window.shares
    if not (window.rows and baseline.size):
        return []
    findings = [
        *scan.singles(baseline, budget),
        *scan.blatant(baseline),
        *scan.crossed(baseline, budget),
        *scan.mismatches(baseline, budget),
        *changed_clusters(lookup, window, budget / 2, policy.rare_share),
        *discoveries(lookup, window, budget / 2),
    ]
    return [finding for finding in findings if finding.doubt <= LINGER]


def _judge_drift(ledger: Ledger, lookup: Lookup, window: Window) -> None:
    alert = next((alert for alert in ledger.open if alert.kind == "boundary_drift"), None)
    if alert and alert.version != window.version:
        ledger.settle_drift(alert, None)
    elif alert and not window.rows:
        ledger.settle_drift(alert, drift(lookup, window, is_open=True))
    elif alert or not any("effect" in event.memory and event.status != "resolved" for event in ledger.events):
        ledger.settle_drift(alert, drift(lookup, window, is_open=alert is not None))


def _note(window: Window) -> str | None:
    have, need = window.shares.size, window.times.warm_up
    if have >= need or not window.rows:
        return None
    return (
        f"Too little history to judge in full: {have} of the {need} earlier batches needed. "
        "Only blatant changes and watched patterns can alert."
    )
