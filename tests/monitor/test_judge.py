"""The contract of `judge`, and the figures on real data."""

import time

import numpy as np
import pytest

from benchmarks.alerts import counting, datasets, faults, synthetic
from benchmarks.alerts.__main__ import FLIGHT_FAULTS, STORMS
from benchmarks.alerts.replay import Replay, is_alerting
from quartiles.core.policy import Policy, Watch
from quartiles.monitor.judge import judge
from tests.monitor.scenes import DAILY, count, entities, events, fit, one_by_one, rows_in, steady


def eventful(frames, seed):
    """Faults of all kinds and lengths, at random."""
    random, number = np.random.default_rng(seed), 3
    kinds = [
        faults.bad_join("b", 0.3),
        faults.nulls("a", 0.2),
        faults.unit_bug("c", 1, 100),
        faults.lost_top("a", 0.5),
        faults.loaded_twice(),
        faults.Fault("absent", (), lambda rows, _: rows[:0]),
    ]
    while number < len(frames):
        span, fault = slice(number, number + random.choice([1, 1, 3, 9])), kinds[random.integers(len(kinds))]
        frames[span] = [fault.apply(frame, random) for frame in frames[span]]
        number = span.stop + random.integers(8)
    return frames


@pytest.mark.parametrize("every", ["day", None])
@pytest.mark.filterwarnings("error")
def test_one_call_gives_what_daily_calls_give_and_every_count_is_exact(every):
    frames = eventful(steady(130, rows=300) if every else entities(130, rows=1000), seed=len(every or ""))
    policy = Policy(every, every_new_cluster=True, watch=(Watch("Q1H2H2", max_rows=2),))
    grid = fit(frames[:3])
    counts = count(grid, frames)
    verdicts = judge(grid, counts, policy, start=0)
    assert verdicts == one_by_one(grid, counts, policy, 0)
    assert {alert.kind for alert in events(verdicts)} >= {"new_cluster", "share_shift", "volume", "watched"}
    statuses = {}
    for verdict, frame in zip(verdicts, frames, strict=True):
        assert {a.id for a in verdict.alerts} >= {name for name, status in statuses.items() if status != "resolved"}
        for alert in verdict.alerts:
            assert alert.observed == rows_in(grid, alert.region, frame)
            assert (alert.status == "opened") == (alert.id not in statuses)
            statuses[alert.id] = alert.status


def test_an_open_alert_from_before_the_counts_resolves():
    frames = steady(32)
    frames[30] += 2
    grid = fit(frames[:28])
    counts = count(grid, frames)
    (opened,) = events(judge(grid, counting.between(counts, 0, 31), DAILY, start=28))
    (resolved,) = events(judge(grid, counting.between(counts, 31, 32), DAILY, start=0, past=[opened]))
    assert (resolved.id, resolved.status) == (opened.id, "resolved")


def test_a_batch_of_eight_attributes_takes_well_under_two_seconds():
    grid, counts = synthetic.stationary(2000, 8, 92, seed=0)
    began = time.process_time()
    assert len(judge(grid, counts, DAILY, start=91)) == 1
    assert time.process_time() - began < 1


@pytest.fixture(scope="module")
def flights():
    return Replay(datasets.flights())


def test_the_year_of_flights_is_quiet_but_for_a_few_days_and_the_storms(flights):
    days = {verdict.batch.date().isoformat() for verdict in flights.verdicts if is_alerting(verdict)}
    assert days >= STORMS
    assert len(days) <= 0.03 * len(flights.verdicts)
    assert sum(a.status == "opened" and a.kind in ("boundary_drift", "volume") for a in flights.events) <= 10


@pytest.mark.parametrize(("fault", "target"), [(FLIGHT_FAULTS[0], 0.8), (FLIGHT_FAULTS[3], 0.99)], ids=["join", "unit"])
def test_faults_in_a_sample_of_the_flights_are_caught(flights, fault, target):
    outcome = flights.on_clean_history(fault, seeds=1, batches=30)
    assert np.mean(outcome.caught) >= target
    assert np.mean(outcome.named) >= 0.9
    assert np.median(outcome.alerts) <= 2
