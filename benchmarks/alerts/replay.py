"""Replay a series, untouched and with faults."""

import time
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from benchmarks.alerts import counting
from benchmarks.alerts.datasets import Series
from benchmarks.alerts.faults import Fault
from benchmarks.alerts.peers import Mahalanobis, ZScores
from quartiles.core.alerts import Alert, Verdict
from quartiles.core.policy import Policy
from quartiles.monitor.judge import history_length, judge


def live(verdict: Verdict) -> list[Alert]:
    return [alert for alert in verdict.alerts if alert.status != "resolved"]


def is_alerting(verdict: Verdict) -> bool:
    """Whether an alert other than drift or volume is open."""
    return any(alert.kind not in ("boundary_drift", "volume") for alert in live(verdict))


@dataclass
class Outcome:
    """One item for each faulty batch; in `named`, for each one caught."""

    caught: list[bool] = field(default_factory=list)
    named: list[bool] = field(default_factory=list)
    alerts: list[int] = field(default_factory=list)
    peers: list[list[bool]] = field(default_factory=list)


class Replay:
    def __init__(self, series: Series) -> None:
        self.series, self.policy, self.frames = series, Policy(series.every), list(series.batches.values())
        self.grid = counting.fit(pd.concat(self.frames[: series.warm_up]), series.grains)
        self.tallies = [self._tally(rows) for rows in self.frames]
        self.counts = counting.combine(list(series.batches), self.tallies)
        began = time.process_time()
        self.verdicts = judge(self.grid, self.counts, self.policy, start=series.warm_up)
        self.seconds = time.process_time() - began
        self.events = [alert for verdict in self.verdicts for alert in verdict.alerts]
        self.peers: list[Mahalanobis | ZScores] = []
        #: By peer and judged batch.
        self.flags: list[list[set[int]]] = []

    def run_peers(self) -> None:
        values = [self._values(rows) for rows in self.frames]
        self.peers = [Mahalanobis(values), ZScores(values)]
        self.flags = [[p.flags(e, values[e]) for e in range(self.series.warm_up, len(values))] for p in self.peers]

    def on_clean_history(self, fault: Fault, seeds: int, batches: int = 85) -> Outcome:
        """A fault is caught by an alert, other than drift, that the untouched batch lacked; by a peer likewise.

        Each seed breaks every fourth batch, or about `batches` of them if that is fewer.
        """
        outcome, start = Outcome(), self.series.warm_up
        step = max(4, len(self.verdicts) // batches | 1)
        for seed in range(seeds):
            random = np.random.default_rng(seed)
            for entry in range(start + seed % step, len(self.frames), step):
                if not len(self.frames[entry]):
                    continue
                rows = fault.apply(self.frames[entry], random)
                history = counting.between(self.counts, max(0, entry - history_length(self.policy)), entry)
                counts = counting.followed_by(history, self.counts.batches[entry], self._tally(rows))
                (verdict,) = judge(self.grid, counts, self.policy, start=len(history.batches), past=self.events)
                known = {alert.id for alert in live(self.verdicts[entry - start])}
                fresh = [a for a in live(verdict) if a.id not in known and a.kind != "boundary_drift"]
                outcome.caught.append(bool(fresh))
                outcome.alerts.append(len(live(verdict)))
                if fresh and fault.columns:
                    outcome.named.append(any(set(fault.columns) & set(alert.region.names) for alert in fresh))
                values, clean = self._values(rows), [flags[entry - start] for flags in self.flags]
                outcome.peers.append([bool(p.flags(entry, values) - c) for p, c in zip(self.peers, clean, strict=True)])
        return outcome

    def on_faulty_history(self, fault: Fault, seeds: int, step: int) -> list[bool]:
        """Every `step`th batch is broken and stays so. Whether each of those has an alert that the untouched lacked."""
        caught, start = [], self.series.warm_up
        for seed in range(seeds):
            random, tallies = np.random.default_rng(seed), list(self.tallies)
            entries = range(start + seed % step, len(tallies), step)
            for entry in entries:
                tallies[entry] = self._tally(fault.apply(self.frames[entry], random))
            verdicts = judge(self.grid, counting.combine(self.counts.batches, tallies), self.policy, start=start)
            known = {alert.id for alert in self.events}
            for entry in entries:
                alerts = live(verdicts[entry - start])
                caught.append(any(a.id not in known and a.kind not in ("boundary_drift", "volume") for a in alerts))
        return caught

    def _tally(self, rows: pd.DataFrame) -> counting.Tally:
        return counting.tally_rows(self.grid, rows)

    def _values(self, rows: pd.DataFrame) -> np.ndarray:
        return rows[[name for name, grain in self.series.grains.items() if grain != "category"]].to_numpy(float)
