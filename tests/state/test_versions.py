"""Only a change of what is cut, or a recluster, starts a version."""

from datetime import datetime, timedelta

import pytest

from quartiles.errors import InputError
from quartiles.pipeline.segmentation import Segmentation
from tests.support.shop import ENTITIES, EVENTS, day, orders

pytestmark = pytest.mark.slow


def run(local, as_of, table="orders", recluster=False, **settings):
    local.define("s", table, **settings)
    return Segmentation(local, "s").run(as_of, recluster=recluster)


def markers(local):
    return local.query("select id, marker from s_segments order by id").to_numpy().tolist()


@pytest.mark.parametrize(
    "edit",
    [
        {"attributes": [{"column": "amount", "low_is_good": True}, "items"]},
        {"attributes": ["AMOUNT:4", "items:quartile"]},
        {"table": "renamed"},
        {"key": "id", "fit_batches": 5, "every": "week", "rare_share": 0.01, "segments": {"big": "Q4F"}},
    ],
    ids=["words", "spelling", "address", "settings"],
)
def test_an_edit_that_cuts_the_same_moves_nobody(local, edit):
    local.execute(f"create table orders as {orders(1, 20)}; create view renamed as from orders")
    run(local, day(21), **EVENTS)
    local.execute("update orders set amount = amount * 1.3")
    before = markers(local)
    assert run(local, day(22), **EVENTS | edit).version == 1
    assert markers(local) == before


def test_new_words_reach_the_labels_and_are_no_new_cuts(local):
    local.execute(f"create table orders as {orders(1, 20)}")
    run(local, day(21), **ENTITIES)
    reworded = ENTITIES | {"attributes": [{"column": "amount", "low_is_good": True}, "items"]}
    outcome = run(local, day(22), recluster=True, **reworded)
    assert (outcome.version, "the same boundaries as version 1" in outcome.not_reclustered) == (1, True)
    label = local.query("select label from s_clusters where marker = 'Q1Q1'").iloc[0, 0]
    assert label.startswith("amount in the best quarter")
    assert Segmentation(local, "s").tables.grid().attributes[0].low_is_good


@pytest.mark.parametrize(
    "edit", [{"attributes": ["amount"]}, {"attributes": ["amount", "items:half"]}, {"group_by": ["items"]}]
)
def test_a_change_of_what_is_cut_starts_a_version(local, edit):
    local.execute(f"create table orders as {orders(1, 20)}")
    assert [run(local, day(21), **settings).version for settings in (EVENTS, EVENTS | edit, EVENTS)] == [1, 2, 3]


def test_a_fit_on_a_handful_of_rows_lasts_only_until_there_are_enough(duck):
    duck.sql(f"create table orders as {orders(1, 1, rows=3, factor=0.001)}")
    duck.define("s", "orders", **EVENTS)
    duck.run(day(2))
    assert "provisional: it was fitted on 3 rows" in duck.notes[0]
    duck.sql(f"insert into orders {orders(2, 2, rows=3)}")
    assert duck.run(day(3)).version == 1
    duck.sql(f"insert into orders {orders(3, 20)}")
    assert duck.run(day(21)).version == 2
    assert duck.sql("select distinct version, is_provisional from s_boundaries order by 1") == [(1, True), (2, False)]
    assert duck.one("select avg(cast(marker like 'Q4%' as integer)) from s_segments") == pytest.approx(0.25, abs=0.01)


def test_an_earlier_as_of_says_why_it_does_not_refit(duck):
    outcome = duck.start().run(day(10), recluster=True)
    assert (outcome.version, "an earlier as-of never refits" in outcome.not_reclustered) == (1, True)
    assert "not refitted, because the as-of 2024-01-10" in duck.notes[0]


def test_an_as_of_in_the_future_is_refused(duck):
    later = datetime.now() + timedelta(days=300)
    before = duck.start().contents("s_journal")
    with pytest.raises(InputError, match="is in the future"):
        duck.run(later)
    assert "is in the future" in str(duck.dbt("build", variables={"quartiles_as_of": later.isoformat()}).exception)
    assert duck.contents("s_journal") == before


@pytest.mark.parametrize(("first", "then"), [("bigint", "numeric"), ("numeric", "numeric(16, 2)")])
def test_a_number_that_changes_its_type_moves_nobody(pg, first, then):
    query = f"create table orders as select id, items, cast(amount as {{}}) as amount from ({orders(1, 5)}) as typed"
    pg.sql(query.format(first))
    pg.define("s", "orders", **ENTITIES)
    pg.run(day(6))
    before = pg.markers()
    pg.sql("drop table orders cascade; " + query.format(then))
    assert (pg.run(day(7)).version, pg.markers()) == (1, before)
