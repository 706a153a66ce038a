import pytest

from quartiles.pipeline.scaffold import node_files
from tests.airflow.shop import Shop, day

pytestmark = pytest.mark.slow
TASKS = """
group = QuartilesTaskGroup('order_size', project_dir=PROJECT, check=None, recluster={})
group >> EmptyOperator(task_id='after')
"""


def test_with_no_rule_drift_alerts_and_the_boundaries_stay(shop, dags):
    shop.load(drift_from=40)
    shop.run(40)
    run = dags.run(dags.define(shop.dir, TASKS.format(None)), day(66), recluster=True)

    assert run.run.state == "success" and shop.version_times() == [day(40)]
    assert run.events("order_size_boundaries") == [] and len(run.events("order_size_segments")) == 1
    with shop.open("order_size") as segmentation:
        assert "boundary_drift" in {alert.kind for alert in segmentation.journal.alerts(day(65))}


def test_a_parameter_reclusters_after_the_batch_is_judged(shop, dags):
    shop.load()
    dag = dags.define(shop.dir, TASKS.format("ReclusterRule(param='refit')"))
    first, asked = dags.run(dag, day(40)), dags.run(dag, day(41), refit=True)

    assert (first.states["recluster"], first.states["after"]) == ("skipped", "success")
    assert [[event["version"] for event in run.events("order_size_boundaries")] for run in (first, asked)] == [[1], [2]]
    assert [event["version"] for event in asked.events("order_size_segments")] == [1, 2]
    with shop.open("order_size") as segmentation:
        assert [(verdict.batch, verdict.version) for verdict in segmentation.journal.verdicts()] == [(day(40), 1)]


def test_a_schedule_reclusters_once_even_if_its_own_day_was_missed(shop, dags):
    shop.load()
    shop.run(40)
    dag = dags.define(shop.dir, TASKS.format("ReclusterRule(schedule='@monthly')"))
    states = [dags.run(dag, day(number)).states["recluster"] for number in (59, 61, 62)]  # day 60 is 1 March

    assert states == ["skipped", "success", "skipped"] and shop.version_times() == [day(40), day(61)]


def test_the_operator_alone_reclusters_whenever_it_runs(shop, dags):
    shop.load()
    shop.run(40)
    tasks = "QuartilesReclusterOperator(task_id='refit', segmentation='order_size', project_dir=PROJECT)"
    run = dags.run(dags.define(shop.dir, tasks), day(45))

    assert run.xcom("refit") == {"version": 2, "reason": "it was asked for"}
    with shop.open("order_size") as segmentation:
        assert [verdict.version for verdict in segmentation.journal.verdicts()] == [1] * 5


def test_a_recluster_that_adds_no_version_gives_its_true_reason(shop, dags, capfd):
    shop.load(days=40)
    shop.run(40)
    tasks = "QuartilesReclusterOperator(task_id='refit', segmentation='order_size', project_dir=PROJECT)"
    dag = dags.define(shop.dir, tasks)
    unchanged = dags.run(dag, day(41))
    assert "same boundaries" in unchanged.xcom("refit")["reason"] and unchanged.events("order_size_boundaries") == []

    assert dags.run(dag, day(30)).states == {"refit": "skipped"}
    assert "an earlier as-of never refits" in "".join(capfd.readouterr())


def test_a_segmentation_with_no_monitor_builds_and_reclusters(dags):
    shop = Shop(dags.folder / "dbt")
    shop.load()
    settings = {"attributes": ["amount"], "time": "ordered_at"}
    for path, text in node_files(shop.dir, "plain", shop.source("orders"), settings, only="segments").items():
        shop.write(path, text)
    dag = dags.define(shop.dir, "QuartilesTaskGroup('plain', project_dir=PROJECT, recluster=ReclusterRule(param='p'))")
    assert dags.run(dag, day(40)).run.state == "success"

    run = dags.run(dag, day(50), p=True)
    assert set(run.states.values()) == {"success"} and run.xcom("recluster")["version"] == 2
