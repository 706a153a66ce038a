"""One id for one cause, from its first batch to an honest end."""

import numpy as np
import pandas as pd
import pytest

from quartiles.errors import InputError
from quartiles.pipeline import triage
from tests.incidents.shop import Shop, day, days, on, opened, sales


def replayed(local, frame, fitted=28, **settings):
    shop = Shop(local, frame, attributes=["amount", "fee"], **settings)
    shop.segmentation.run(day(fitted))
    shop.segmentation.run(frame["t"].max().tz_localize(None).normalize().to_pydatetime() + (day(1) - day(0)))
    return shop


def test_a_dead_feed_stays_open_until_rows_come(local):
    shop = replayed(local, sales(days(105), lambda t: 0 if day(60) <= t < day(100) else 100))
    [alert] = shop.alerts()
    assert (alert.opened, alert.batch, alert.status) == (day(60), day(100), "resolved")


def test_a_lasting_bad_join_in_one_store_is_one_alert_that_names_it(local):
    frame = sales(days(90), lambda _: 300)
    broken = (frame["store"] == "Hull") & frame["t"].between(day(60), day(78))
    frame.loc[broken, "fee"] = np.random.default_rng(0).permutation(frame["fee"][broken])
    shop = replayed(local, frame, slices=["store"])
    [alert] = shop.alerts()
    assert (alert.opened, alert.batch, alert.status, alert.where) == (day(60), day(79), "resolved", {"store": "Hull"})
    shop.assert_queries_agree(shop.events())


def test_a_store_that_stops_is_named_never_accepted_by_itself_and_hides_no_second_fault(local):
    frame = sales(days(100), lambda _: 300)
    frame.loc[(frame["t"] == day(95)) & (frame["id"] % 10 == 0), "amount"] = None
    shop = replayed(local, frame[(frame["store"] != "Bath") | (frame["t"] < day(60))], slices=["store"])
    stopped, second = shop.alerts()
    assert (stopped.where, stopped.status, stopped.batch) == ({"store": "Bath"}, "ongoing", day(99))
    assert (second.opened, second.status) == (day(95), "resolved")


@pytest.mark.parametrize(("one_in", "status"), [(20, "accepted"), (2, "ongoing")])
def test_a_lasting_warning_is_accepted_with_a_message_and_a_critical_alert_is_not(local, one_in, status):
    frame = sales(days(100), lambda _: 400)
    frame.loc[(frame["t"] >= day(50)) & (frame["id"] % one_in == 0), "fee"] = None
    [alert] = replayed(local, frame).alerts()
    assert alert.status == status
    if status == "accepted":
        assert alert.batch == day(78) and "28 days" in alert.note


@pytest.mark.slow
def test_closing_on_mondays_is_news_once(local):
    shop = replayed(local, sales(days(200), lambda t: 0 if t.weekday() == 0 and t >= day(91) else 60))
    assert 1 <= len([batch for batch in opened(shop.events()) if batch.weekday() == 0]) <= 2


@pytest.mark.slow
def test_days_that_are_empty_by_chance_are_quiet(local):
    assert len(replayed(local, sales(days(365), lambda _: 3)).alerts()) <= 4


@pytest.mark.slow
def test_a_monthly_load_that_fails_is_resolved_when_it_is_made_up(local):
    shop = Shop(local, sales(days(250), lambda t: 500 if t.day == 1 else 0))
    shop.deploy("select * from raw where month(t) <> 9")
    shop.run(28)
    shop.run(248)
    assert opened(shop.events(), day(121)) == [day(244)] and shop.open_alerts()
    shop.deploy()
    shop.run(249)
    assert shop.open_alerts() == []


@pytest.mark.slow
def test_a_change_of_the_clocks_is_quiet(local):
    hours = pd.date_range("2024-02-19", "2024-03-16", freq="h", tz="America/New_York")
    frame = sales(hours, lambda t: 30 if t.weekday() < 5 and 9 <= t.hour < 17 else 0)
    shop = replayed(local, frame, fitted=67, every="hour", time_zone="America/New_York", fit_batches=336)
    assert [alert for alert in shop.alerts() if alert.kind == "volume"] == []


@pytest.fixture
def broken(local):
    """From day 42 on, half of York's amounts are missing."""
    shop = Shop(local, slices=["store"])
    local.execute(f"update raw set amount = null where t >= {on(42)} and store = 'York' and id % 2 = 0")
    shop.run(40)
    shop.run(44)
    return shop


def test_a_person_accepts_an_alert_and_the_journal_says_who(broken):
    [alert] = broken.open_alerts()
    for _ in range(2):
        triage.accept(broken.segmentation, alert.id, "York's new till", by="ana", at=day(44, hours=9))
    broken.run(70)
    stored = broken.local.query("select status, note, accepted_by, slice_column, slice_value from shop_alerts")
    assert stored.to_numpy().tolist() == [["accepted", "York's new till", "ana", "store", "York"]]
    assert broken.count("shop_journal where status = 'accepted'") == 1
    with pytest.raises(InputError, match="has no alert 'nothing'"):
        triage.accept(broken.segmentation, "nothing")


def test_an_alert_on_what_left_the_definition_is_not_called_resolved(broken):
    broken.define(attributes=["fee", "items"])
    broken.run(45)
    [alert] = broken.alerts()
    assert alert.status == "accepted" and "no longer in the definition" in alert.note


def test_a_mute_covers_its_kind_slice_and_dates_alone(broken):
    for other in ({"kind": "volume"}, {"where": {"store": "Hull"}}, {"since": day(44)}):
        triage.mute(broken.segmentation, None, day(50), **other)
    assert [item.is_muted for item in triage.list_alerts(broken.segmentation)] == [False]

    scope = {"kind": "share_shift", "where": {"STORE": "York"}, "since": day(43)}
    for _ in range(2):
        triage.mute(broken.segmentation, None, day(50), by="ana", at=day(44), **scope)
    assert broken.count("shop_journal where entry = 'muted' and recorded_by = 'ana'") == 1
    assert [item.is_muted for item in triage.list_alerts(broken.segmentation)] == [True]
    triage.mute(broken.segmentation, None, day(0), **scope)
    assert [item.is_muted for item in triage.list_alerts(broken.segmentation)] == [False]


def test_a_mute_that_could_never_apply_is_refused(broken):
    with pytest.raises(InputError, match="not among the slices of shop"):
        triage.mute(broken.segmentation, None, day(50), where={"town": "York"})
    with pytest.raises(InputError, match="before it starts"):
        triage.mute(broken.segmentation, "XFF", day(50), since=day(60))


@pytest.mark.slow
def test_a_watched_pattern_goes_on_across_a_recluster_and_is_never_accepted(local):
    shop = Shop(local, length=80, monitor={"watch": [{"pattern": "Q4FF", "max_rows": 5}]})
    shop.run(40)
    shop.run(45, recluster=True)
    shop.run(80)
    [alert] = shop.alerts()
    assert (alert.kind, alert.status, alert.version, alert.opened) == ("watched", "ongoing", 2, day(40))
    with pytest.raises(InputError, match="limit that the definition sets"):
        triage.accept(shop.segmentation, alert.id)


def test_a_group_has_its_own_alerts_with_queries_on_its_own_boundaries(local):
    shop = Shop(local, length=45, group_by=["store"], monitor={"by_group": True})
    local.execute(f"update raw set amount = amount * 100 where t = {on(42)} and store = 'Hull'")
    shop.run(40)
    shop.run(43)
    assert any(alert.group and "Hull" in alert.group for alert in shop.open_alerts())
    shop.assert_queries_agree(shop.open_alerts())
    shop.define(monitor={})
    shop.run(44)
    assert shop.open_alerts() == []
