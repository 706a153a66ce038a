"""`run` and `check` as cron calls them: on a whole project, with servers on loopback to notify."""

import json

import pytest
from apprise import Apprise
from click.testing import CliRunner

from quartiles.cli.main import quartiles
from quartiles.pipeline import triage
from tests.airflow.inboxes import Inboxes
from tests.airflow.shop import Shop, day

pytestmark = pytest.mark.slow

SECRET = "correct-horse-battery"


@pytest.fixture(scope="module")
def _fitted(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop"))
    shop.define("basket", "orders", attributes=["items"], time="ordered_at")
    shop.load(missing={"amount": [40, 41]})
    assert call(shop, "run", "--as-of", day(40)).exit_code == 0
    return shop, shop.database.read_bytes()


@pytest.fixture
def shop(_fitted):
    """`order_size` has a fault on days 40 and 41, and `basket` has none."""
    shop, database = _fitted
    shop.database.write_bytes(database)
    return shop


@pytest.fixture
def inboxes(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Inboxes() as inboxes:
        yield inboxes


def call(shop, *arguments, **variables):
    arguments = [*map(str, arguments), f"--project-dir={shop.dir}"]
    return CliRunner().invoke(quartiles, arguments, env=variables, catch_exceptions=False)


def test_each_url_hears_once_of_an_opening_and_an_end_and_a_failed_send_is_made_up(shop, inboxes):
    hook = f"json://127.0.0.1:{inboxes.http_port}/{SECRET}"
    urls = f"{hook}, mailto://127.0.0.1:{inboxes.smtp_port}?from=cron@example.com&to=team@example.com"
    inboxes.slack_refusals = 1
    refused = call(shop, "run", "order_size", "--as-of", day(41), QUARTILES_NOTIFY=urls)
    assert (refused.exit_code, len(inboxes.mail), inboxes.slack) == (1, 1, [])
    assert "Could not send to json:" in refused.stderr and SECRET not in refused.output

    for number in (42, 44):
        assert call(shop, "run", "order_size", "--as-of", day(number), QUARTILES_NOTIFY=urls).exit_code == 0
    subjects = ["[critical] order_size: 1 opened", "[resolved] order_size: 1 resolved"]
    assert [subject for subject, _ in inboxes.mail] == [text.splitlines()[0] for text in inboxes.slack] == subjects
    assert "<pre>select" in inboxes.mail[0][1]


def test_a_url_is_in_no_file_and_no_output(shop, inboxes):
    url = f"json://cron:{SECRET}@127.0.0.1:{inboxes.http_port}/"
    done = shop.cli("run", "order_size", "--as-of", day(41), "--notify", url)
    assert (done.returncode, len(inboxes.slack), SECRET in done.stdout + done.stderr) == (0, 1, False)
    files = [path for folder in ("logs", "target") for path in (shop.dir / folder).rglob("*") if path.is_file()]
    assert shop.dir / "logs" / "dbt.log" in files
    assert [path for path in files if SECRET.encode() in path.read_bytes()] == []
    with shop.project() as project:
        assert SECRET not in project.query("select * from order_size_journal").to_csv()


@pytest.mark.parametrize("arguments", [[f"nothing://{SECRET}"], ["json://127.0.0.1", f"json://127.0.0.1/{SECRET}"]])
def test_a_wrong_url_is_refused_unseen(shop, arguments):
    done = shop.cli("run", "--notify", *arguments)
    assert (done.returncode, "URL" in done.stderr, SECRET in done.stderr) == (2, True, False)


def test_slack_gets_one_message_with_whole_code_blocks(shop, inboxes, monkeypatch):
    monkeypatch.setattr(
        type(Apprise.instantiate("slack://T1/B2/C3")), "webhook_url", f"http://127.0.0.1:{inboxes.http_port}"
    )
    assert call(shop, "run", "order_size", "--as-of", day(41), "--notify", "slack://T1/B2/C3").exit_code == 0
    [text] = inboxes.slack
    assert text.startswith("*[critical] order_size") and text.count("```") == 2
    assert "&gt;=" in text and "&amp;" not in text


def test_fail_on_lasts_while_the_alert_is_open_and_unmuted(shop):
    first = call(shop, "run", "--as-of", day(41), "--fail-on", "warning")
    assert first.exit_code == 1 and "1 critical" in first.stdout and "basket" in first.stdout
    assert call(shop, "run", "order_size", "--as-of", day(41), "--fail-on", "critical").exit_code == 1
    with shop.open("order_size") as segmentation:
        triage.mute(segmentation, "XF", day(50))
    assert call(shop, "run", "order_size", "--as-of", day(41), "--fail-on", "critical").exit_code == 0


def test_one_segmentation_that_fails_does_not_stop_the_rest_and_vars_reach_dbt(tmp_path):
    shop = Shop(tmp_path)
    shop.define("broken", "orders", attributes=["absent"], time="ordered_at")
    shop.write("macros/order_size.sql", _with_var((shop.dir / "macros/order_size.sql").read_text()))
    shop.load()
    done = call(shop, "run", "--as-of", day(40), "--vars", "{column: items}", "--json")
    broken, sound = json.loads(done.stdout)["segmentations"]
    assert (done.exit_code, broken["name"], sound["version"], sound["error"]) == (2, "broken", 1, None)
    assert "absent" in broken["error"] and "Error in broken:" in done.stderr


def _with_var(definition):
    changed = definition.replace("'items'", "var('column', 'absent')").replace('"items"', "var('column', 'absent')")
    assert changed != definition
    return changed


def test_check_takes_every_segmentation_and_notifies(shop, inboxes):
    shop.load(double_from=40)
    call(shop, "run", "--as-of", day(62))
    done = call(shop, "check", "--json", "--notify", f"json://127.0.0.1:{inboxes.http_port}")
    found = {own["name"]: own["success"] for own in json.loads(done.stdout)["segmentations"]}
    assert (done.exit_code, found) == (1, {"basket": True, "order_size": False})
    [text] = inboxes.slack
    assert "It also fails the check expect_boundaries_to_fit_recent_data" in text
