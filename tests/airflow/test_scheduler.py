"""One story under a real scheduler and API server: a backfill, a catch-up, then live runs that ask for approval."""

import json
from types import SimpleNamespace

import pytest
import yaml

from tests.airflow.inboxes import Inboxes
from tests.airflow.runner import dag_file
from tests.airflow.shop import ROWS_A_DAY, Shop, day

pytestmark = pytest.mark.slow
PASSWORD, TOKEN = "correct-horse-battery", "staple-in-the-extras"
GROUP = "QuartilesTaskGroup({!r}, project_dir=PROJECT, conn_id='warehouse', routes=[Route('mail', MAIL)], {})\n"
ASKING = "recluster=ReclusterRule(param='recluster'), approval="
LISTENER = """
from airflow.sdk import task

@task
def listen(triggering_asset_events):
    return [event.extra for event in triggering_asset_events[{}]]

listen()
"""
DAGS = {
    "catching_up": (
        GROUP.format("order_size", "check=None")
        + "QuartilesBuildOperator(task_id='other', segmentation='order_age', project_dir=PROJECT)",
        "schedule='@daily', catchup=True, start_date=datetime(2024, 2, 15), end_date=datetime(2024, 2, 16), "
        "is_paused_upon_creation=True",
    ),
    "backfilled": (
        GROUP.format("order_size", "check=None"),
        "schedule='@daily', start_date=datetime(2024, 1, 1), end_date=datetime(2024, 3, 1)",
    ),
    "live": (GROUP.format("order_size", ASKING + "True"), "schedule=None"),
    "unanswered": (
        GROUP.format("order_size", "check=None, " + ASKING + "{'response_timeout': timedelta(seconds=1)}"),
        "schedule=None",
    ),
    "misconfigured": (GROUP.format("order_size", "target='broken'"), "schedule=None"),
    "strict": (
        "QuartilesCheckOperator(task_id='check', segmentation='order_age', project_dir=PROJECT)",
        "schedule=None",
    ),
    "on_recluster": (LISTENER.format("boundaries_asset('order_size')"), "schedule=[boundaries_asset('order_size')]"),
    "on_alert": (LISTENER.format("alerts_asset('order_size')"), "schedule=[alerts_asset('order_size')]"),
}


def iso(number):
    return f"{day(number).isoformat()}Z"


def runs(server, dag_id, count):
    """Wait until the DAG has this many finished runs."""

    def finished():
        found = server.call("GET", f"/dags/{dag_id}/dagRuns")["dag_runs"]
        return len(found) >= count and all(run["state"] in ("success", "failed") for run in found) and found

    return server.wait_for(finished, f"{count} runs of {dag_id}")


def trigger(server, dag_id, number, **conf):
    server.call(
        "POST", f"/dags/{dag_id}/dagRuns", json={"dag_run_id": "run", "logical_date": iso(number), "conf": conf}
    )


def states(server, dag_id):
    tasks = server.call("GET", f"/dags/{dag_id}/dagRuns/run/taskInstances")["task_instances"]
    return {task["task_id"].rpartition(".")[2]: task["state"] for task in tasks}


def events(server, dag_id):
    found = server.call("GET", "/assets/events", params={"source_dag_id": dag_id})["asset_events"]
    return [(event["name"], event["extra"]) for event in found]


def heard(server, dag_id):
    [run] = runs(server, dag_id, 1)
    path = f"/dags/{dag_id}/dagRuns/{run['dag_run_id']}/taskInstances/listen/xcomEntries/return_value"
    return server.call("GET", path)["value"]


def prepare_shop(folder):
    shop = Shop(folder)
    shop.define("order_age", "orders", attributes=["ordered_at:half"], time="ordered_at")  # it drifts from the start
    shop.load(missing={"amount": [40, 43], "items": range(45, 50)})
    shop.run(40)
    with shop.open("order_age") as segmentation:
        segmentation.build(day(10))
    secret = "{{{{ env_var('DBT_ENV_SECRET_{}', '') }}}}".format
    outputs = {
        "dev": {**shop.output, "settings": {"password": secret("PASSWORD"), "user": secret("PAT")}},
        "broken": {**shop.output, "settings": {"default_order": secret("PAT")}},
    }
    shop.write("profiles.yml", yaml.safe_dump({"sandbox": {"target": "dev", "outputs": outputs}}))
    return shop


@pytest.fixture(scope="module")
def story(airflow_server, tmp_path_factory):
    server, shop = airflow_server, prepare_shop(tmp_path_factory.mktemp("shop"))
    story = SimpleNamespace(server=server, shop=shop, lineage=server.home / "lineage.jsonl")

    def write(*dag_ids):
        for dag_id in dag_ids:
            server.write_dag(dag_id, dag_file(dag_id, shop.dir, *DAGS[dag_id]))

    with Inboxes() as inboxes:
        transport = {"type": "file", "log_file_path": str(story.lineage), "append": True}
        server.env |= inboxes.connections | {
            "AIRFLOW_CONN_WAREHOUSE": json.dumps(
                {"conn_type": "generic", "password": PASSWORD, "extra": {"pat": TOKEN}}
            ),
            "AIRFLOW__OPENLINEAGE__TRANSPORT": json.dumps(transport),
            "AIRFLOW__OPENLINEAGE__EXECUTION_TIMEOUT": "120",
            "AIRFLOW__CORE__TASK_SUCCESS_OVERTIME": "120",
            "AIRFLOW__SCHEDULER__TRIGGER_TIMEOUT_CHECK_INTERVAL": "1",
        }
        write("backfilled")
        server.start(scheduler=False)  # on SQLite, a backfill cannot be made while the scheduler writes
        server.call("POST", "/backfills", json={"dag_id": "backfilled", "from_date": iso(41), "to_date": iso(42)})
        write(*DAGS)
        server.start_scheduler()
        story.past = runs(server, "backfilled", 2)
        server.wait_for(lambda: server.call("GET", "/dags")["total_entries"] == len(DAGS), "the DAGs to be picked up")
        server.call("PATCH", "/dags/catching_up", json={"is_paused": False})
        story.past += runs(server, "catching_up", 2)
        story.mail_about_the_past = list(inboxes.mail)

        trigger(server, "live", 47, recluster=True)
        [story.question] = server.wait_for(
            lambda: server.call("GET", "/dags/live/dagRuns/run/hitlDetails")["hitl_details"], "the question"
        )
        server.wait_for(lambda: states(server, "live")["approve"] in ("awaiting_input", "deferred"), "the task to wait")
        story.versions_while_waiting = shop.version_times()
        answer = "/dags/live/dagRuns/run/taskInstances/order_size.approve/-1/hitlDetails"
        server.call("PATCH", answer, json={"chosen_options": ["Approve"]})
        runs(server, "live", 1)

        story.events = events(server, "live")
        cleared = {"dag_run_id": "run", "task_ids": ["order_size.recluster", "order_size.alert"]}
        server.call("POST", "/dags/live/clearTaskInstances", json={**cleared, "dry_run": False, "only_failed": False})
        runs(server, "live", 1)
        story.events_after_clearing = events(server, "live")

        trigger(server, "unanswered", 48, recluster=True)
        runs(server, "unanswered", 1)
        trigger(server, "misconfigured", 48)
        trigger(server, "strict", 48)
        runs(server, "misconfigured", 1)
        runs(server, "strict", 1)
        story.mail = inboxes.mail
    return story


def test_a_catch_up_and_a_backfill_judge_every_batch_and_page_nobody(story):
    assert [(run["run_type"], run["state"]) for run in story.past] == [
        *[("backfill", "success")] * 2,
        *[("scheduled", "success")] * 2,
    ]
    assert story.mail_about_the_past == []
    with story.shop.open("order_size") as segmentation:
        assert [verdict.batch for verdict in segmentation.journal.verdicts()] == list(map(day, range(40, 48)))
        assert {alert.opened for alert in segmentation.journal.alerts()} == {day(40), day(43), day(45)}


def test_the_next_live_run_sends_only_what_is_still_open(story):
    [(subject, page)] = story.mail
    assert subject == "[critical] order_size: 1 opened" and "items missing" in page and "amount missing" not in page


def test_two_segmentations_share_one_duckdb_file(story):
    with story.shop.open("order_age") as segmentation:
        assert [verdict.batch for verdict in segmentation.journal.verdicts()] == list(map(day, range(10, 46)))


def test_a_recluster_shows_its_moves_and_waits_for_approval(story):
    assert set(states(story.server, "live").values()) == {"success"}
    assert story.versions_while_waiting == [day(40)] and story.shop.version_times() == [day(40), day(47)]
    assert f"of the {70 * ROWS_A_DAY:,} rows" in story.question["body"]
    assert "With no answer in 12 hours, the recluster is refused" in story.question["body"]


def test_a_cleared_task_announces_nothing_twice(story):
    assert story.events_after_clearing == story.events and len(story.events) == 4


def test_no_answer_is_a_refusal_and_the_run_goes_on(story):
    found = states(story.server, "unanswered")
    assert [found[task] for task in ("approve", "recluster", "done")] == ["success", "skipped", "success"]


def test_assets_trigger_other_dags_with_the_version(story):
    assert [event["version"] for event in heard(story.server, "on_recluster")] == [2]
    [event] = heard(story.server, "on_alert")
    assert (event["version"], len(event["opened"]), event["resolved"]) == (1, 1, [])


def test_openlineage_gets_the_datasets_the_columns_and_the_checks(story):
    events = [json.loads(line) for line in story.lineage.read_text().splitlines()]
    ended = {event["job"]["name"]: event for event in events if event["eventType"] == "COMPLETE"}
    build, check, recluster = (ended[f"live.order_size.{task}"] for task in ("build", "check", "recluster"))

    [source] = build["inputs"]
    assert (source["namespace"], source["name"]) == (f"duckdb://{story.shop.database}", "warehouse.main.orders")
    outputs = {output["name"].removeprefix("warehouse.main.order_size_"): output for output in recluster["outputs"]}
    assert outputs["boundaries"]["facets"]["version"]["datasetVersion"] == "2"
    fields = outputs["segments"]["facets"]["columnLineage"]["fields"]["marker"]["inputFields"]
    assert [(field["name"], field["field"]) for field in fields] == [
        (source["name"], "amount"),
        (source["name"], "items"),
    ]
    assertions = check["inputs"][0]["inputFacets"]["dataQualityAssertions"]["assertions"]
    assert ("expect_boundaries_to_fit_recent_data", True) in [(a["assertion"], a["success"]) for a in assertions]


def test_openlineage_gets_the_results_of_a_check_that_failed(story):
    def failure():
        events = map(json.loads, story.lineage.read_text().splitlines())
        return [event for event in events if (event["job"]["name"], event["eventType"]) == ("strict.check", "FAIL")]

    [event] = story.server.wait_for(failure, "the event", seconds=60)
    fit = event["inputs"][0]["inputFacets"]["dataQualityAssertions"]["assertions"][0]
    assert (fit["assertion"], fit["success"], fit["severity"]) == (
        "expect_boundaries_to_fit_recent_data",
        False,
        "error",
    )


def test_secrets_reach_the_profile_and_no_file_of_airflow_or_dbt(story):
    assert states(story.server, "misconfigured")["build"] == "failed"
    [log] = story.server.home.glob("logs/dag_id=misconfigured/*/task_id=order_size.build/*.log")
    assert "***" in log.read_text()  # DuckDB's error quotes the setting, which held a secret
    files = [path for folder in (story.server.home, story.shop.dir) for path in folder.rglob("*") if path.is_file()]
    assert story.server.home / "airflow.db" in files
    assert [path for path in files for secret in (PASSWORD, TOKEN) if secret.encode() in path.read_bytes()] == []
