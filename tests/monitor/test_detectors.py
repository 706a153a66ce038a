"""Each detector finds something that no other does, and each fault gives one alert that says what and where."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.alerts import faults
from benchmarks.alerts.summaries import Summarizer
from quartiles.core.findings import Finding
from quartiles.core.policy import Watch
from quartiles.monitor.detection import Monitor
from quartiles.monitor.detectors import DETECTORS
from tests.monitor.scenes import ATTRIBUTES, DAILY, broken, events, opened, record_of, replay, steady, story

YORK = {"store": "York"}


@pytest.fixture(scope="module")
def history():
    return steady(51, 400)


def by_rank(rows, column):
    return rows[column].rank(pct=True)


def bunched(rows):
    """The values between two quartiles gather at the lower end, and one band has far more rows than it had."""
    weight = rows["weight"]
    edge = np.exp(5 + 0.3 * 2.2)
    return rows.assign(weight=weight.mask(by_rank(rows, "weight") > 0.9, edge))


ONLY_FOUND_BY = {
    "volume": lambda rows: rows[:150],
    "duplicates": lambda rows: pd.concat([rows, rows[:20]]),
    "conditions": lambda rows: rows.assign(weight=rows["weight"].mask(rows.index == 0)),
    "bands": bunched,
    "relations": lambda rows: rows.assign(fee=rows["fee"] * np.where(rows["store"] == "Bath", 1.25, 1)),
}


def only_found_by(name, record):
    """The finding in the last batch, which the other detectors must miss."""
    last, others = len(record.batches) - 1, [detector for detector in DETECTORS if detector.__name__ != name]
    assert not Monitor(record, DAILY, detectors=others).detect(last)
    [finding] = Monitor(record, DAILY).detect(last)
    return finding


@pytest.mark.parametrize("name", ONLY_FOUND_BY)
def test_a_detector_finds_what_the_others_miss(history, name):
    only_found_by(name, record_of([*history[:50], ONLY_FOUND_BY[name](history[50])]))


def test_only_moments_show_one_absurd_value(history):
    frames = broken(history, faults.unit_bug("weight", 1e4).of(0.001), [50])
    finding = only_found_by("moments", record_of(frames, using=Summarizer(pd.concat(frames[:9]), ["weight"])))
    assert (finding.observed, finding.severity) == (1, "warning")


def test_only_mismatches_show_a_bad_join_on_a_category(history):
    frames = [own.assign(band=np.digitize(own["amount"], [14, 20, 30])) for own in history]
    # Every cluster has had a row or two, so that none is new.
    frames = broken(broken(frames, faults.bad_join("band").of(0.01), range(50)), faults.bad_join("band").of(0.1), [50])
    frames = [own.astype({"band": int}) for own in frames]
    only_found_by("mismatches", record_of(frames, using=Summarizer(pd.concat(frames[:9]), ["amount", "band:category"])))


def test_only_clusters_show_a_change_of_three_attributes_together():
    random = np.random.default_rng(0)
    frames = [pd.DataFrame(random.normal(size=(3000, 3)), columns=list("abc")) for _ in range(30)]
    frames[-1]["c"] = frames[-1]["c"].abs() * np.sign(frames[-1]["a"] * frames[-1]["b"])
    record = record_of(frames, using=Summarizer(pd.concat(frames[:5]), ["a:half", "b:half", "c:half"]))
    assert len(only_found_by("clusters", record).rows.region.spans) == 3


def test_each_detector_has_such_a_test():
    assert {detector.__name__ for detector in DETECTORS} == {*ONLY_FOUND_BY, "moments", "mismatches", "clusters"}


@pytest.mark.parametrize(
    ("fault", "kind", "severity", "words"),
    [
        (faults.nulls("amount").of(0.5), "share_shift", "critical", "More rows with amount missing: "),
        (faults.nulls("amount").of(0.02), "share_shift", "warning", "More rows with amount missing: "),
        (faults.zeros("fee").of(0.05), "share_shift", "warning", "More rows with fee = 0: "),
        (faults.unit_bug("amount", 100).of(0.1), "share_shift", "warning", "More rows with amount above "),
        (faults.unit_bug("weight", 1.6), "share_shift", "critical", "weight is higher than usual: typically 2"),
        (faults.bad_join("fee").of(0.2), "rare_cluster", "warning", "amount and fee do not match"),
        (faults.repeated(), "duplicates", "critical", "More repeated rows: "),
        (faults.lost().of(0.6), "volume", "critical", "Fewer rows than usual: "),
        (faults.lost(), "volume", "critical", "No rows arrived: about "),
        (faults.lost().within(YORK), "volume", "critical", "No rows arrived where store = York"),
        (faults.nulls("fee").within(YORK), "share_shift", "critical", "More rows with fee missing where store = York"),
        (faults.repeated().within(YORK), "duplicates", "critical", "More repeated rows where store = York"),
        (faults.unit_bug("weight", 2).within(YORK), "share_shift", "critical", "weight is higher than usual where"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_a_fault_of_three_days_is_one_alert_that_says_what_and_where(history, fault, kind, severity, words):
    alerts = replay(broken(history, fault, range(44, 47)), start=40)
    first = alerts[0]
    assert story(alerts) == [(44, "opened"), (47, "resolved")]
    assert (first.kind, first.severity, first.where) == (kind, severity, fault.where)
    assert first.headline.startswith(words) and all(len(alert.headline) < 100 for alert in alerts)
    finding = first.state.opening
    assert Finding.from_json(json.loads(json.dumps(finding.to_json(), allow_nan=False))) == finding


def test_the_slice_that_holds_most_extra_rows_is_named_with_their_number(history):
    rows = history[50]
    is_broken = (rows["store"] == "York") | (rows.index < 8)
    [alert] = replay([*history[:50], rows.assign(fee=rows["fee"].mask(is_broken))], start=50)
    assert f"{(rows['store'] == 'York').sum()} of the {is_broken.sum()} extra rows have store = York." in alert.label


def test_rows_that_look_alike_because_their_values_are_missing_are_no_duplicates(history):
    rows = history[50].copy()
    rows.loc[:199, list(ATTRIBUTES)] = np.nan
    [alert] = replay([*history[:50], rows], start=50)
    assert (alert.kind, alert.observed, alert.severity) == ("share_shift", 200, "critical")


def test_two_unrelated_faults_are_two_alerts(history):
    frames = broken(broken(history, faults.bad_join("fee").of(0.3), [50]), faults.nulls("weight").of(0.1), [50])
    assert opened(replay(frames, start=50)) == [50, 50]


def test_a_column_that_begins_to_be_filled_is_not_called_missing(history):
    [alert] = replay(broken(history, faults.nulls("weight").of(0.9), range(50)), start=50)
    assert alert.headline.startswith("weight is filled in more often")


def test_long_names_and_line_breaks_stay_out_of_the_first_line(history):
    name, store = "amount_" * 15, "York\n" * 30
    frames = [own.rename(columns={"amount": name}).replace({"store": {"York": store}}) for own in history[:30]]
    own = Summarizer(frames[0], [name], slices=["store"])
    [alert] = events(record_of(broken(frames, faults.nulls(name).within({"store": store}), [29]), using=own), start=29)
    assert len(alert.headline) < 100 and "where store = York York" in alert.headline
    assert alert.where == {"store": store}


def test_one_row_in_a_new_cluster_alerts_only_after_sixty_quiet_batches():
    random = np.random.default_rng(0)
    frames = [pd.DataFrame({"a": (a := random.random(60)), "b": a}) for _ in range(70)]
    own = Summarizer(pd.concat(frames), ["a:half", "b:half"])

    def with_stray(number):
        stray = pd.concat([frames[number], pd.DataFrame({"a": [0.49], "b": [0.52]})])
        return [
            a for a in events(record_of([*frames[:number], stray], using=own), start=number) if a.kind == "new_cluster"
        ]

    assert not with_stray(40)
    assert [(alert.pattern, alert.observed) for alert in with_stray(65)] == [("H1H2", 1)]


def test_a_watched_pattern_alerts_while_it_is_over_its_limit_with_no_history(history):
    policy = replace(DAILY, watch=(Watch("XFF", max_rows=0),))
    alerts = replay(broken(history[:4], faults.nulls("amount").of(0.005), [0, 1]), policy, start=0)
    assert story(alerts) == [(0, "opened"), (2, "resolved")]
    assert {alert.kind for alert in alerts} == {"watched"}


@pytest.mark.parametrize("setting", ["every_new_cluster", "every_rare_cluster"])
def test_every_new_or_rare_cluster_can_be_asked_for(history, setting):
    quiet = replace(DAILY, false_alarm_rate=1e-9)
    stray = history[50].assign(fee=history[50]["fee"].mask(history[50]["amount"] == history[50]["amount"].min(), 3.0))
    record = record_of([*history[:50], stray])
    assert not events(record, quiet, start=50)
    alerts = events(record, replace(quiet, **{setting: True}), start=50)
    assert {(alert.kind, alert.severity) for alert in alerts} == {(setting.removeprefix("every_"), "info")}
