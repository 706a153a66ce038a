from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from airflow.providers.slack.notifications.slack_webhook import SlackWebhookNotifier
from airflow.providers.smtp.notifications.smtp import SmtpNotifier

from quartiles.airflow import ReclusterRule, Route
from quartiles.errors import InputError
from quartiles.pipeline.digest import Digest


@pytest.mark.parametrize(
    ("schedule", "as_of", "zone", "expected"),
    [
        ("@monthly", datetime(2024, 3, 1), UTC, datetime(2024, 3, 1)),
        ("@monthly", datetime(2024, 2, 29, 23, 59, 59), UTC, datetime(2024, 2, 1)),
        ("@monthly", datetime(2024, 2, 29, 23), ZoneInfo("Europe/Berlin"), datetime(2024, 2, 29, 23)),
        (timedelta(days=7), datetime(2024, 3, 8), UTC, datetime(2024, 3, 1, 0, 0, 1)),
    ],
)
def test_boundaries_from_before_the_last_scheduled_time_are_due(schedule, as_of, zone, expected):
    assert ReclusterRule(schedule=schedule).scheduled_at(as_of, zone) == expected


@pytest.mark.parametrize(
    "rule",
    [
        {},
        {"schedule": "monthly"},
        {"schedule": 30},
        {"schedule": timedelta(0)},
        {"drift_batches": 0},
        {"drift_batches": True},
        {"param": True},
    ],
)
def test_a_wrong_rule_is_refused(rule):
    with pytest.raises(InputError):
        ReclusterRule(**rule)


@pytest.mark.parametrize(
    "wrong",
    [{"channel": "asset"}, {"notifier": print}, {"severities": "critical"}, {"severities": []}, {"max_characters": 0}],
)
def test_a_wrong_route_is_refused(wrong):
    with pytest.raises(InputError):
        Route(**{"channel": "mail", "notifier": SmtpNotifier(to="team@example.com"), **wrong})


def test_a_value_that_looks_like_a_template_is_not_rendered():
    notifier = SlackWebhookNotifier(text="{{ digest }}")
    notifier.render_template_fields({"digest": Digest.of({"slack": "plan is {{ 6 * 7 }}"}, "slack")})
    assert notifier.text == "plan is {{ 6 * 7 }}"
