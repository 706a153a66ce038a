"""What the scan catches, and what it lets pass."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.alerts import counting, faults, synthetic
from quartiles.core.policy import Policy
from quartiles.monitor.judge import judge
from tests.monitor.scenes import DAILY, broken, count, events, fit, messages, replay, rows_in, steady


@pytest.mark.parametrize(("rows", "attributes"), [(30, 2), (30, 8), (1000, 1), (1000, 5), (1_000_000, 3)])
def test_stationary_batches_seldom_alert(rows, attributes):
    verdicts = judge(*synthetic.stationary(rows, attributes, 128, seed=7), DAILY, start=28)
    assert sum(any(a.status != "resolved" for a in verdict.alerts) for verdict in verdicts) <= 2


@pytest.mark.parametrize(
    "fault",
    [
        faults.bad_join("b", 0.1),
        faults.unit_bug("c", 0.2, 100),
        faults.nulls("a", 0.02),
        faults.default_value("c", 0.05, -9),
        faults.lost_top("a", 0.2),
    ],
    ids=lambda fault: fault.name,
)
def test_one_fault_gives_one_alert_that_names_it_and_counts_its_rows(fault):
    frames = broken(steady(41), fault, [40])
    (alert,) = events(replay(frames))
    assert alert.batch == synthetic.day(40)
    assert set(fault.columns) <= set(alert.region.names)
    assert alert.observed == rows_in(fit(frames[:28]), alert.region, frames[40])


def test_a_shift_in_related_attributes_is_one_alert_on_one_of_them():
    frames = steady(41)
    frames[40] += 1
    (alert,) = events(replay(frames))
    assert (alert.kind, alert.severity, len(alert.region.names)) == ("share_shift", "critical", 1)
    assert "moved with it" in alert.label


def test_two_unrelated_faults_are_two_alerts():
    frames = broken(
        broken(steady(41, correlation=0), faults.nulls("a", 0.05), [40]), faults.nulls("c", 0.05), [40], seed=1
    )
    assert sorted(alert.label for alert in events(replay(frames))) == ["a missing", "c missing"]


def test_a_value_going_from_large_to_absurd_alerts_though_no_marker_changes():
    frames = steady(41, attributes=2, correlation=0)
    frames[40]["a"] = frames[40]["a"].mask(frames[40]["a"] > 1.3, 1000)
    (alert,) = events(replay(frames))
    assert alert.region.spans == (("a", (8,)),)


@pytest.mark.parametrize(("factor", "alerts"), [(1.05, 0), (1.4, 1)])
def test_with_millions_of_rows_the_size_of_the_effect_decides(factor, alerts):
    (population,), random = steady(1, rows=2000, attributes=2), np.random.default_rng(0)
    grid = fit([population])
    bands, _ = counting.cells(grid, population)
    rates = [np.full(2000, 5000.0)] * 30 + [np.where(population["a"] > 0.7, 5000 * factor, 5000)]
    tallies = [counting.tally(grid, bands, random.poisson(rate)) for rate in rates]
    counts = counting.combine([synthetic.day(number) for number in range(31)], tallies)
    assert len(events(judge(grid, counts, DAILY, start=28))) == alerts


def test_weekends_are_quiet_until_one_looks_like_a_weekday():
    frames = [frame + (number % 7 == 5 and number != 61) for number, frame in enumerate(steady(62))]
    assert messages(replay(frames)) == [(61, "share_shift", "opened")]


def test_the_hour_of_the_day_is_learned():
    frames = [frame + (hour % 24 < 6 and hour != 99) for hour, frame in enumerate(steady(100, attributes=2))]
    assert messages(replay(frames, Policy("hour"), warm_up=72)) == [(99, "share_shift", "opened")]


def test_a_trend_is_one_drift_alert_and_hides_no_fault():
    frames = broken(
        [frame + number / 100 for number, frame in enumerate(steady(120))], faults.bad_join("b", 0.1), [119]
    )
    (_, drift, _), (caught, _, _) = messages(replay(frames))
    assert (drift, caught) == ("boundary_drift", 119)


def test_rows_that_come_in_clumps_are_quiet():
    frames = [frame.loc[frame.index.repeat(20)] for frame in steady(100, rows=60)]
    assert len(messages(replay(frames))) <= 2


def test_batches_that_move_as_a_whole_are_quiet():
    moves = np.random.default_rng(1).normal(size=(100, 3)) * 2
    frames = [frame + move for frame, move in zip(steady(100, rows=72, correlation=0), moves, strict=True)]
    assert len([message for message in messages(replay(frames)) if message[1] != "boundary_drift"]) <= 2


def test_a_new_level_of_a_category_alerts_and_so_does_one_that_vanishes():
    random = np.random.default_rng(0)
    frames = [frame.assign(plan=random.choice(["free", "pro", "team"], 1000)) for frame in steady(40, attributes=1)]
    frames[32].loc[:49, "plan"] = "trial"
    frames[36]["plan"] = frames[36]["plan"].replace("team", "pro")
    opened = [(a.kind, a.label) for a in events(replay(frames, plan="category")) if a.status == "opened"]
    assert opened == [("share_shift", "plan is another value"), ("vanished_cluster", "plan is team")]


def test_tied_constant_and_absent_values_are_quiet():
    frames = [frame.assign(a=(frame["a"] > 1) * 1.0, b=5.0, c=frame["c"].where(frame["c"] > 2)) for frame in steady(60)]
    assert not events(replay(frames, a=10, b=2))


def test_a_batch_is_no_part_of_its_own_baseline():
    frames = [pd.DataFrame({"a": values}) for values in ([10, 20, 30, 40, 50], [110, 120, 130, 140, 150])]
    (verdict,) = replay(frames, warm_up=1)
    (alert,) = verdict.alerts
    assert (alert.pattern, alert.observed) == ("Q4", 5)
    assert verdict.note.startswith("Too little history to judge in full: 1 of the 7")


def test_a_short_history_lets_a_modest_change_pass_but_not_a_blatant_one():
    frames = steady(9)
    frames[3] += 0.4
    verdicts = replay(broken(frames, faults.nulls("a", 0.5), [5]), warm_up=1)
    assert messages(verdicts) == [(5, "share_shift", "opened"), (6, "share_shift", "resolved")]
    assert [verdict.note is None for verdict in verdicts] == [False] * 7 + [True]


def test_the_error_budget_is_the_sensitivity_and_groups_share_it():
    frames = steady(41, attributes=1)
    frames[40] += 0.4
    grid = fit(frames[:28])
    counts = count(grid, frames)
    (pooled,), (grouped,) = (events(judge(grid, counts, DAILY, start=40, group=key)) for key in (None, "EWR"))
    assert grouped.id != pooled.id and grouped.group == "EWR" and grouped.label == f"EWR: {pooled.label}"
    assert not events(judge(grid, counts, Policy("day", false_alarm_rate=1e-9), start=40))
    assert not events(judge(grid, counts, DAILY, start=40, group="EWR", groups=10**7))
