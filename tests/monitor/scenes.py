"""Small made-up tables, and ways to judge them."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.alerts import counting
from benchmarks.alerts.synthetic import day, related
from quartiles.core.policy import Policy
from quartiles.monitor.judge import history_length, judge

DAILY, ENTITY = Policy("day"), Policy()


def steady(batches, rows=1000, attributes=3, correlation=0.9, seed=0):
    random = np.random.default_rng(seed)
    return [related(random, rows, attributes, correlation) for _ in range(batches)]


def entities(runs, rows=4000, seed=0):
    """A table in which one row in a hundred is redrawn between runs."""
    random = np.random.default_rng(seed)
    frames = [related(random, rows, 3, 0.9)]
    for _ in range(runs - 1):
        values, redrawn = frames[-1].to_numpy(copy=True), random.random(rows) < 0.01
        values[redrawn] = related(random, redrawn.sum(), 3, 0.9).to_numpy()
        frames.append(pd.DataFrame(values, columns=frames[0].columns))
    return frames


def broken(frames, fault, positions, seed=0):
    return [fault.apply(f, np.random.default_rng([seed, n])) if n in positions else f for n, f in enumerate(frames)]


def fit(frames, version=1, **grains):
    return counting.fit(pd.concat(frames), dict.fromkeys(frames[0].columns, 4) | grains, version)


def count(grid, frames, **options):
    return counting.count(grid, {day(number): frame for number, frame in enumerate(frames)}, **options)


def replay(frames, policy=DAILY, warm_up=28, **grains):
    grid = fit(frames[:warm_up], **grains)
    return judge(grid, count(grid, frames), policy, start=warm_up)


def events(verdicts):
    return [alert for verdict in verdicts for alert in verdict.alerts]


def messages(verdicts):
    """What a person would be told: the day's number, the kind and the status."""
    return [((a.batch - day(0)).days, a.kind, a.status) for a in events(verdicts) if a.status != "ongoing"]


def one_by_one(grid, counts, policy, start):
    """As scheduled runs would judge: each on a cut of the history, with the alerts' memory through JSON."""
    verdicts = []
    for entry in range(start, len(counts.batches)):
        first = max(0, entry - history_length(policy))
        past = [
            replace(alert, memory=json.loads(json.dumps(alert.memory, allow_nan=False)))
            for alert in events(verdicts)
            if alert.batch >= counts.batches[first]
        ]
        cut = counting.between(counts, first, entry + 1)
        cut = replace(cut, discoveries=cut.discoveries[cut.discoveries["batch"] <= cut.batches[-1]])
        verdicts += judge(grid, cut, policy, start=entry - first, past=past)
    return verdicts


def rows_in(grid, region, frame):
    inside = np.ones(len(frame), dtype=bool)
    for name, bands in region.spans:
        inside &= np.isin(counting.bands(grid.attributes[grid.names.index(name)], frame[name]), bands)
    return int(inside.sum())
