"""What is sent, given a real journal with verdicts that the tests write."""

import pytest

from quartiles.core.alerts import Alert, Verdict
from quartiles.core.regions import pattern_region
from quartiles.pipeline import triage
from quartiles.pipeline.delivery import Outbox
from quartiles.pipeline.segmentation import Segmentation
from quartiles.warehouse.local import LocalWarehouse, connect
from tests.airflow.shop import day, make_orders

DRIFT_CHECK = {"name": "fit", "observed": "12 points", "expected": "10 points", "severity": "critical"}


@pytest.fixture(scope="module")
def _built():
    with connect() as database:
        local = LocalWarehouse(database)
        database.register("orders", make_orders(40))
        local.define("order_size", "orders", attributes=["amount", "items"], time="ordered_at")
        Segmentation(local, "order_size").run(day(40))
        yield local


@pytest.fixture
def segmentation(_built):
    _built.execute("delete from order_size_journal")
    return Segmentation(_built, "order_size")


def live(segmentation, alert_id, first, end=None, *, last=None, pattern="XF", severity="warning"):
    """Record an alert that opens on day `first`, and resolves on day `end` or is still open on day `last`."""
    for number in range(first, (end or last or first) + 1):
        stand(segmentation, alert_id, first, number, "resolved" if number == end else None, pattern, severity)


def stand(segmentation, alert_id, first, number, status=None, pattern="XF", severity="warning"):
    status = status or ("opened" if number == first else "ongoing")
    region = pattern_region(segmentation.tables.grid(), pattern)
    alert = Alert(alert_id, "share_shift", severity, status, 1, day(number), day(first), region, pattern, "label", 9, 1)
    segmentation.journal.record([Verdict(day(number), 1, 400, (alert,))])


def send(segmentation, channel="mail", *severities, checks=()):
    outbox = Outbox(segmentation, checks)
    notices = outbox.due(channel, *severities)
    outbox.record(channel, notices)
    return [(notice.id, notice.status) for notice in notices]


def test_each_channel_hears_once_of_the_opening_and_once_of_the_end(segmentation):
    stand(segmentation, "a", 40, 40)
    assert send(segmentation) == send(segmentation, "slack") == [("a", "opened")]
    stand(segmentation, "a", 40, 41)
    assert send(segmentation) == []
    stand(segmentation, "a", 40, 42, "resolved")
    assert [send(segmentation), send(segmentation)] == [[("a", "resolved")], []]


def test_the_gravest_opening_comes_first(segmentation):
    live(segmentation, "over", 40, 41, severity="critical")
    live(segmentation, "mild", 41, severity="info")
    live(segmentation, "grave", 42, severity="critical")
    assert [name for name, _ in send(segmentation)] == ["grave", "mild", "over"]


def test_what_came_and_went_between_two_runs_is_told_with_its_first_batch(segmentation):
    assert send(segmentation) == []
    live(segmentation, "a", 40, 42)
    live(segmentation, "b", 60, severity="info")
    [notice] = Outbox(segmentation).due("mail", ["warning"])
    assert (notice.alert.batch, notice.end.batch) == (day(40), day(42))


def test_a_new_channel_hears_of_what_is_open_or_recent_and_never_of_the_rest(segmentation):
    live(segmentation, "old", 40, 41)
    live(segmentation, "recent", 55, 56)
    live(segmentation, "open", 58, last=60)
    assert [send(segmentation), send(segmentation)] == [[("open", "opened"), ("recent", "resolved")], []]


def test_a_backfill_withholds_what_is_over_but_not_what_a_failed_send_owes(segmentation):
    stand(segmentation, "owed", 40, 40)
    Outbox(segmentation).due("mail")
    stand(segmentation, "owed", 40, 41, "resolved")
    live(segmentation, "past", 42, 43)
    live(segmentation, "open", 44)
    live(segmentation, "later", 46, 47)
    Outbox(segmentation).withhold_the_past("mail", day(45))
    assert send(segmentation) == [("open", "opened"), ("owed", "resolved"), ("later", "resolved")]


def test_a_muted_alert_is_silent_to_its_end_and_other_patterns_are_not(segmentation):
    triage.mute(segmentation, "XF", day(42))
    live(segmentation, "muted", 40, 42)
    live(segmentation, "other", 41, pattern="FX")
    assert send(segmentation) == [("other", "opened")]


def test_an_alert_that_outlasts_its_mute_is_sent_then(segmentation):
    triage.mute(segmentation, "XF", day(42))
    live(segmentation, "a", 40, last=41)
    assert send(segmentation) == []
    stand(segmentation, "a", 40, 42)
    assert send(segmentation) == [("a", "opened")]


def test_an_acknowledged_alert_reaches_no_new_channel_and_still_resolves_where_it_was_sent(segmentation):
    stand(segmentation, "a", 40, 40)
    send(segmentation)
    triage.acknowledge(segmentation, "a")
    assert send(segmentation, "slack") == []
    stand(segmentation, "a", 40, 41, "resolved")
    assert (send(segmentation), send(segmentation, "slack")) == ([("a", "resolved")], [])


def test_widening_a_route_does_not_bring_back_the_past(segmentation):
    live(segmentation, "a", 40, 41, severity="info")
    assert send(segmentation, "mail", ["critical"]) == send(segmentation) == []


@pytest.mark.parametrize(("repeat", "count"), [("this run", 1), ("the next run", 0)])
def test_a_retry_may_ask_again_for_what_its_own_run_recorded(segmentation, repeat, count):
    live(segmentation, "a", 40)
    outbox = Outbox(segmentation)
    outbox.record("asset", outbox.due("asset"), note="this run")
    assert len(Outbox(segmentation).due("asset", repeat=repeat)) == count


def test_a_check_is_news_only_when_its_result_changes(segmentation):
    results = [True, False, False, True, True, False]
    sent = [send(segmentation, checks=[{**DRIFT_CHECK, "success": success}]) for success in results]
    assert [[status for _, status in news] for news in sent] == [[], ["opened"], [], ["resolved"], [], ["opened"]]
    assert send(segmentation, "quiet", ["info"], checks=[{**DRIFT_CHECK, "success": False}]) == []


def test_a_channel_hears_again_when_the_severity_rises(segmentation):
    stand(segmentation, "a", 40, 40)
    assert (send(segmentation), send(segmentation, "pager", ["critical"])) == ([("a", "opened")], [])
    stand(segmentation, "a", 40, 41, severity="critical")
    [notice] = Outbox(segmentation).due("mail")
    assert (notice.has_risen, notice.severity) == (True, "critical")
    assert send(segmentation) == send(segmentation, "pager", ["critical"]) == [("a", "opened")]
    assert send(segmentation) == []


def test_an_accepted_alert_is_called_that_and_one_that_a_person_accepted_reaches_no_new_channel(segmentation):
    stand(segmentation, "a", 40, 40)
    send(segmentation)
    triage.accept(segmentation, "a", by="ana")
    assert [send(segmentation), send(segmentation), send(segmentation, "slack")] == [[("a", "accepted")], [], []]


def test_a_failed_check_is_folded_into_the_alert_that_it_repeats(segmentation):
    live(segmentation, "a", 40)
    failed = {**DRIFT_CHECK, "success": False, "alerts": ["a"]}
    [notice] = Outbox(segmentation, [failed]).due("mail")
    assert (notice.id, notice.failed_checks) == ("a", ("fit",))
    assert [send(segmentation, checks=[failed]), send(segmentation, checks=[failed])] == [[("a", "opened")], []]
    assert send(segmentation, checks=[{**DRIFT_CHECK, "success": True}]) == []
    # The alert is a warning, so a channel for critical news has only the check to hear of.
    assert send(segmentation, "pager", ["critical"], checks=[failed]) == [("check:fit", "opened")]
