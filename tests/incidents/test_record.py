"""`counts` and the journal: what is stored, when, and how often."""

from datetime import datetime

import pytest

from quartiles.pipeline import triage
from quartiles.pipeline.judging import due_verdicts
from quartiles.warehouse.local import LocalWarehouse, connect
from quartiles.warehouse.record import StoredRecord
from tests.incidents.shop import Shop, day, days, on, sales

ENTITIES = {"time": None, "key": "id"}


def summaries(shop):
    """The batch and revision of each stored summary."""
    query = "select batch, revision from shop_counts where kind = 'batch' and slice_column is null order by all"
    return [(batch.to_pydatetime(), revision) for batch, revision in shop.local.query(query).itertuples(index=False)]


def test_only_batches_that_are_new_or_have_changed_are_added(local):
    shop = Shop(local, length=45, slices=["store"])
    shop.run(40)
    before, size = summaries(shop), shop.count("shop_counts")
    shop.run(40, hours=6)
    shop.run(20)
    assert shop.count("shop_counts") == size

    local.execute(
        f"update raw set store = 'Bath' where id = (select min(id) from raw where t = {on(36)} and store = 'York')"
    )
    local.execute(f"delete from raw where t = {on(38)}")
    shop.run(41)
    assert sorted(set(summaries(shop)) - set(before)) == [(day(36), 2), (day(38), 2), (day(40), 2)]
    assert shop.count("shop_counts where revision = 1") == size
    record = StoredRecord(shop.segmentation.tables).latest(last=4)
    assert record.rows.tolist() == [shop.count(f"raw where t = {on(number)}") for number in range(37, 41)]


def test_a_run_judges_the_rows_that_are_there_now(local):
    shop = Shop(local, length=42)
    shop.run(40)
    shop.deploy(f"select * from raw where t < {on(40)} or id % 5 = 0")
    shop.segmentation.build(day(41, hours=1))
    shop.deploy()
    [verdict] = shop.run(41).verdicts
    assert (verdict.rows, verdict.alerts) == (shop.count(f"raw where t = {on(40)}"), ())


def test_catching_up_gives_what_daily_runs_give():
    stories = []
    for runs in ([40, 52], range(40, 53)):
        shop = Shop(LocalWarehouse(connect()), length=52, slices=["store"])
        shop.local.execute(f"update raw set fee = 0 where store = 'York' and t between {on(42)} and {on(44)}")
        shop.local.execute(f"delete from raw where t = {on(43)} or t >= {on(50)}")
        for number in runs:
            shop.run(number)
        stories.append([verdict.to_json() for verdict in shop.segmentation.journal.verdicts()])
    assert stories[0] == stories[1]
    assert sum(alert["status"] == "opened" for verdict in stories[0] for alert in verdict["alerts"]) == 3


def test_a_row_from_the_year_1_is_not_counted(local):
    shop = Shop(local, length=5, every="hour")
    local.execute("update raw set t = '0001-01-01' where id = 0")
    shop.run(4)
    assert len(shop.run(5).verdicts) == 24
    assert summaries(shop)[0][0] == day(0)


def test_an_hour_that_the_clocks_skip_is_no_batch(local):
    definition = Shop(local, length=1, every="hour", time_zone="Europe/London").segmentation.definition
    hours = definition.batches(datetime(2024, 3, 31), datetime(2024, 3, 31, 4))
    assert [hour.hour for hour in hours] == [0, 2, 3]


@pytest.mark.parametrize(
    "change",
    [{"attributes": ["amount", "fee:half"]}, {"slices": ["store"]}, {"table": "renamed"}, {"monitor": {}}],
    ids=["attributes", "slices", "source", "recluster"],
)
def test_a_change_of_setup_raises_nothing_and_blinds_nothing(local, change):
    shop = Shop(local, length=50)
    local.execute(f"update raw set amount = amount * 100 where t = {on(47)} and id % 10 = 0")
    local.execute("create view renamed as select * from raw")
    shop.run(40)
    shop.run(45)
    shop.define(**change)
    shop.run(46, recluster="monitor" in change)
    shop.run(47)
    assert shop.alerts() == []
    shop.run(48)
    [alert] = shop.open_alerts()
    assert alert.version == shop.segmentation.tables.version()


def test_a_source_with_other_rows_is_held_to_the_record_until_it_is_accepted(local):
    shop = Shop(local, length=45)
    local.execute("create view other as select * replace (amount * 100 as amount) from raw")
    shop.run(40)
    shop.define(table="other")
    shop.run(41)
    assert "restated" in [alert.kind for alert in shop.open_alerts()]
    for alert in shop.open_alerts():
        triage.accept(shop.segmentation, alert.id)
    shop.run(45)
    assert {alert.status for alert in shop.alerts()} == {"accepted"}


def test_a_recluster_by_dbt_alone_hides_no_deploy(local):
    shop = Shop(local, length=42)
    shop.run(40)
    shop.deploy("select * replace (amount * 100 as amount) from raw")
    assert shop.segmentation.build(day(41), recluster=True) == 2
    [verdict] = shop.segmentation.judge(day(41))
    assert verdict.version == 1 and "restated" in [alert.kind for alert in verdict.alerts]


def test_runs_that_overlap_store_each_verdict_once(local):
    shop = Shop(local, length=41)
    shop.run(40)
    shop.segmentation.build(day(42))
    tables, journal = shop.segmentation.tables, shop.segmentation.journal
    verdicts = due_verdicts(tables, journal, day(42))
    assert [journal.record(verdicts, after=0) for _ in range(2)] == [True, False]
    assert shop.count("shop_journal where entry = 'judged'") == 2

    # A verdict that was reached before someone accepted the alert would open it again.
    shop.segmentation.build(day(43))
    stale, step = due_verdicts(tables, journal, day(43)), journal.judgements().step
    triage.accept(shop.segmentation, shop.open_alerts()[0].id)
    assert not journal.record(stale, after=step)
    assert shop.local.query("select status from shop_alerts")["status"].tolist() == ["accepted"]


def test_readers_pass_over_a_write_that_was_stored_twice(local):
    shop = Shop(local, length=41)
    shop.run(40)
    shop.run(42)
    before = shop.segmentation.journal.judgements(), StoredRecord(shop.segmentation.tables).latest().histogram(0)
    for table in ("shop_journal", "shop_counts"):
        local.execute(
            f"insert into {table} select * replace (written_at + interval 1 second as written_at) from {table}"
        )
    assert shop.segmentation.journal.judgements() == before[0]
    assert (StoredRecord(shop.segmentation.tables).latest().histogram(0) == before[1]).all()


@pytest.fixture
def customers(local):
    shop = Shop(local, sales(days(1), lambda _: 2000), **ENTITIES)
    for number in range(1, 9):
        shop.run(number)
    return shop


def test_running_again_does_not_make_an_entity_tables_incident_normal(customers):
    customers.local.execute("update raw set amount = null where id % 10 = 0")
    customers.run(9)
    size = customers.count("shop_counts")
    for minute in range(1, 4):
        assert customers.run(9, hours=minute / 60).verdicts == []
    assert customers.count("shop_counts") == size
    for minute in range(4, 12):
        customers.local.execute(f"update raw set items = items + 1 where id = {minute}")
        assert len(customers.run(9, hours=minute / 60).verdicts) == 1
    [alert] = customers.open_alerts()
    assert alert.opened == day(9)


def test_an_entity_tables_alert_keeps_its_threshold_across_a_recluster(customers):
    customers.deploy("select * replace (amount * if(id % 4 = 0, 20, 1) as amount) from raw")
    customers.run(9)
    customers.run(10, recluster=True)
    customers.run(11)
    events = customers.events()
    assert {(event.id, event.version, event.observed) for event in events} == {(events[0].id, 1, events[0].observed)}
    customers.assert_queries_agree(events)

    customers.deploy()
    customers.run(11)
    customers.run(12)
    assert [alert.status for alert in customers.alerts()] == ["resolved"]


def test_an_entity_table_that_gains_slices_is_quiet_and_still_watched(customers):
    customers.define(slices=["store"])
    customers.run(9)
    assert customers.alerts() == []
    customers.local.execute("delete from raw where id % 4 = 0")
    customers.run(10)
    assert [alert.kind for alert in customers.alerts()] == ["volume"]


def test_an_event_table_that_becomes_an_entity_table_starts_a_new_history(local):
    shop = Shop(local, length=45)
    shop.run(40)
    shop.run(44)
    shop.define(**ENTITIES)
    [verdict] = shop.run(45).verdicts
    assert (verdict.rows, verdict.alerts) == (shop.count("raw"), ())


def test_batches_are_not_judged_by_a_provisional_fit_that_they_replace(local):
    shop = Shop(local, sales(days(40), lambda t: 200 if t > day(0) else 5))
    shop.run(1)
    assert {verdict.version for verdict in shop.run(40).verdicts} == {2}


def test_each_batch_is_read_up_to_its_own_revision_and_from_the_last_verdict_on(local):
    steps = [(day(number * 2), number + 1) for number in range(11)]
    is_wanted = local.calls.is_wanted_revision(steps=steps, always_after=20)
    rows = f"(select {on(0)} + to_days(range::int) as batch from range(23)), (select range as revision from range(22))"
    found = local.query(f"select list(revision order by revision) from {rows} where {is_wanted} = 1 group by batch")
    wanted = [[*range((number + 1) // 2 + 2), 21] for number in range(21)] + [list(range(22))] * 2
    assert sorted(found.iloc[:, 0]) == sorted(wanted)
