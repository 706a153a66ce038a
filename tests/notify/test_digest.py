import html

from airflow.providers.slack.notifications.slack_webhook import SlackWebhookNotifier

from quartiles.airflow.digest import MAX_CHARACTERS, make_digest
from quartiles.core.alerts import Alert
from quartiles.core.regions import Region
from quartiles.pipeline.delivery import Notice
from tests.airflow.shop import day

MARKUP = "plan is <b>R&D</b> <!channel> ``` {{ 6 * 7 }}"


def notice(alert_id="a", label="amount missing", sql="select 1"):
    alert = Alert(alert_id, "share_shift", "warning", "opened", 1, day(1), day(1), Region(), "XF", label, 9, 1, sql=sql)
    return Notice(alert_id, "opened", "warning", alert)


def test_a_value_that_looks_like_markup_stays_text():
    digest = make_digest("plans", [notice(label=MARKUP, sql=f"select '{MARKUP}'")])
    assert digest.text.count(MARKUP) == html.unescape(digest.html).count(MARKUP) == 2
    assert "<b>" not in digest.html and "<" not in digest.slack and digest.slack.count("```") == 2
    assert digest.subject == "[warning] plans: 1 opened"


def test_a_value_that_looks_like_a_template_is_not_rendered():
    notifier = SlackWebhookNotifier(text="{{ digest }}")
    notifier.render_template_fields({"digest": make_digest("plans", [notice(label=MARKUP)], "slack")})
    assert "{{ 6 * 7 }}" in notifier.text and "&lt;!channel&gt;" in notifier.text


def test_a_long_digest_counts_what_it_leaves_out():
    digest = make_digest("plans", [notice(str(number), "x" * 5000, "y" * 5000) for number in range(500)])
    shown = digest.count("Opened: share_shift")
    assert shown > 0 and f"And {500 - shown} more." in digest and len(digest) < 1.1 * MAX_CHARACTERS
    assert len(digest.alerts) == 500
