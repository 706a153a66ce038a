"""dbt-bigquery against Google's analyzer and reference evaluator. `make test-on-bigquery` runs these."""

import pytest

from quartiles.errors import RunError
from tests.conformance.test_binning import test_the_cases_that_other_tools_get_wrong  # noqa: F401
from tests.conformance.test_calendar import test_weeks_start_on_sunday_at_local_midnight  # noqa: F401
from tests.stacks import story
from tests.stacks.pruning import tables_read_whole
from tests.support.bigquery import ENGINE, stand_in
from tests.support.engines import require_no_network
from tests.support.sandbox import Sandbox


@pytest.fixture(scope="module")
def bigquery():
    require_no_network()
    with stand_in() as client:
        yield client


@pytest.fixture
def sandbox(bigquery, tmp_path):
    return Sandbox(tmp_path / "project", **ENGINE)


@pytest.fixture(scope="module")
def told(bigquery, tmp_path_factory):
    """The sandbox after the story, the statements of its daily run, and the rows that each alert's SQL should give."""
    sandbox = Sandbox(tmp_path_factory.mktemp("bigquery"), **ENGINE)
    story.first_run(sandbox)
    bigquery.statements.clear()
    alerts = story.daily_run(sandbox)
    return sandbox, list(bigquery.statements), alerts


@pytest.mark.parametrize(
    ("query", "complaint"),
    [
        ("select cast(1 as varchar)", "Type not found"),
        ("select current_datetime() < current_timestamp()", "No matching signature"),
        ("select mod(1.5, cast(2 as float64))", "No matching signature"),
    ],
)
def test_the_analyzer_refuses_what_bigquery_would(sandbox, query, complaint):
    with sandbox.project() as project, pytest.raises(RunError, match=complaint):
        project.query(query)


def test_a_first_and_a_daily_run_alert_with_sql_for_the_rows(told):
    sandbox, _, alerts = told
    with sandbox.project() as project:
        assert {sql: len(project.query(sql)) for sql in alerts} == alerts
        assert ("opened",) in sandbox.rows(project, "orders_alerts", "status")
        assert sandbox.rows(project, "people_clusters", "sum(row_count)") == [(33,)]


@pytest.mark.parametrize(
    ("query", "is_whole"),
    [
        ("select x from p.d.t where x > 0 and batch >= '2024-01-01'", False),
        ("select count(*) from (select * from p.d.t)", False),
        ("select count(*) from (select * from p.d.t) where x > 0", True),
        ("select x from p.d.t where x > 0 or batch >= '2024-01-01'", True),
        ("select x from p.d.t where date(batch) >= '2024-01-01'", True),
        ("select x from p.d.t where batch = (select max(day) from days)", True),
    ],
)
def test_only_a_constant_bound_on_the_bare_column_counts_as_pruning(query, is_whole):
    assert list(tables_read_whole(query, {("p", "d", "t"): "batch"})) == ["t"] * is_whole


def test_a_daily_run_prunes_the_source_and_the_record(told, bigquery):
    sandbox, statements, _ = told
    partitioned = {path: key for path, key in bigquery.partitioned_by.items() if path[1] == sandbox.schema}
    growing = {name for name in story.HISTORY if "boundar" not in name}
    assert {path[2]: key for path, key in partitioned.items()} == dict.fromkeys(growing, "batch")

    partitioned[sandbox.output["project"], sandbox.schema, "raw_orders"] = "ordered_at"
    read = {table for sql in statements for table in tables_read_whole(sql, partitioned)}
    # A journal grows by a few rows a batch. An entity's last move may lie in any partition.
    assert read == {"orders_journal", "people_journal", "people_moves"}
