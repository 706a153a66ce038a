"""Columns as warehouses have them: expressions, durations, money, long names, and times that are keys or text."""

from datetime import datetime

import pytest

from quartiles.errors import InputError
from quartiles.pipeline.initializing import initialize

AS_OF = datetime(2024, 2, 10)
QUARTERS = [(1, "Q1"), (2, "Q2"), (3, "Q3"), (4, "Q4")]


def only_on(sandbox, *engines):
    if sandbox.output["type"] not in engines:
        pytest.skip(f"This concerns {' and '.join(engines)}.")


def build(s):
    s.build(AS_OF, only=["boundaries", "segments"])


def test_attributes_slices_and_the_time_can_be_expressions(sandbox, request):
    margin = {"name": "margin", "sql": "cast(profit as decimal(9, 3)) / nullif(revenue, 0)"}
    if request.config.getoption("--engine") == "portable":  # Only Postgres's own SQL knows a numeric with no scale.
        margin["sql"] = f"cast({margin['sql']} as double precision)"
    size = {"name": "size", "sql": "case when revenue > 15 then '{big}' else 'small' end", "grain": "category"}
    time = {"name": "day", "sql": "coalesce(paid, ordered)"}
    sandbox.define("s", "t", attributes=[margin, size], time=time, slices=[{"name": "odd", "sql": "mod(id, 2) = 1"}])
    columns = {"id": "integer", "profit": "integer", "revenue": "integer", "paid": "date", "ordered": "date"}
    rows = [(1, 1, 10), (2, 4, 20), (3, 3, 10), (4, 4, 10), (5, 9, 0)]
    with sandbox.open("s") as s:
        sandbox.create(s.project, "t", columns, [(*row, None, "2024-02-01") for row in rows])
        s.run(AS_OF)
        markers = [(1, "Q1C1"), (2, "Q2C2"), (3, "Q3C1"), (4, "Q4C1"), (5, "XC1")]
        assert sandbox.rows(s.project, "s_segments", "id, marker") == markers
        cuts = sandbox.rows(s.project, "s_boundaries", "boundary", "attribute = 'margin' and boundary is not null")
        assert [float(cut) for (cut,) in cuts] == pytest.approx([0.175, 0.25, 0.325])


@pytest.mark.parametrize(
    ("type_", "values", "median", "engines"),
    [
        ("interval", ["-1 hour", "90 minutes", "1 day", "2 days 0.5 seconds"], "45900", ("duckdb", "postgres")),
        ("time", ["00:00:00", "09:00:00", "09:00:01", "23:59:59.5"], "32400.5", ("duckdb", "postgres", "trino")),
        ("money", ["-2.50", "9.99", "10.00", "1000"], "9.995", ("postgres",)),
    ],
)
def test_durations_times_of_day_and_money_are_ordered(sandbox, type_, values, median, engines):
    only_on(sandbox, *engines)
    sandbox.define("s", "t", attributes=["x"])
    with sandbox.open("s") as s:
        type_ = "time(6)" if (type_, sandbox.output["type"]) == ("time", "trino") else type_
        sandbox.create(s.project, "t", {"id": "integer", "x": type_}, [*enumerate(values, 1), (5, None)])
        build(s)
        assert sandbox.rows(s.project, "s_segments", "id, marker") == [*QUARTERS, (5, "X")]
        assert sandbox.rows(s.project, "s_boundaries", "boundary", "bin = 2") == [(median,)]


@pytest.mark.parametrize(
    ("type_", "values"),
    [
        ("integer", [20240131, 20240201, 20240201, 20240202, -1]),
        ("varchar", ["20240131", "20240201", "20240201", "20240202", "unknown"]),
        ("varchar", ["2024-01-31", "2024-02-01", "2024-02-01", "2024-02-02", ""]),
        (
            "varchar",
            [
                "2024-02-01T04:59:59.5Z",
                "2024-02-01 05:00:00",
                "2024-02-02T05:30:00+01:00",
                "2024-02-02T00:00:00-05:00",
                "-",
            ],
        ),
    ],
    ids=["date key", "date key as text", "ISO date", "ISO time"],
)
def test_the_time_can_be_a_date_key_or_iso_text(sandbox, type_, values):
    sandbox.define("s", "t", attributes=["id"], time="happened", time_zone="America/New_York", fit_batches=2)
    with sandbox.open("s") as s:
        sandbox.create(s.project, "t", {"id": "integer", "happened": type_}, list(enumerate(values, 1)))
        build(s)
        batches = [batch and f"{batch:%m-%d}" for _, batch in sandbox.rows(s.project, "s_segments", "id, batch")]
        assert batches == ["01-31", "02-01", "02-01", "02-02", None]
        assert sandbox.rows(s.project, "s_boundaries", "sum(fit_rows)") == [(3,)]


def test_a_materialized_view_can_be_the_source(sandbox):
    only_on(sandbox, "postgres")
    sandbox.define("s", "m", attributes=["x"])
    with sandbox.open("s") as s:
        sandbox.create(s.project, "t", {"id": "integer", "x": "decimal(9,2)"}, [(n, n / 4) for n in range(1, 5)])
        s.project.execute(f"create materialized view {sandbox.schema}.m as select * from {sandbox.schema}.t")
        s.run(AS_OF)
        assert sandbox.rows(s.project, "s_segments", "id, marker") == QUARTERS


def test_a_name_at_the_length_limit_works_or_is_refused_by_name(sandbox):
    only_on(sandbox, "postgres")
    name = "é" * 31 + "x"
    sandbox.define("s", "t", attributes=[name])
    sandbox.define("with_bins", "t", attributes=[name], bins=True)
    with sandbox.open("s") as s:
        sandbox.create(s.project, "t", {"id": "integer", name: "integer"}, [(n, n) for n in range(1, 5)])
        s.run(AS_OF)
        assert sandbox.rows(s.project, "s_segments", "id, marker") == QUARTERS
        with pytest.raises(InputError, match=f"'{name}_bin' would be over the limit of 63 bytes"):
            s.project.build("with_bins_boundaries")


def test_init_chooses_from_the_engines_own_types(sandbox):
    columns = {"id": "bigint", "day_key": "integer", "price": "decimal(9,2)", "weight": "double", "is_gift": "boolean"}
    rows = [(n, 20240101 + n // 30, n * 37 % 100 / 4, n * 11 % 97 or None, n % 3 == 0) for n in range(150)]
    sandbox.source("t")
    with sandbox.project() as project:
        sandbox.create(project, "t", columns, rows)
    initialize("s", "raw.t", {}, sandbox.dir, sandbox.dir)
    with sandbox.open("s") as s:
        given = s.definition.given
    chosen = [name.lower() for name in (given["time"], given["every"], *given["attributes"], *given["slices"])]
    assert chosen == ["day_key", "day", "price", "weight", "is_gift"]
