import html
from dataclasses import replace

import pytest

from quartiles.core.alerts import Alert
from quartiles.core.regions import Region
from quartiles.pipeline.delivery import Notice
from quartiles.pipeline.digest import MAX_CHARACTERS, make_digest
from tests.airflow.shop import day

MARKUP = "plan is <b>R&D</b> <!channel> ``` {{ 6 * 7 }}"


def notice(alert_id="a", label="amount missing", sql="select 1", severity="warning", where=None):
    alert = Alert(alert_id, "share_shift", severity, "opened", 1, day(1), day(1), Region(), "XF", label, 9, 1)
    return Notice(alert_id, "opened", severity, replace(alert, sql=sql, where=where))


def ended(own, status, **more):
    return replace(own, status=status, end=replace(own.alert, status=status, batch=day(3), **more))


def test_a_value_that_looks_like_markup_stays_text():
    digest = make_digest("plans", [notice(label=MARKUP, sql=f"select '{MARKUP}'", where={"plan": MARKUP})])
    assert digest.text.count(MARKUP) == html.unescape(digest.html).count(MARKUP) == 3
    assert "<b>" not in digest.html and "<" not in digest.slack
    assert digest.slack.count("```") == digest.markdown.count("```") == 2
    assert digest.subject == "[warning] plans: 1 opened"


@pytest.mark.parametrize(("style", "limit"), [("slack", 4000), ("text", MAX_CHARACTERS), ("html", MAX_CHARACTERS)])
def test_a_long_digest_fits_its_channel_and_counts_what_it_leaves_out(style, limit):
    digest = make_digest("plans", [notice(str(number), "<" * 100, "y" * 1000) for number in range(500)], style)
    shown = digest.count("Opened: share_shift")
    assert shown > 0 and f"And {500 - shown} more." in digest and len(digest) <= limit
    assert len(digest.alerts) == 500 and digest.count("```") == (2 * shown if style == "slack" else 0)


def test_queries_are_left_out_before_alerts_are_and_the_first_is_the_last_to_go():
    digest = make_digest("plans", [notice(name, sql=name * 1400) for name in "abcde"], "slack")
    assert digest.count("Opened:") == 5 and "a" * 1400 in digest and "e" * 10 not in digest


def test_a_channel_with_room_for_one_line_gets_the_subject():
    assert make_digest("plans", [notice()], max_characters=160) == "[warning] plans: 1 opened"


def test_the_subject_has_the_highest_severity_even_of_what_came_and_went():
    notices = [notice(severity="info"), ended(notice("b"), "resolved")]
    assert make_digest("plans", notices).subject == "[warning] plans: 1 opened, 1 came and went"
    assert make_digest("plans", [replace(notices[1], is_first_news=False)]).subject == "[resolved] plans: 1 resolved"


def test_an_accepted_alert_is_not_called_resolved():
    digest = make_digest("plans", [ended(notice(), "accepted", by="ana", note="New prices.")])
    assert "accepted as the new normal by ana" in digest and "New prices." in digest and "resolved" not in digest


def test_every_style_names_the_slice_and_links_to_the_card():
    digest = make_digest("plans", [notice(where={"store": "north"})], report_url="http://127.0.0.1/plans")
    for message in (digest.text, digest.html, digest.markdown, digest.slack):
        assert "Where: store = north" in message and "http://127.0.0.1/plans#alert-a" in message
