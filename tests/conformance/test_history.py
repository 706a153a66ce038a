"""An entity table's past, pinned boundaries, and boundaries applied to other rows."""

from datetime import datetime

import pytest

from quartiles.errors import InputError
from quartiles.pipeline.backfilling import backfill
from quartiles.pipeline.pinning import stored_pin
from quartiles.pipeline.segmentation import Segmentation

AS_OF = "date '{{ var('quartiles_as_of', '2024-01-09')[:10] }}'"
ORDERS = {"id": "integer", "paid": "date", "amount": "integer"}
MOVES = "entity_key, move_number, batch, version, cause, from_marker, marker, from_segment, segment"


def day(number):
    return datetime(2024, 1, number)


def define_customers(sandbox, *names):
    """The as-of is read two models above the source, by an ephemeral one. A customer leaves after four days."""
    recent = (
        f"select * from {{{{ {sandbox.source('t')} }}}} where paid < {AS_OF} and paid >= {AS_OF} - interval '4' day"
    )
    sandbox.write("models/recent.sql", "{{ config(materialized='ephemeral') }}" + recent)
    sandbox.write("models/totals.sql", "select id, sum(amount) as spend from {{ ref('recent') }} group by id")
    sandbox.write("models/customers.sql", "{{ config(materialized='table') }} select * from {{ ref('totals') }}")
    for name in names:
        sandbox.define(name, "t", attributes=["spend"], key="id", segments={"big": {"spend": "H2"}}, monitor=False)
        macro = sandbox.dir / "macros" / f"{name}.sql"
        macro.write_text(macro.read_text().replace("source('raw', 't')", "ref('customers')"))


def test_a_backfill_gives_what_the_daily_runs_would_have_and_leaves_today_alone(sandbox):
    define_customers(sandbox, "s", "daily")
    orders = [(n, day(d).date(), n * d % 17) for n in range(1, 61) for d in range(1, 9) if (n * 7 + d * d * n) % 11 < 3]
    with sandbox.project() as project:
        sandbox.create(project, "t", ORDERS, orders)
        assert backfill(project, "s", day(5), as_of=day(7)).dates == [day(5), day(6)]
        project.build("+customers tag:quartiles_s", {"quartiles_as_of": "2024-01-08"})
        today = sandbox.rows(project, "s_segments")
        project.execute(f"create view {sandbox.schema}.s_backfill_0123abcd_0 as select 1 as left_by_a_kill")
        assert backfill(project, "s", day(4)).dates == [day(4)]
        assert backfill(project, "s", day(4)).dates == []
        assert sandbox.rows(project, "s_segments") == today
        with project.adapter.connection_named("test"):
            relations = project.adapter.list_relations_without_caching(project.relation("s_moves").without_identifier())
        assert [relation for relation in relations if "_backfill_" in relation.identifier.lower()] == []
        filled = sandbox.rows(project, "s_moves", MOVES)
        Segmentation(project, "daily").pin_files.write(stored_pin(Segmentation(project, "s").tables))

    with sandbox.project() as project:
        for number in range(4, 9):
            project.build("+daily_moves", {"quartiles_as_of": day(number).isoformat()})
        assert filled == sandbox.rows(project, "daily_moves", MOVES)
    assert {cause for *_, cause, _, _, _, _ in filled} == {"version", "arrived", "data", "left"}


def test_a_source_that_ignores_the_as_of_has_no_past(sandbox):
    define_customers(sandbox, "s")
    stamped = "select *, '{{ invocation_id }}' as loaded_by from {{ source('raw', 't') }}"
    sandbox.write("models/recent.sql", stamped)
    with sandbox.project() as project:
        sandbox.create(project, "t", ORDERS, [(1, None, 1)])
        with pytest.raises(InputError, match="is the same at every as-of"):
            backfill(project, "s", day(1), as_of=day(3))


def test_pinned_boundaries_are_stored_exactly_and_applied_to_other_rows(sandbox):
    columns = {"amount": "integer", "weight": "double", "plan": "varchar", "shop": "varchar"}
    attributes = ["amount", "weight:half", "plan:category"]
    for name in ("s", "copy"):
        sandbox.define(name, "t", attributes=attributes, group_by=["shop"], monitor=False)
    new_rows = "select 10.2 as amount, 0 as weight, 'x' as plan, 'a' as shop union all select 10.6, 9, 'y', 'a'"
    apply = "{{ quartiles.apply(copy(), ref('copy_boundaries'), %s) }}"
    sandbox.write("models/of_cte.sql", f"with new_rows as ({new_rows}) " + apply % "'new_rows'")
    sandbox.write("models/of_table.sql", apply % "source('raw', 't')")
    rows = [(n // 2, n / 7, ["x", "it's {{ 1 }} \\ %}"][n % 3 == 0], "ab"[n % 2]) for n in range(86)]
    with sandbox.project() as project:
        sandbox.create(project, "t", columns, rows)
        s = Segmentation(project, "s")
        s.build(day(1), only=["boundaries", "segments"])
        pin, markers = stored_pin(s.tables), sandbox.rows(project, "s_segments", "weight, marker")
        Segmentation(project, "copy").pin_files.write(pin)

    with sandbox.open("copy") as copy:
        sandbox.insert(copy.project, "t", columns, [(999, -1, "z", "a")] * 99)
        copy.build(day(1), only=["boundaries"])
        assert copy.build(day(2), recluster=True, only=["boundaries"]) == 1
        assert stored_pin(copy.tables).rows == pin.rows
        copy.project.build("of_cte of_table")
        assert sandbox.rows(copy.project, "of_table", "weight, marker", "weight >= 0") == markers
        assert sandbox.rows(copy.project, "of_cte", "marker") == [("Q1H1C1",), ("Q2H2C0",)]
