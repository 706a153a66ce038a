"""Judge batches in order, each on earlier ones only."""

from collections.abc import Sequence

from quartiles.core.alerts import Alert, Verdict
from quartiles.core.counts import Counts
from quartiles.core.grid import Grid
from quartiles.core.policy import Policy
from quartiles.monitor.baseline import TIMES
from quartiles.monitor.clusters import changed_clusters, discoveries
from quartiles.monitor.fences import beyond_fences
from quartiles.monitor.findings import Finding
from quartiles.monitor.ledger import Ledger
from quartiles.monitor.lookup import Lookup
from quartiles.monitor.mismatches import mismatches
from quartiles.monitor.rules import requested
from quartiles.monitor.sample import Sample
from quartiles.monitor.scan import blatant, crossed, singles
from quartiles.monitor.volume import volume
from quartiles.monitor.window import Window

#: Each family's part of the error budget. Its tests share that part equally.
PARTS = {"singles": 0.4, "crossed": 0.2, "mismatches": 0.2, "clusters": 0.05, "discoveries": 0.05, "volume": 0.1}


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
    budgets = {family: part * policy.false_alarm_rate / groups for family, part in PARTS.items()}
    events, verdicts = list(past), []
    for entry in range(start, len(counts.batches)):
        if entry and counts.batches[entry] == counts.batches[entry - 1]:
            continue  # The second entry of a recluster only resets the level.
        window = Window(lookup, policy.every, entry, events)
        sample = Sample(lookup, window.shares, policy.rare_share)
        ledger = Ledger(sample, window, group)
        ledger.settle_shares(_findings(sample, window, budgets))
        ledger.settle_volume(volume(window.volume, budgets["volume"]))
        if group is None:  # One recluster serves all groups.
            ledger.settle_drift()
        ledger.settle_requested(list(requested(window, policy)))
        events = [*window.past, *ledger.events]
        verdicts.append(Verdict(window.batch, window.version, window.rows, tuple(ledger.events), _note(window)))
    return verdicts


def _findings(sample: Sample, window: Window, budgets: dict[str, float]) -> list[Finding]:
    if not (window.rows and window.shares.size):
        return []
    return [
        *singles(sample, budgets["singles"]),
        *beyond_fences(sample),
        *blatant(sample),
        *crossed(sample, budgets["crossed"]),
        *mismatches(sample, budgets["mismatches"]),
        *changed_clusters(sample, window, budgets["clusters"]),
        *discoveries(sample, window, budgets["discoveries"]),
    ]


def _note(window: Window) -> str | None:
    if not (window.rows and window.shares.is_short):
        return None
    return (
        f"Too little history to judge in full: {window.shares.size} of the {window.times.warm_up} earlier batches "
        "needed. Only blatant changes and watched patterns can alert."
    )
