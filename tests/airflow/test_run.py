"""One run of the whole task group, with the real command of this environment. The slow tests tell longer stories."""

from quartiles.airflow.exchange import StoredReport
from tests.airflow.runner import DagRunner
from tests.airflow.shop import day

TASKS = """
routes = [Route('slack', SLACK), Route('mail', MAIL)]
QuartilesTaskGroup('order_size', project_dir=PROJECT, check=None, routes=routes, recluster=ReclusterRule(param='p'))
"""


def test_a_run_judges_alerts_and_stores_its_report(shop, airflow_home, inboxes):
    shop.load(missing={"amount": [40]})
    shop.run(40)
    dags = DagRunner(airflow_home / "dags")
    run = dags.run(dags.define(shop.dir, TASKS), day(41))

    assert run.states == {**dict.fromkeys(("build", "alert", "done"), "success"), "recluster": "skipped"}
    [event] = run.events("order_size_alerts")
    [alert] = event["alerts"]
    assert event["opened"] == [alert["id"]] and alert["severity"] == "critical"
    assert alert["id"] in inboxes.slack[0] and alert["id"] in inboxes.mail[0][1]
    assert f'id="alert-{alert["id"]}"' in StoredReport.from_xcom(run.xcom("build", "quartiles_report.order_size")).page
