"""The report in a real API server."""

import json
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.airflow.server import AirflowServer
from tests.support.orders import day, orders
from tests.support.sandbox import Sandbox

SECRET = "warehouse"  # the database file's name, which the profile can learn only from the connection
DAGS = """
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG
from quartiles.airflow import QuartilesBuildOperator, QuartilesTaskGroup

where = {"project_dir": "project", "conn_id": "duck"}
with DAG("one"):
    QuartilesTaskGroup("sizes", **where)
with DAG("several"):
    QuartilesBuildOperator(task_id="unreadable", segmentation="sizes", project_dir="project", conn_id="wrong")
    QuartilesBuildOperator(task_id="elsewhere", segmentation="<b>far</b>", project_dir="absent")
with DAG("templated", params={"name": "sizes"}):
    QuartilesBuildOperator(task_id="build", segmentation="{{ params.name }}", **where)
with DAG("plain"):
    EmptyOperator(task_id="nothing")
"""
#: Airflow's simple auth manager knows roles alone. This one hides a DAG from one user, as other managers can.
AUTH_MANAGER = """
from airflow.api_fastapi.auth.managers.simple.simple_auth_manager import SimpleAuthManager

class PerDag(SimpleAuthManager):
    def is_authorized_dag(self, *, user, details=None, **others):
        is_hidden = user.get_name() == "viewer" and details is not None and details.id == "one"
        return not is_hidden and super().is_authorized_dag(user=user, details=details, **others)
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with AirflowServer(tmp_path_factory.mktemp("airflow")) as server:
        sandbox = Sandbox(server.home / "dags" / "project")
        sandbox.load_frame("orders", orders(10))
        sandbox.define("sizes", "orders", attributes=["items", "amount"], time="day")
        with sandbox.open("sizes") as segmentation:
            segmentation.run(day(10))
        path = f"{sandbox.dir}/{{{{ env_var('DBT_ENV_SECRET_PASSWORD') }}}}.duckdb"
        profile = {"target": "dev", "outputs": {"dev": {**sandbox.output, "path": path}}}
        sandbox.write("profiles.yml", json.dumps({"sandbox": profile}))
        server.write_dag("dags", DAGS)
        (server.home / "dags" / ".airflowignore").write_text("project/\n")
        (server.home / "config").mkdir()
        (server.home / "config" / "per_dag.py").write_text(AUTH_MANAGER)
        server.env |= {
            "AIRFLOW__CORE__AUTH_MANAGER": "per_dag.PerDag",
            "AIRFLOW_CONN_DUCK": json.dumps({"conn_type": "generic", "password": SECRET}),
            "AIRFLOW_CONN_WRONG": json.dumps({"conn_type": "generic", "password": "no/such/hunter2"}),
        }
        server.start(scheduler=False)
        yield server


@pytest.mark.parametrize("path", ["one", "one/sizes.build", "several", "unknown"])
def test_a_caller_with_no_login_gets_nothing(server, path):
    answer = server.client().get(f"/quartiles/dags/{path}")
    assert (answer.status_code, answer.json()) == (401, {"detail": "Not authenticated"})


def test_a_bad_token_gets_nothing(server):
    answer = server.client().get("/quartiles/dags/one", headers={"Authorization": "Bearer expired"})
    assert answer.status_code in (401, 403)
    assert "sizes" not in answer.text


@pytest.mark.parametrize("path", ["docs", "redoc", "openapi.json"])
def test_the_app_describes_itself_to_nobody(server, path):
    assert server.client().get(f"/quartiles/{path}").status_code == 404


def test_a_user_needs_the_permission_of_that_very_dag(server):
    viewer = server.client("viewer")
    assert viewer.get("/quartiles/dags/several").status_code == 200
    assert viewer.get("/quartiles/dags/one").status_code == 403
    assert viewer.get("/quartiles/dags/one/sizes.build").status_code == 403
    assert viewer.get("/quartiles/dags/several/sizes.build").status_code == 404


def test_several_segmentations_are_listed_as_text(server):
    page = server.api.get("/quartiles/dags/several").text
    assert '<a href="./several/unreadable">sizes</a>' in page
    assert "&lt;b&gt;far&lt;/b&gt;" in page


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("plain", 404, "has no quartiles task"),
        ("templated", 409, "once the task has run"),
        ("several/elsewhere", 409, "holds no dbt_project.yml"),
        ("several/unreadable", 503, "Cannot open the DuckDB database"),
    ],
)
def test_a_page_says_why_there_is_no_report(server, path, status, words):
    answer = server.api.get(f"/quartiles/dags/{path}")
    assert words in answer.text
    assert answer.status_code == status
    assert answer.headers["cache-control"] == "no-store"
    assert "hunter2" not in answer.text


def test_the_report_is_a_tab_of_the_dag_and_templates_have_the_values_of_the_last_run(server, browser):
    server.cli("dags", "test", "templated", day(10).isoformat())
    page = browser.new_page(viewport={"width": 1700, "height": 1000})
    page.set_default_timeout(120_000)
    page.goto(server.url)
    page.locator("input[name=username]").fill("admin")
    page.locator("input[name=password]").fill(server.password)
    page.locator("button[type=submit]").click()
    page.wait_for_url(f"{server.url}/", wait_until="commit")
    page.goto(f"{server.url}/dags/templated")
    page.get_by_role("link", name="Quartiles").click()
    report = page.frame_locator("iframe")
    assert report.locator("h1").inner_text() == "sizes"
    expect(report.locator(".chart.shares svg")).to_have_count(2, timeout=60_000)


def test_other_executors_need_an_administrator_to_turn_the_report_on(server):
    script = """
import asyncio, os
from quartiles.airflow.plugin_app import report_page
print(asyncio.run(report_page("plain", "nothing")).status_code)
os.environ["AIRFLOW__QUARTILES__REPORT_PAGE"] = "true"
print(asyncio.run(report_page("plain", "nothing")).status_code)
"""
    env = server.env | {"AIRFLOW__CORE__EXECUTOR": "CeleryExecutor"}
    done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True, check=True)
    assert [line for line in done.stdout.splitlines() if line.isdigit()] == ["403", "404"]
