"""No command, flag, config or comment erases history, pollutes it, or writes to another target."""

import pytest

from quartiles.errors import InputError
from quartiles.pipeline import triage
from quartiles.pipeline.segmentation import open_segmentation
from tests.support.shop import ENTITIES, EVENTS, day, orders

pytestmark = pytest.mark.slow

HISTORY = ("s_boundaries", "s_counts", "s_journal", "s_moves", "s_boundary_history")
SAMPLE = ("--sample", "{start: '2024-01-18', end: '2024-01-20'}")


def history(shop):
    return {table: shop.contents(table) for table in HISTORY}


def test_comments_flags_and_configs_leave_history_as_it_is(duck):
    before = history(duck.start(ENTITIES))
    assert all(before.values())
    for table in HISTORY[:-1]:
        duck.edit(f"models/s/{table}.sql", "{{", "-- quartiles: rebuild\n{{ config(full_refresh=true) }}{{")
    assert not duck.build(day(21), "--full-refresh")
    assert not duck.build(day(22), *SAMPLE, quartiles_recluster=True)
    assert not duck.build(day(23), "--empty", "--full-refresh", quartiles_recluster=True)
    assert history(duck) == before
    assert duck.sizes() == {800}, "the views keep no filter"

    duck.write("models/s/s_boundaries.sql", "{{ quartiles.boundaries(s()) }}{{ config(materialized='table') }}")
    with pytest.raises(InputError, match="_boundaries holds history"):
        duck.run(day(24))
    assert history(duck) == before


def test_a_sampled_first_build_fits_nothing(duck):
    duck.sql(f"create table orders as {orders(1, 20)}")
    duck.define("s", "orders", **EVENTS)
    assert not duck.build(day(21), *SAMPLE)
    assert duck.version() is None
    assert not duck.build(day(21))
    assert duck.sizes() == {duck.one("select sum(fit_rows) from s_boundaries where attribute = 'amount'")} == {800}


def test_a_clone_gets_history_of_its_own(shop):
    before = history(shop.start(ENTITIES))
    shop.clone()
    with open_segmentation("s", shop.dir, shop.dir, "dev") as segmentation:
        triage.mute(segmentation, "Q4F", day(40))
    shop.define("s", "orders", **ENTITIES | {"attributes": ["amount", "items:half"]})
    assert not shop.build(day(22), "--target", "dev")

    assert history(shop) == before
    dev = f"{shop.schema}_dev"
    assert shop.sql(f"select version from {dev}.s_boundary_history order by 1") == [(1,), (2,)]
    assert shop.one(f"select count(*) from {dev}.s_journal where entry = 'muted'") == 1
    assert shop.one(f"select max(marker) from {dev}.s_segments") == "Q4H2"
    assert shop.one("select max(marker) from s_segments") == "Q4Q4"


def test_models_that_move_to_another_schema_must_bring_their_history(shop):
    shop.start().sql("update orders set amount = amount * 2")
    assert not shop.build(day(21), "--target", "dev", "--select", "s_boundaries"), "another target starts its own"
    before, moved = shop.markers(), f"{shop.schema}_marts"
    shop.edit("dbt_project.yml", "flags", "models: {+schema: marts}\nflags")
    with pytest.raises(InputError, match=f"history of s_boundaries is in the schema {shop.schema}, .*create table"):
        shop.run(day(22))

    for table in ("s_boundaries", "s_counts", "s_journal"):
        shop.sql(f"create table {moved}.{table} as select * from {table}")
    assert shop.run(day(22)).version == 1
    assert dict(shop.sql(f"select id, marker from {moved}.s_segments")) == before


def test_a_table_of_a_later_release_is_refused_by_name(duck):
    duck.start().sql("alter table s_journal add column format_3 integer")
    with pytest.raises(InputError, match="_journal is stored in format 3"):
        duck.run(day(22))
    with duck.open("s") as segmentation, pytest.raises(InputError, match="_journal is stored in format 3"):
        triage.list_alerts(segmentation)


def test_rows_are_added_by_name(duck):
    duck.start().sql(
        "create or replace table s_boundaries as select label, 1 as mine, * exclude (label) from s_boundaries"
    )
    duck.sql("update orders set amount = amount + 1")
    assert duck.run(day(22), recluster=True).version == 2
    assert duck.one("select min(label) from s_boundaries where version = 2").startswith("amount in ")


def test_the_macros_and_the_python_package_must_be_of_one_release(duck):
    duck.define("s", "orders", **EVENTS)
    [macros] = [path for path in (duck.dir / "dbt_packages").rglob("*.sql") if "macro _release" in path.read_text()]
    duck.edit(macros, "return('0.", "return('7.")
    with pytest.raises(InputError, match=r"has the dbt package quartiles 7\..*dbt deps"):
        duck.run(day(2))
