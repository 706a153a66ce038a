"""The life of an alert, and what it does to the baseline."""

import numpy as np
import pytest

from benchmarks.alerts import faults
from quartiles.monitor.judge import judge
from tests.monitor.scenes import DAILY, broken, count, events, fit, messages, replay, steady

FAULTS = [faults.bad_join("b", 0.1), faults.nulls("a", 0.03), faults.unit_bug("c", 0.5, 100), faults.loaded_twice()]
each_fault = pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)


def days_and_statuses(verdicts):
    return [(number, status) for number, _, status in messages(verdicts)]


@each_fault
def test_a_cause_of_five_days_opens_once_and_resolves_once_and_so_does_its_repeat(fault):
    verdicts = replay(broken(steady(58), fault, [*range(40, 45), *range(50, 55)]))
    assert days_and_statuses(verdicts) == [(40, "opened"), (45, "resolved"), (50, "opened"), (55, "resolved")]
    assert len({alert.id for alert in events(verdicts)}) == 2
    assert len(events(verdicts)) == 12


@each_fault
def test_a_lasting_change_is_normal_after_seven_batches(fault):
    verdicts = replay(broken(steady(65), fault, range(40, 65)))
    alerts = [alert for alert in events(verdicts) if alert.kind != "boundary_drift"]
    assert [alert.status for alert in alerts] == ["opened", *["ongoing"] * 6, "resolved"]
    assert "now taken as normal" in alerts[-1].label


def test_a_new_normal_blinds_neither_its_own_attribute_nor_the_others():
    frames = broken(steady(56), faults.nulls("a", 0.05), range(40, 56))
    frames = broken(broken(frames, faults.bad_join("c", 0.1), [49]), faults.nulls("a", 0.2), [55])
    assert [number for number, status in days_and_statuses(replay(frames)) if status == "opened"] == [40, 49, 55]


def test_the_end_of_a_long_incident_is_no_news_but_its_repeat_is():
    frames = broken(steady(61), faults.nulls("a", 0.2), [*range(40, 51), 60])
    assert days_and_statuses(replay(frames)) == [(40, "opened"), (47, "resolved"), (60, "opened")]


def test_an_incident_in_the_warm_up_does_not_hide_its_repeat():
    frames = broken(steady(41), faults.nulls("a", 0.1), [10, 40])
    assert days_and_statuses(replay(frames)) == [(40, "opened")]


def test_a_second_cause_opens_its_own_alert_while_the_first_goes_on():
    frames = broken(steady(43, correlation=0), faults.nulls("a", 0.05), range(40, 43))
    verdict = replay(broken(frames, faults.nulls("c", 0.05), [42], seed=1))[-1]
    assert [(a.label, a.status) for a in verdict.alerts] == [("a missing", "ongoing"), ("c missing", "opened")]


def recluster(frames, at, **grains):
    """The events of the batches from `at` on, under a second version fitted on all before it."""
    category = {"plan": "category"} if "plan" in frames[0] else {}
    past = events(replay(frames[:at], **category))
    later = [frame[[name for name in frame if grains.get(name, 4)]] for frame in frames]
    grid = fit(later[max(0, at - 90) : at], 2, **category, **{name: grain for name, grain in grains.items() if grain})
    return past, events(judge(grid, count(grid, later), DAILY, start=at, past=past))


def test_an_open_alert_carries_over_a_recluster():
    past, later = recluster(broken(steady(46), faults.bad_join("b", 0.1), range(40, 45)), 42)
    assert [(a.id, a.status, a.version) for a in later] == [
        (past[0].id, status, 2) for status in ("ongoing", "ongoing", "ongoing", "resolved")
    ]


def test_a_recluster_resolves_drift_and_raises_nothing():
    past, later = recluster([frame + number / 100 for number, frame in enumerate(steady(103))], 100)
    assert [(a.id, a.kind, a.status) for a in later] == [(past[0].id, "boundary_drift", "resolved")]


def test_an_alert_follows_its_level_when_a_recluster_renumbers_a_category():
    def plans(number):
        sizes = (500, 480, 20) if number < 28 or number > 39 else (450, 530, 20)
        return np.repeat(["free", "pro", "team"], sizes if number < 40 else (0, 980, 20))

    frames = [frame.assign(plan=plans(number)) for number, frame in enumerate(steady(43, attributes=1))]
    past, (alert,) = recluster(frames, 42)
    assert (alert.id, alert.status, alert.label) == (past[-1].id, "ongoing", "plan is free")
    assert alert.region != past[-1].region


@pytest.mark.parametrize("grain", [None, 10], ids=["dropped", "cut anew"])
def test_an_alert_on_bands_that_are_gone_resolves(grain):
    frames = broken(steady(43, correlation=0), faults.default_value("c", 0.1, 9), [41])
    (opened,), (resolved,) = recluster(frames, 42, c=grain)
    assert (resolved.id, resolved.status, resolved.region.spans, resolved.observed) == (opened.id, "resolved", (), 1000)
    assert resolved.label == f"{opened.label} (no longer in the definition)"
