"""The examples of the manual's pages on dbt."""

import json

import duckdb
import pytest

from tests.docs.reader import follow, type_in
from tests.support.manual import code_blocks

pytestmark = pytest.mark.slow
ORDERS = """
select n as order_id, timestamp '2024-01-01' + to_minutes(n * 15) as ordered_at, 'DE' as country,
  hash(n) % 1000 / 10 as amount, cast(hash(n, 1) % 8 as integer) as items
from range(6000) as numbers(n)
"""


@pytest.fixture(autouse=True)
def _quickly(quick_command, monkeypatch):
    monkeypatch.setenv("TEST_EXECUTABLE", quick_command)


def test_adding_it_to_a_dbt_project(sandbox):
    sandbox.write("models/orders.sql", ORDERS)
    follow("dbt.md", sandbox)
    built = sandbox.dbt("build")
    assert built.success
    assert sum(result.status == "pass" for result in built.result) == 2
    with sandbox.project() as project:
        assert len(sandbox.rows(project, "labelled_orders")) == 6000
        assert sandbox.rows(project, "order_size_invalid") == []


def test_the_readme_on_your_own_data(sandbox):
    sandbox.write("models/orders.sql", ORDERS)
    assert sandbox.dbt("build").success
    duckdb.sql(ORDERS).write_csv(str(sandbox.dir / "orders.csv"))
    lines = [line for _, block in code_blocks("../README.md") for line in block.splitlines()]
    printed = [type_in(line, sandbox) for line in lines if line.startswith("quartiles ")]
    shown = ["Wrote macros/order_size.sql", "Version 1", "6,000 rows in 16 clusters", "Judged 35 batches"]
    assert [words for words, text in zip(shown, printed, strict=True) if words not in text] == []
    assert "Q4" in (sandbox.dir / "orders.html").read_text(encoding="utf-8")


def test_the_guide_to_monitoring_a_table(sandbox):
    sandbox.write("models/orders.sql", ORDERS)
    assert sandbox.dbt("build").success
    duckdb.sql(ORDERS).write_csv(str(sandbox.dir / "orders.csv"))
    _, first_run, replayed = follow("guides/monitor-a-table.md", sandbox)
    assert "No batch was due" in first_run and "0 alerts opened" in replayed
    assert "Version 1 of orders_watch is in force" in type_in("quartiles run orders_watch", sandbox)


def test_alerts(sandbox):
    sandbox.write("models/orders.sql", ORDERS)
    run = json.loads(follow("alerts.md", sandbox)[-1])
    assert run["version"] == 2
    assert [(alert["kind"], alert["pattern"]) for alert in run["batches"][0]["alerts"]] == [("watched", "Q4Q1")]


def test_the_rfm_recipe(sandbox, shared_data):
    sandbox.write("models/invoice_lines.sql", f"select * from '{shared_data / 'online_retail.parquet'}'")
    follow("guides/rfm.md", sandbox)
    follow("segments.md", sandbox)
    assert sandbox.dbt("run", "--select", "rfm_boundaries+").success
    invoices = "invoice_lines where CustomerID is not null and Quantity > 0 and InvoiceDate < '2011-07-01'"
    with sandbox.project() as project:
        customers = project.query("select * from rfm_segments join rfm_clusters using (marker, version)")
        assert len(sandbox.rows(project, "rfm_membership")) == len(
            project.query(f"select distinct CustomerID from {invoices}")
        )
        assert sandbox.rows(project, "slipping_champions")
        assert sandbox.rows(project, "prospects_tagged", "segment") == [("champions",)]
    assert (len(customers), set(customers["version"])) == (4339, {1})
    assert set(customers["segment"]) == {"champions", "loyal", "new", "promising", "at risk", "hibernating", "lost"}
    recency, frequency, spend = (customers[column].astype(float) for column in ("recency", "frequency", "spend"))
    best = (recency <= recency.median()) & (frequency > frequency.quantile(0.75)) & (spend > spend.quantile(0.75))
    assert best.equals(customers["segment"] == "champions")
    assert customers["label"][best].str.startswith("recency in the best quarter").any()
