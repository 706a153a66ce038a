"""`segments` and `clusters` follow the source, in whatever form the user asks for, and spare what is built on them."""

import pytest

from quartiles.errors import InputError, RunError
from tests.support.shop import ENTITIES, EVENTS, day, orders

pytestmark = pytest.mark.slow
SEGMENTS = "models/s/s_segments.sql"
JOINED = "select id, label from s_segments join s_clusters using (marker)"


def test_they_follow_old_rows_and_a_new_address(duck):
    duck.start().sql("delete from orders where id < 3000; update orders set ordered_at = '2024-01-20' where id = 3001")
    assert duck.sizes() == {720}
    assert duck.one("select batch from s_segments where id = 3001") == day(20)
    assert {duck.relations()[name] for name in ("s_segments", "s_clusters")} == {"VIEW"}
    assert "build_id" not in str(duck.sql("describe from s_segments, s_clusters"))

    duck.sql(f"create schema eu; create table eu.orders as {orders(1, 21, rows=10)}")
    duck.edit("models/sources.yml", "schema: main", "schema: eu")
    duck.run(day(22))
    assert duck.one("select count(*) from s_segments") == 210


@pytest.mark.parametrize(
    ("settings", "config"),
    [(EVENTS, ""), (ENTITIES, ""), (EVENTS, "models: {+materialized: table}\n")],
    ids=["events", "entities", "tables"],
)
def test_views_that_users_built_outlive_runs_reclusters_and_new_columns(pg, settings, config):
    pg.edit("dbt_project.yml", "flags", config + "flags")
    pg.start(settings).sql(f"create view mine with (security_barrier) as {JOINED}; create view on_mine as table mine")
    assert pg.relations()["s_segments"] == ("BASE TABLE" if config else "VIEW")
    pg.sql(f"insert into orders {orders(21, 25, factor=2)}; alter table orders add column note text")
    assert pg.run(day(26), recluster=True).version == 2
    assert not pg.build(day(26), "--full-refresh")
    assert sorted(pg.sql("table on_mine")) == sorted(pg.sql(JOINED))
    assert pg.sizes() == {pg.one("select count(*) from on_mine")} == {1000}
    assert pg.one("select reloptions from pg_class where oid = 'mine'::regclass") == ["security_barrier=true"]
    assert not [name for name in pg.relations() if "__dbt" in name]


def test_a_column_that_a_view_reads_is_not_taken_away(pg):
    pg.write("models/downstream.sql", "select * from {{ ref('s_segments') }}")
    pg.start().sql("create view mine as select items from s_segments")
    assert not pg.build(day(21), "--select", "downstream")
    pg.define("s", "orders", **EVENTS, columns=["id"])
    [failure] = pg.build(day(21))
    assert f"the view {pg.schema}.mine reads items" in failure
    assert pg.one("select count(items) from mine") == 800

    pg.sql("drop view mine")
    assert not pg.build(day(21)), "a model of the same command is built again"
    assert pg.one("select count(*) from downstream") == 800


@pytest.mark.parametrize("key", ["", ", unique_key='id'"], ids=["by batch", "by key"])
def test_an_incremental_table_keeps_and_retags_the_rows_that_the_source_drops(shop, key):
    shop.sql(f"create table orders as {orders(1, 20)}; insert into orders values (1, null, 5, 5)")
    shop.define("s", "orders", **EVENTS)
    config = f"materialized='incremental', full_refresh=false, on_schema_change='append_new_columns'{key}"
    shop.edit(SEGMENTS, "{{", f"{{{{ config({config}) }}}}{{{{")
    shop.run(day(21))
    shop.sql(f"delete from orders where id between 1000 and 10020; insert into orders {orders(21, 22, factor=50)}")
    shop.sql("update orders set amount = amount + 10000; alter table orders add column note varchar default 'new'")
    assert not shop.build(day(23), "--full-refresh")
    assert shop.sql("select count(*), count(distinct id), count(note) from s_segments") == [(881, 881, 501)]

    assert shop.run(day(23), recluster=True).version == 2
    assert shop.sql("select count(*), min(version) from s_segments") == [(881, 2)]
    assert shop.sql("select distinct left(marker, 2) from s_segments where note is null") == [("Q1",)]
    assert shop.one("select sum(row_count) from s_clusters") == 881


def test_dbts_own_settings_apply_to_a_table(duck):
    duck.start(EVENTS | {"columns": []})
    columns = "[{name: marker, data_type: varchar}, {name: version, data_type: integer}]"
    config = (
        "{materialized: table, contract: {enforced: true}, sql_header: 'create or replace table seen as select 1;'}"
    )
    [properties] = (duck.dir / "models/s").glob("*.yml")
    duck.write(properties, f"models: [{{name: s_segments, config: {config}, columns: {columns}}}]")
    with pytest.raises((InputError, RunError), match=r"(?s)enforced contract.*batch"):
        duck.run(day(22))
    duck.edit(properties, "integer}", "integer}, {name: batch, data_type: timestamp}")
    duck.run(day(22))
    assert (duck.relations()["s_segments"], duck.sizes(), duck.sql("from seen")) == ("BASE TABLE", {800}, [(1,)])


@pytest.mark.parametrize("config", ["materialized: incremental", "unique_key: id"])
def test_a_setting_that_the_package_would_override_is_refused(pg, config):
    pg.define("s", "orders", **EVENTS)
    [properties] = (pg.dir / "models/s").glob("*.yml")
    pg.write(properties, f"models: [{{name: s_segments, config: {{{config}}}}}]")
    with pytest.raises(InputError, match=f"would override `{config}` of s_segments"):
        pg.run(day(2))


def test_a_materialized_view_can_be_the_source(pg):
    pg.sql(f"create materialized view orders as {orders(1, 20)}")
    pg.define("s", "orders", **EVENTS)
    pg.run(day(21))
    assert pg.sizes() == {800}
