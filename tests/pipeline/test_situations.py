"""Situations that break other pipelines."""

import random
from datetime import datetime, timedelta

import pandas as pd
import pytest

from quartiles.errors import InputError, RunError
from quartiles.pipeline import triage

pytestmark = pytest.mark.slow


def day(number):
    return datetime(2020, 1, 1) + timedelta(days=number - 1)


def alike_pairs(days, rows=60, seed=0):
    """Rows whose two attributes are equal, so that all clusters off the diagonal are empty."""
    rng = random.Random(seed)
    return [(day(number), *[rng.random()] * 2) for number in range(1, days + 1) for _ in range(rows)]


def load_events(sandbox, rows, **settings):
    sandbox.load_frame("t", pd.DataFrame(rows, columns=["happened", "a", "b"]))
    sandbox.define("s", "t", attributes=["a", "b"], time="happened", **settings)


def opened(run, kind=None):
    alerts = [alert for verdict in run.verdicts for alert in verdict.alerts if alert.status == "opened"]
    return [alert for alert in alerts if kind in (None, alert.kind)]


def test_a_null_group_has_one_current_row_and_nothing_alerts(sandbox):
    frame = pd.DataFrame({"id": range(90), "country": ["DE", None, "tiny"] * 5 + ["DE", None] * 37 + ["DE"]})
    sandbox.load_frame("t", frame.assign(amount=frame["id"] + 1000 * frame["country"].isna()))
    sandbox.define("s", "t", attributes=["amount"], key="id", group_by=["country"])
    with sandbox.open("s") as s:
        assert [opened(s.run(day(number))) for number in (1, 2, 3)] == [[], [], []]
        assert sandbox.rows(s.project, "s_boundary_history", "group_key, dbt_valid_to") == [
            (group, None) for group in ("all", "country is null", "country=DE")
        ]
        assert len(sandbox.rows(s.project, "s_segments", "distinct marker", "country is null")) == 4
        assert len(sandbox.rows(s.project, "s_moves")) == 91, "an entity that stays where it is adds no row"


def test_an_attribute_dropped_and_put_back_gives_three_versions_in_turn(sandbox):
    rows = alike_pairs(12)
    for number, attributes in enumerate([["a", "b"], ["a"], ["a", "b"]], 10):
        load_events(sandbox, rows)
        sandbox.define("s", "t", attributes=attributes, time="happened")
        with sandbox.open("s") as s:
            assert not opened(s.run(day(number)))
            assert {len(marker) for (marker,) in sandbox.rows(s.project, "s_segments", "marker")} == {
                2 * len(attributes)
            }
            history = sandbox.rows(
                s.project, "s_boundary_history", "version, dbt_valid_from, dbt_valid_to, boundaries like '%b:%'"
            )
    assert history == [(1, day(10), day(11), True), (2, day(11), day(12), False), (3, day(12), None, True)]

    sandbox.define("s", "t", attributes=["b"], time="happened")
    with sandbox.open("s") as s, pytest.raises(InputError, match="has changed since version 3"):
        s.run(day(5))


def test_a_cluster_that_empties_and_fills_again_is_not_new(sandbox):
    sandbox.define("s", "t", attributes=["a", "b"], key="id", monitor={"every_new_cluster": True})
    columns = {"id": "integer", "a": "integer", "b": "integer"}
    new = []
    with sandbox.open("s") as s:
        for number, strays in enumerate([0, 3, 0, 2], 1):
            sandbox.create(
                s.project, "t", columns, [(n, n, n) for n in range(40)] + [(-1 - n, 0, 99) for n in range(strays)]
            )
            new.append([(alert.pattern, alert.observed) for alert in opened(s.run(day(number)), "new_cluster")])
        assert new == [[], [("Q1Q4", 3)], [], []]
        at = s.project.macro("membership", moves=s.definition.relation("moves"), at="2020-01-02")
        assert s.project.query(at)["marker"].value_counts()["Q1Q4"] == 3
        at = s.project.macro("membership", moves=s.definition.relation("moves"), at="2020-01-03")
        assert len(s.project.query(at)) == 40


def test_a_cluster_that_fills_on_the_first_of_each_month_is_new_once(sandbox):
    firsts = [datetime(2020, month, 1) for month in (4, 5, 6)]
    load_events(sandbox, alike_pairs(160) + [(first, 0.01, 0.99) for first in firsts for _ in range(3)])
    with sandbox.open("s") as s:
        s.run(day(29))
        run = s.run(day(161))
    assert [(alert.batch, alert.pattern) for alert in opened(run, "new_cluster")] == [(firsts[0], "Q1Q4")]
    assert not [alert for alert in opened(run) if alert.batch.day == 2]


def test_a_recluster_raises_nothing_and_keeps_open_alerts_and_mutes(sandbox):
    load_events(sandbox, alike_pairs(46) + [(day(n), 0.01, 0.99) for n in range(41, 45) for _ in range(25)])
    with sandbox.open("s") as s:
        s.run(day(39))
        first, *_ = opened(s.run(day(42)))
        triage.mute(s, first.pattern, day(60))
        triage.acknowledge(s, first.id)
        before = {alert.id for alert in s.journal.alerts()}
        assert s.run(day(43), recluster=True).version == 2
        after = s.run(day(47))
        assert not opened(after)
        carried = [alert for verdict in after.verdicts for alert in verdict.alerts if alert.id == first.id]
        assert [(alert.version, alert.status) for alert in carried[:2]] == [(2, "ongoing")] * 2
        listed = {item.alert.id: item for item in triage.list_alerts(s)}
        assert set(listed) == before
        assert (listed[first.id].is_muted, listed[first.id].is_acknowledged) == (True, True)


def test_batches_that_were_not_built_are_not_judged_as_empty(sandbox):
    load_events(sandbox, alike_pairs(20))
    with sandbox.open("s") as s:
        with pytest.raises(RunError, match="not been built"):
            s.judge(day(20))
        s.build(day(10))
        s.build(day(12))
        assert [verdict.batch for verdict in s.judge(day(20))] == [day(10), day(11)]


def test_a_delay_holds_a_batch_back(sandbox):
    load_events(sandbox, alike_pairs(12), delay_minutes=90)
    with sandbox.open("s") as s:
        s.run(day(10) + timedelta(hours=2))
        assert s.run(day(11) + timedelta(hours=1)).verdicts == []
        assert [verdict.batch for verdict in s.run(day(11) + timedelta(minutes=90)).verdicts] == [day(10)]


@pytest.mark.parametrize("groups", [3, 210])
def test_with_groups_an_alerts_sql_selects_its_rows(sandbox, groups):
    """With few groups each is judged too, and only one is at fault. With many, the SQL joins the boundaries."""
    rng = random.Random(1)
    rows = [
        (day(number), f"it's {g}", g * 10 + rng.random() + (number == 31 and (g == 1 or groups > 3)))
        for number in range(1, 32)
        for g in range(groups)
        for _ in range(60 if groups == 3 else 1)
    ]
    sandbox.load_frame("t", pd.DataFrame(rows, columns=["happened", "shop", "a"]))
    sandbox.define("s", "t", attributes=["a"], time="happened", group_by="shop", monitor={"by_group": groups == 3})
    with sandbox.open("s") as s:
        s.run(day(29))
        alerts = opened(s.run(day(32)))
        assert {alert.batch for alert in alerts} == {day(31)}
        assert {alert.group for alert in alerts} - {None} == ({"shop=it's 1"} if groups == 3 else set())
        assert [len(s.project.query(alert.sql)) for alert in alerts] == [alert.observed for alert in alerts]
