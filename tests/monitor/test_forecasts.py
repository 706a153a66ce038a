"""What is ordinary stays quiet, and hides no fault."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from benchmarks.alerts import faults
from benchmarks.alerts.summaries import Summarizer
from quartiles.core.findings import Incident
from quartiles.core.policy import Policy
from quartiles.errors import InputError
from quartiles.monitor.constants import TIMES
from quartiles.monitor.detection import Monitor
from quartiles.monitor.drifting import measure_drift
from tests.monitor.scenes import DAILY, ENTITY, broken, day, events, opened, orders, record_of, replay, steady, story


def scaled(frames, factor):
    return [own.assign(weight=own["weight"] * factor(number)) for number, own in enumerate(frames)]


def test_the_history_is_what_forecasts_and_their_errors_need():
    assert all(times.baseline + times.errors == Policy(every).history for every, times in TIMES.items())


@pytest.mark.parametrize("rows", [3, 30, 600])
def test_stationary_batches_alert_about_as_seldom_as_the_rate_says(rows):
    assert len(opened(replay(steady(228, rows)))) <= 5


def test_the_false_alarm_rate_is_the_sensitivity():
    record = record_of(steady(128, 100))
    strict, loose = (len(opened(events(record, replace(DAILY, false_alarm_rate=rate)))) for rate in (0.001, 0.3))
    assert strict == 0 and 5 <= loose <= 45


def test_weekends_are_quiet_until_one_looks_like_a_weekday():
    frames = scaled(steady(62, lambda n: 60 if n % 7 > 4 and n != 61 else 400), lambda n: 2 if n % 7 > 4 else 1)
    assert opened(replay(frames)) == [61]


def test_a_trend_is_followed_and_hides_no_fault():
    frames = scaled(steady(100, lambda n: 100 * 1.015**n), lambda n: 1.01**n)
    assert opened(replay(broken(frames, faults.unit_bug("weight", 1.5), [90]))) == [90]


def test_a_steady_table_misses_a_fifth_of_its_rows():
    random = np.random.default_rng(0)
    frames = [orders(random, 166 if number == 40 else 208 + number % 2) for number in range(41)]
    assert [(alert.kind, alert.observed) for alert in replay(frames)] == [("volume", 166)]


def test_identical_rows_are_one_piece_of_evidence():
    random, frames = np.random.default_rng(0), steady(100, 100)
    clumped = [own.loc[own.index.repeat(np.where(random.random(len(own)) < 0.02, 40, 1))] for own in frames]
    assert len(opened(replay(clumped))) <= 2


def test_a_value_that_sticks_in_a_table_without_clumps_is_one_alert_until_it_is_mended():
    frames = steady(60, 200)
    for number in range(40, 45):
        frames[number] = frames[number].iloc[[0] * 70 + list(range(70, len(frames[number])))]
    found = [(own.kind, own.status) for own in events(record_of(frames)) if own.status != "ongoing"]
    assert found == [("duplicates", "opened"), ("duplicates", "resolved")]
    assert [own.status for own in events(record_of(frames))].count("ongoing") == 4


def test_coarse_values_are_still_evidence():
    random = np.random.default_rng(0)
    frames = [
        pd.DataFrame({"items": random.poisson(2 + (n == 40), 2000), "stars": random.integers(1, 6, 2000)})
        for n in range(41)
    ]
    assert opened(events(record_of(frames, using=Summarizer(frames[0], ["items", "stars"])))) == [40]


def test_batches_that_move_as_a_whole_are_quiet():
    levels = np.exp(np.random.default_rng(0).normal(0, 0.5, 130))
    assert len(opened(replay(scaled(steady(130, 50), levels.__getitem__)))) <= 3


def test_a_short_history_lets_a_modest_change_pass_but_not_a_blatant_one():
    frames = steady(3)
    assert not replay(broken(frames, faults.unit_bug("weight", 1.2), [2]), start=1)
    assert opened(replay(broken(frames, faults.nulls("weight"), [2]), start=1)) == [2]


@pytest.mark.parametrize("holidays", [("US",), (date(2024, 2, 19),), ("2024-02-19",)])
def test_a_holiday_is_quiet(holidays):
    record = record_of(steady(55, lambda n: 0 if day(n) == day(49) else 100))
    assert opened(events(record)) == [49]
    assert not events(record, replace(DAILY, holidays=holidays))


def test_an_unknown_country_is_refused():
    with pytest.raises(InputError, match="'Narnia' is neither a date"):
        replay(steady(2), replace(DAILY, holidays=("Narnia",)), start=1)


def is_last_working_day(time):
    return time.weekday() < 5 and (time + pd.offsets.BDay()).month != time.month


@pytest.mark.parametrize("is_peak", [lambda time: time.day == 15, is_last_working_day], ids=["day", "working day"])
def test_a_monthly_peak_is_learned_and_then_missed_when_it_fails(is_peak):
    frames = steady(243, lambda n: 400 if is_peak(day(n)) and day(n).month != 7 else 40)
    [failed] = [number for number in range(243) if is_peak(day(number)) and day(number).month == 7]
    alerts = [alert for alert in replay(frames, start=91) if alert.kind == "volume"]
    assert opened(alerts) == [failed]


def test_a_sparse_feed_that_dies_is_missed_within_days():
    alerts = replay(steady(100, lambda n: 3 * (n < 80)))
    assert 80 <= opened(alerts)[-1] <= 87 and alerts[-1].status == "ongoing"


def test_a_table_of_occasional_bursts_is_quiet():
    bursts = np.random.default_rng(0).random(250) < 0.15
    assert (
        len([alert for alert in replay(steady(250, lambda n: 40 * bursts[n]), start=60) if alert.status == "opened"])
        <= 4
    )


def test_the_hours_of_the_week_are_learned_and_a_repeated_hour_is_twice_as_long():
    hours = list(pd.date_range("2024-10-06", "2024-10-28", freq="h").to_pydatetime())
    repeated = hours.index(day(300) + timedelta(hours=1))
    frames = steady(len(hours), lambda n: (10 if 8 < hours[n].hour < 20 else 90) * (1 + (n == repeated)))
    record = record_of(frames, hours)

    def volume(zone):
        alerts = events(record, Policy("hour", time_zone=zone), start=repeated - 48)
        return [alert.batch for alert in alerts if alert.kind == "volume" and alert.status == "opened"]

    assert (volume("UTC"), volume("Europe/London")) == ([hours[repeated]], [])


@pytest.mark.parametrize(
    "fault",
    [faults.unit_bug("amount", 100).of(0.1), faults.bad_join("fee").within({"store": "Hull"}), faults.lost().of(0.5)],
    ids=lambda fault: fault.name,
)
def test_a_long_fault_is_one_alert_its_end_is_no_news_and_its_repeat_is(fault):
    frames = broken(steady(90, lambda n: 200 if n % 7 > 4 else 400), fault, [*range(40, 64), 80])
    assert story(replay(frames)) == [(40, "opened"), (64, "resolved"), (80, "opened"), (81, "resolved")]


def test_a_dead_feed_outlasts_the_baseline_and_its_weekends_come_back_quietly():
    frames = steady(140, lambda n: 0 if 40 <= n < 115 else 40 if n % 7 > 4 else 200)
    assert story(replay(frames)) == [(40, "opened"), (115, "resolved")]


def test_a_change_in_some_slices_is_not_said_of_all_rows():
    frames = steady(41, 600)
    frames[40]["weight"] *= frames[40]["store"].map({"York": 1.3, "Hull": 0.7}).fillna(1).astype(float)
    [alert] = replay(frames)
    store, direction = alert.where["store"], alert.label.split()[2]
    assert (store, direction) in {("York", "higher"), ("Hull", "lower")}


def test_an_open_alert_hides_no_second_fault_of_the_same_attribute():
    frames = broken(steady(70), faults.nulls("weight").of(0.4), range(40, 70))
    assert opened(replay(broken(frames, faults.unit_bug("weight", 1.6), [45, 65]))) == [40, 45, 65]


def test_a_fault_that_comes_back_every_ten_days_alerts_each_time():
    numbers = list(range(30, 120, 10))
    assert opened(replay(broken(steady(120), faults.bad_join("fee").of(0.2), numbers))) == numbers


def test_what_a_monitor_has_judged_before_does_not_change_its_findings():
    record = record_of(broken(steady(70), faults.zeros("fee").of(0.1), [50, 51, 69]))
    used = Monitor(record, DAILY)
    [finding] = used.detect(50)
    incidents = [Incident(finding, day(50), day(52))]
    for entry in (69, 30, 51, 60):
        used.detect(entry, incidents[: entry % 2])
    assert used.detect(69, incidents) == Monitor(record, DAILY).detect(69, incidents) != []


def entities(runs):
    """A table in which one row in a hundred is redrawn between runs."""
    random = np.random.default_rng(0)
    frames = [orders(random, 2000)]
    for _ in range(runs - 1):
        frames.append(pd.concat([frames[-1].sample(1980, random_state=random), orders(random, 20)], ignore_index=True))
    return frames


def test_an_entity_tables_turnover_is_quiet_and_a_change_within_sampling_noise_is_not():
    frames = scaled(entities(50), lambda n: 1.06 if 40 <= n < 43 else 1)
    assert story(replay(frames, ENTITY, start=1)) == [(40, "opened"), (43, "resolved")]


def test_an_entity_table_that_stood_still_may_change_a_few_rows():
    first, second = entities(2)
    assert not replay([first] * 20 + [second], ENTITY, start=1)


def test_a_lasting_shift_is_one_drift_alert_and_the_same_drift_for_every_reader():
    record = record_of(scaled(steady(120), lambda n: 1.0025**n))
    alerts = events(record, drift=True)
    [number] = opened(alerts)
    assert {(alert.kind, alert.severity) for alert in alerts} == {("boundary_drift", "info")}
    before, then = (measure_drift(record, DAILY, end=end) for end in (number, number + 1))
    assert [name for name, drift in then.items() if drift.has_drifted] == ["weight"]
    assert not before["weight"].has_drifted


def test_drift_honours_fit_batches():
    record = record_of(scaled(steady(60), lambda n: 1.3 if n >= 53 else 1))
    assert not measure_drift(record, DAILY)["weight"].has_drifted
    assert measure_drift(record, replace(DAILY, fit_batches=7))["weight"].gap > 0.25


def test_an_incident_is_not_drift():
    alerts = replay(scaled(steady(70), lambda n: 3 if 40 <= n < 46 else 1), drift=True)
    assert story(alerts) == [(40, "opened"), (46, "resolved")]
