"""Runs under a real scheduler, and then the tab on a real API server. `make test-oldest-airflow` runs this on 3.1."""

import json
import re

import duckdb
import pytest
from playwright.sync_api import expect

from tests.airflow.inboxes import Inboxes
from tests.airflow.runner import dag_file
from tests.airflow.shop import Shop, day
from tests.support.browser import open_browser

pytestmark = pytest.mark.slow
GROUP = "QuartilesTaskGroup('order_size', project_dir=PROJECT, {})"
BUILD = "QuartilesBuildOperator(task_id={0!r}, segmentation={0!r}, project_dir=PROJECT, report='full')\n"
DAGS = {
    "orders": GROUP.format("routes=[Route('mail', MAIL)], recluster=ReclusterRule(param='refit'), approval=True"),
    "several": BUILD.format("basket") + BUILD.format("order_size"),
    "new": GROUP.format(""),
}
#: Airflow's simple auth manager knows roles alone. This one hides a DAG from one user, as other managers can.
AUTH_MANAGER = """
from airflow.api_fastapi.auth.managers.simple.simple_auth_manager import SimpleAuthManager

class PerDag(SimpleAuthManager):
    def is_authorized_dag(self, *, user, details=None, **others):
        is_hidden = user.get_name() != "admin" and details is not None and details.id == "several"
        return not is_hidden and super().is_authorized_dag(user=user, details=details, **others)
"""
PAGE = "/quartiles/dags/orders/order_size"
FIRST_RUN = "asked__2024-02-13T00:00:00+00:00"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop"))
    shop.define("basket", "orders", attributes=["ordered_at:half"], time="ordered_at")
    shop.load(missing={"amount": range(40, 70)})
    shop.run(40)
    return shop


@pytest.fixture(scope="module")
def server(airflow_server, shop):
    server = airflow_server
    for dag_id, tasks in DAGS.items():
        server.write_dag(dag_id, dag_file(dag_id, shop.dir, tasks, "schedule=None"))
    (server.home / "config").mkdir()
    (server.home / "config" / "per_dag.py").write_text(AUTH_MANAGER)
    with Inboxes() as server.inboxes:
        server.env |= server.inboxes.connections | {"AIRFLOW__CORE__AUTH_MANAGER": "per_dag.PerDag"}
        server.start()
        server.wait_for(lambda: server.call("GET", "/dags")["total_entries"] == len(DAGS), "the DAGs to be picked up")
        run(server, "orders", FIRST_RUN, 43)
        run(server, "several", "first", 43)
        yield server


def run(server, dag_id, run_id, number):
    server.call("POST", f"/dags/{dag_id}/dagRuns", json={"dag_run_id": run_id, "logical_date": f"{day(number):%FT%TZ}"})

    def state():
        found = server.call("GET", f"/dags/{dag_id}/dagRuns/{run_id}")["state"]
        return found in ("success", "failed") and found

    assert server.wait_for(state, f"a run of {dag_id}") == "success", f"The logs are in {server.home}."


def forms(client):
    """The hidden fields of each open alert's form."""
    fields = re.findall(r'name="token" value="(\w+)">\s*<input [^>]* value="([^"]+)"', client.get(PAGE).text)
    return [{"token": token, "alert_id": alert_id} for token, alert_id in fields]


def test_the_digest_links_to_the_card_and_the_logs_name_the_critical_alert(server):
    [(_, mail)] = server.inboxes.mail
    address, anchor = re.search(r'href="([^#]+)#([^"]+)"', mail).groups()
    assert address == server.url + PAGE and f'id="{anchor}"' in server.api.get(address).text

    logs = server.home.glob("logs/dag_id=orders/*/task_id=order_size.*/*.log")
    lines = [json.loads(line) for log in logs for line in log.read_text().splitlines()]
    errors = [line["event"] for line in lines if line["level"] == "error"]
    assert errors and all("critical alert" in error for error in errors), errors
    links = server.call("GET", f"/dags/orders/dagRuns/{FIRST_RUN}/taskInstances/order_size.build/links")
    assert links["extra_links"] == {"Quartiles report": address}


def test_the_note_of_the_run_tells_of_the_critical_alert(server):
    if server.call("GET", "/version")["version"] < "3.4":
        pytest.skip("a task can write its run's note from Airflow 3.4")
    note = server.call("GET", f"/dags/orders/dagRuns/{FIRST_RUN}")["note"]
    assert "A critical alert was open" in note and server.api.get(re.search(r"\((.*)\)", note)[1]).is_success


def test_the_report_comes_with_its_age_while_a_task_holds_the_warehouse(server, shop):
    with duckdb.connect(shop.database):
        answer = server.api.get("/quartiles/dags/orders")
    assert re.search("Stored (just now|.* minutes ago)", answer.text) and FIRST_RUN in answer.text
    assert answer.headers["cache-control"] == "no-store"
    assert "script-src 'sha256-" in answer.headers["content-security-policy"]


def test_several_segmentations_are_listed_with_the_gravest_first(server):
    links = re.findall(r'<a href="\./several/(\w+)">([^<]*)', server.api.get("/quartiles/dags/several").text)
    assert [name for name, _ in links] == ["order_size", "basket"]
    assert "critical alert" in links[0][1] and "no alert open" in links[1][1]


def test_before_a_first_run_the_tab_says_what_to_do(server):
    assert "Trigger the DAG" in server.api.get("/quartiles/dags/new").text


@pytest.mark.parametrize("path", ["orders", "orders/order_size", "unknown"])
def test_a_caller_with_no_login_gets_nothing(server, path):
    answer = server.client().get(f"/quartiles/dags/{path}")
    assert (answer.status_code, answer.json()) == (401, {"detail": "Not authenticated"})
    assert server.client().get(f"/quartiles/dags/{path}", headers={"Authorization": "Bearer old"}).is_client_error


@pytest.mark.parametrize("path", ["docs", "redoc", "openapi.json"])
def test_the_app_describes_itself_to_nobody(server, path):
    assert server.client().get(f"/quartiles/{path}").status_code == 404


def test_a_user_needs_the_permission_of_that_very_dag(server):
    user = server.client("user")
    assert user.get("/quartiles/dags/orders").status_code == 200
    assert [user.get(f"/quartiles/dags/several{path}").status_code for path in ("", "/basket")] == [403, 403]
    assert user.get("/quartiles/dags/orders/basket").status_code == 404
    decision = {**forms(user)[0], "action": "accept"}
    assert user.post("/quartiles/dags/several/order_size", data=decision).status_code == 403


def test_a_reader_has_no_controls_and_a_wrong_form_is_refused(server):
    viewer, user = server.client("viewer"), server.client("user")
    decision = {**forms(user)[0], "action": "accept"}
    assert forms(viewer) == [] and viewer.post(PAGE, data=decision).json() == {"detail": "Forbidden"}
    wrong = [
        {"token": "stale"},
        {"alert_id": "absent"},
        {"action": "delete"},
        {"action": "mute", "until": "2020-01-01"},
    ]
    assert [user.post(PAGE, data=decision | change).status_code for change in wrong] == [403, 409, 422, 422]
    assert server.call("GET", "/variables")["variables"] == []


def test_a_person_triages_in_the_browser_and_the_next_run_records_who_did(server, shop):
    alert_id = forms(server.api)[0]["alert_id"]
    with open_browser() as browser:
        page = browser.new_page(viewport={"width": 1700, "height": 1100}, color_scheme="null")
        page.set_default_timeout(60_000)
        page.goto(f"{server.url}{PAGE}#alert-{alert_id}")
        page.locator("input[name=username]").fill("user")
        page.locator("input[name=password]").fill(server.password)
        page.locator("button[type=submit]").click()
        page.wait_for_url(lambda url: "login" not in url, wait_until="commit")
        page.evaluate("localStorage.theme = 'dark'")
        page.goto(f"{server.url}/dags/orders/runs/{FIRST_RUN}")
        page.locator("a[href$='plugin/quartiles-run']").click()
        report = page.frame_locator("iframe")
        for button in ("Acknowledge", "Mute until", "Accept"):
            card = report.locator(f"[id='alert-{alert_id}']")
            card.evaluate("card => card.open = true")
            card.get_by_label("Note").fill("<b>known</b>")
            card.get_by_role("button", name=button).click()
            expect(card.get_by_role("status").last).to_contain_text(re.compile(f"{button[:4]}.* by user"))
        assert card.evaluate("() => matchMedia('(prefers-color-scheme: dark)').matches")

    run(server, "orders", "second", 44)
    with shop.project() as project:
        rows = shop.rows(project, "order_size_journal", "entry, note", "recorded_by = 'user'")
    assert rows == [(entry, "<b>known</b>") for entry in ("acknowledged", "alert", "muted")]
    assert server.call("GET", "/variables")["variables"] == []
    assert alert_id not in [form["alert_id"] for form in forms(server.api)]
    earlier = server.api.get(PAGE, params={"run_id": FIRST_RUN}).text
    assert "A later run has stored a newer report" in earlier and 'name="token"' not in earlier
