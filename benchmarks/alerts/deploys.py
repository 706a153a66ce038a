"""The same faults in every batch that a run reads again, as after a bad deploy."""

import numpy as np
import pandas as pd

from benchmarks.alerts.summaries import Summarizer
from benchmarks.alerts.tables import Table
from benchmarks.alerts.trials import chosen_entries
from quartiles.core.history import History
from quartiles.core.policy import Policy
from quartiles.monitor.judge import judge

LOOKBACK = 7


def after_bad_deploys(table: Table, batches: int = 2) -> tuple[float, float]:
    """The share of faults that open an alert if they are in the new batch alone, and if they are in all batches."""
    frames, starts, policy = list(table.batches.values()), list(table.batches), Policy(table.every)
    summarizer = Summarizer(pd.concat(frames[: table.warm_up]), table.attributes, slices=list(table.slices))
    random, caught = np.random.default_rng(0), []
    for entry in chosen_entries(table, batches + 2, 0)[1:-1]:
        window, recent = range(max(entry - policy.history, 0), entry + 1), range(entry - LOOKBACK, entry + 1)
        broken = [(starts[e], fault.apply(frames[e], random)) for fault in table.faults for e in recent]
        counts = summarizer.record([*((starts[e], frames[e]) for e in window), *broken])
        last, changed = len(window) - 1, frozenset(range(len(window) - len(recent), len(window) - 1))

        def opened(history: History) -> set[tuple[object, ...]]:
            alerts = (alert for verdict in judge(history, policy) for alert in verdict.alerts)
            return {(alert.kind, alert.region) for alert in alerts if alert.severity != "info"}

        untouched = opened(History.of(counts.take(range(len(window))), last))
        for own in np.arange(len(window), len(counts.batches)).reshape(-1, len(recent)):
            record, latest = counts.take([*range(last), own[-1]]), counts.take([*range(last - LOOKBACK), *own])
            deployed = History(
                record, last, record, latest, changed=changed, recounted=changed, earlier_recounts=30, lookback=LOOKBACK
            )
            caught.append([bool(opened(history) - untouched) for history in (History.of(record, last), deployed)])
    alone, everywhere = np.mean(caught, axis=0)
    return float(alone), float(everywhere)
