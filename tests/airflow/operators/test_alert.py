import html
import re

import pytest

from quartiles.pipeline import triage
from tests.airflow.shop import day

pytestmark = pytest.mark.slow
BOTH = """
routes = [Route('slack', SLACK), Route('mail', MAIL)]
QuartilesTaskGroup('order_size', project_dir=PROJECT, check=None, routes=routes)
"""


def test_a_cause_of_five_days_gives_one_message_as_it_opens_and_one_as_it_resolves(shop, dags, inboxes):
    shop.load(missing={"amount": range(40, 45)})
    shop.run(40)
    dag = dags.define(shop.dir, BOTH)
    sent, events = {}, {}
    for number in (41, 44, 46, 47):
        run = dags.run(dag, day(number))
        assert run.run.state == "success"
        sent[number], events[number] = (len(inboxes.mail), len(inboxes.slack)), run.events("order_size_alerts")

    assert sent == {41: (1, 1), 44: (1, 1), 46: (2, 2), 47: (2, 2)}
    (opening, page), (closing, _) = inboxes.mail
    assert (opening, closing) == ("[critical] order_size: 1 opened", "[resolved] order_size: 1 resolved")
    assert "amount missing" in inboxes.slack[0] and "Resolved: share_shift" in inboxes.slack[1]
    with shop.open("order_size") as segmentation:
        alert = segmentation.journal.alerts()[0]
        rows = segmentation.project.query(html.unescape(re.search("<pre>(.*)</pre>", page, re.DOTALL)[1]))
    assert len(rows) == alert.observed and f"{alert.observed} rows" in page and alert.id in page
    assert f"/quartiles/dags/{dag.dag_id}/order_size#alert-{alert.id}" in inboxes.slack[0]
    assert {
        number: [(e["version"], e["opened"], e["resolved"]) for e in found] for number, found in events.items() if found
    } == {
        41: [(1, [alert.id], [])],
        46: [(1, [], [alert.id])],
    }


def test_a_retry_sends_what_failed_and_not_what_was_delivered(shop, dags, inboxes):
    shop.load(missing={"amount": [40]})
    shop.run(40)
    inboxes.slack_refusals = 2
    run = dags.run(dags.define(shop.dir, BOTH), day(41))

    assert (run.run.state, run.task("alert").try_number) == ("success", 3)
    assert (len(inboxes.mail), len(inboxes.slack), len(run.events("order_size_alerts"))) == (1, 1, 1)


def test_an_alert_that_every_try_failed_to_send_arrives_in_a_later_run_though_it_is_over(shop, dags, inboxes):
    shop.load(missing={"amount": [40]})
    shop.run(40)
    dag = dags.define(shop.dir, BOTH)
    inboxes.slack_refusals = 4
    assert dags.run(dag, day(41)).states["alert"] == "failed"
    assert (len(inboxes.mail), inboxes.slack) == (1, [])

    later = dags.run(dag, day(43))
    [message] = inboxes.slack
    assert "Came and went: share_shift" in message and "2024-02-10" in message and "resolved 2024-02-11" in message
    assert len(inboxes.mail) == 2 and len(later.events("order_size_alerts")) == 1


def test_routes_take_their_own_severities_and_a_mute_spares_other_patterns(shop, dags, inboxes):
    shop.load(missing={"amount": [40], "items": [42]})
    shop.run(40)
    with shop.open("order_size") as segmentation:
        triage.mute(segmentation, "XF", day(60))
    routes = "[Route('mail', MAIL, ['info', 'warning']), Route('slack', SLACK, ['critical'])]"
    dag = dags.define(shop.dir, f"QuartilesTaskGroup('order_size', project_dir=PROJECT, check=None, routes={routes})")
    for number in (41, 43):
        dags.run(dag, day(number))

    [message] = inboxes.slack
    assert "items missing" in message and "amount missing" not in message and inboxes.mail == []
    with shop.open("order_size") as segmentation:
        assert {listed.alert.pattern for listed in triage.list_alerts(segmentation)} == {"XF", "FX"}
