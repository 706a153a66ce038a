"""Batches that change after their verdict: bad deploys, late days, mends, and history that vanishes."""

import pytest

from quartiles.pipeline import triage
from tests.incidents.shop import Shop, day, on, slow_but

HALF_NULL = "select * replace (case when id % 2 = 0 then amount end as amount) from raw"
DEPLOYS = {
    "half null": HALF_NULL,
    "some in cents": "select * replace (amount * if(id % 10 = 0, 100, 1) as amount) from raw",
    "doubled": "select raw.* from raw, range(2)",
    "bad join": "select * replace (if(id % 10 = 0, lead(fee, 1, 1) over (order by id), fee) as fee) from raw",
    "emptied": "select * from raw where false",
}


@pytest.fixture
def shop(local):
    shop = Shop(local, slices=["store"])
    shop.run(40)
    return shop


def kinds(alerts):
    return sorted(alert.kind for alert in alerts)


@pytest.mark.parametrize("bug", slow_but(["half null", "emptied"], DEPLOYS))
def test_a_bug_in_every_batch_alerts_until_it_is_mended(shop, bug):
    shop.deploy(DEPLOYS[bug])
    shop.run(41)
    first = shop.open_alerts()
    assert len(first) == 2 and "restated" in kinds(first)
    assert all(len(alert.headline) < 100 for alert in first)
    shop.assert_queries_agree(first)

    shop.run(55)
    assert {alert.id for alert in shop.alerts()} == {alert.id for alert in shop.open_alerts()} == {a.id for a in first}

    shop.deploy()
    [verdict] = shop.run(55, hours=9).verdicts
    assert [alert.status for alert in verdict.alerts] == ["resolved", "resolved"]
    shop.run(60)
    assert len(shop.alerts()) == 2


@pytest.mark.slow
def test_a_deploy_too_slight_for_one_batch_shows_against_the_record(shop):
    shop.deploy("select * replace (amount * 1.05 as amount, fee * 1.05 as fee) from raw")
    shop.run(41)
    [alert] = shop.open_alerts()
    assert alert.kind == "restated" and "rewritten" in alert.headline
    shop.run(45)
    shop.deploy()
    shop.run(46)
    shop.run(48)
    assert [(own.id, own.status) for own in shop.alerts()] == [(alert.id, "resolved")]


def test_a_deploy_in_one_store_is_found_without_a_new_batch_and_names_it(shop):
    shop.deploy("select * replace (if(store = 'Hull', null, amount) as amount) from raw")
    shop.run(40, hours=9)
    [alert] = shop.open_alerts()
    assert (alert.kind, alert.where, alert.since) == ("restated", {"store": "Hull"}, day(32))
    assert "lost amount" in alert.headline and "Hull" in alert.headline
    assert shop.run(40, hours=10).verdicts == []


def test_one_old_batch_is_read_again_until_it_is_mended(shop):
    shop.deploy(f"select * replace (amount * if(t = {on(37)}, 100, 1) as amount) from raw")
    shop.run(41)
    shop.run(60)
    [alert] = shop.open_alerts()
    assert alert.headline.startswith("The batch of 2024-02-07")
    shop.deploy()
    shop.run(61)
    assert [own.status for own in shop.alerts()] == ["resolved"]


@pytest.mark.parametrize(("factor", "left_open"), [(1, 0), (100, 1)])
def test_a_late_day_is_examined_when_it_comes(shop, factor, left_open):
    shop.deploy(f"select * from raw where t < {on(40)}")
    shop.run(41)
    assert kinds(shop.open_alerts()) == ["volume"]
    shop.deploy(f"select * replace (amount * if(t = {on(40)}, {factor}, 1) as amount) from raw")
    shop.run(41, hours=3)
    assert len(shop.open_alerts()) == left_open and "volume" not in kinds(shop.open_alerts())
    shop.run(45)
    assert len(shop.alerts()) == 1 + left_open


def test_a_long_outage_that_is_loaded_afterwards_is_one_alert_and_its_days_are_examined(shop):
    shop.deploy(f"select * from raw where t < {on(40)}")
    shop.run(55)
    shop.deploy(f"select * replace (if(t = {on(42)}, null, fee) as fee) from raw")
    shop.run(56)
    outage, restated = shop.alerts()
    assert (outage.kind, outage.status) == ("volume", "resolved")
    assert restated.restatement.batches == (day(42),) and not restated.restatement.older_rows


def test_old_history_that_vanishes_alerts_once_and_resolves_when_it_is_back(shop):
    shop.deploy(f"select * from raw where t >= {on(20)}")
    shop.run(41)
    [alert] = shop.open_alerts()
    assert (alert.kind, alert.severity) == ("restated", "critical")
    assert alert.expected - alert.observed == shop.count(f"raw where t < {on(20)}")
    shop.assert_queries_agree([alert])
    for number in (42, 69):
        shop.run(number)
    assert [(own.id, own.status) for own in shop.alerts()] == [(alert.id, "ongoing")]
    shop.deploy()
    shop.run(70)
    assert [own.status for own in shop.alerts()] == ["resolved"]


@pytest.mark.slow
def test_an_accepted_deploy_is_the_new_baseline(shop):
    shop.deploy("select * replace (amount * 100 as amount) from raw")
    shop.run(41)
    for alert in shop.open_alerts():
        triage.accept(shop.segmentation, alert.id, by="ana")
    shop.run(42)
    shop.run(50)
    assert {alert.status for alert in shop.alerts()} == {"accepted"}
    shop.deploy(f"select * replace (if(t < {on(50)} or id % 2 = 0, amount * 100, null) as amount) from raw")
    shop.run(51)
    assert kinds(shop.open_alerts()) == ["share_shift"]


@pytest.mark.parametrize("change", slow_but(["recluster"], ["recluster", "slices", "attributes"]))
def test_a_live_bug_is_not_fitted_in_by_counting_the_history_again(shop, change):
    shop.deploy(DEPLOYS["some in cents"])
    shop.run(41)
    ids = {alert.id for alert in shop.open_alerts()}
    shop.define(**{"slices": {"slices": []}, "attributes": {"attributes": ["amount", "fee"]}}.get(change, {}))
    shop.run(42, recluster=change == "recluster")
    shop.run(44)
    assert {alert.id for alert in shop.open_alerts()} == ids

    shop.deploy()
    shop.run(45)
    shop.run(48)
    assert {(alert.id, alert.status) for alert in shop.alerts()} == {(own, "resolved") for own in ids}
