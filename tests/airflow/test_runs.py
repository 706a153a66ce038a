from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest
from airflow.sdk import DAG

from quartiles.airflow.runs import as_of, is_about_the_past

SUNDAY = datetime(2024, 3, 3, tzinfo=UTC)


@pytest.mark.parametrize(
    ("interval_end", "expected"),
    [
        (datetime(2024, 3, 1, tzinfo=ZoneInfo("Asia/Tokyo")), datetime(2024, 2, 29, 15)),
        (None, datetime(2024, 3, 3)),
        (SUNDAY + timedelta(days=5), datetime(2024, 3, 3)),
    ],
)
def test_the_as_of_is_the_end_of_the_interval_in_utc_and_never_in_the_future(interval_end, expected):
    assert as_of(SimpleNamespace(data_interval_end=interval_end, run_after=SUNDAY.replace(microsecond=5))) == expected


@pytest.mark.parametrize(
    ("run_type", "schedule", "catchup", "hours_late", "expected"),
    [
        ("backfill", "@daily", False, 0, True),
        ("scheduled", "@daily", True, 25, True),
        ("scheduled", timedelta(days=1), True, 25, True),
        ("scheduled", "@daily", True, 23, False),
        ("scheduled", "@hourly", True, 3, False),
        ("scheduled", "@weekly", True, 100, False),
        ("scheduled", "@weekly", True, 170, True),
        ("scheduled", "@daily", False, 100, False),
        ("manual", "@daily", True, 1000, False),
    ],
)
def test_only_a_backfill_or_an_overtaken_catch_up_is_about_the_past(run_type, schedule, catchup, hours_late, expected):
    dag = DAG("any", schedule=schedule, catchup=catchup, start_date=datetime(2024, 1, 1, tzinfo=UTC))
    times = dict.fromkeys(("data_interval_start", "data_interval_end", "run_after"), SUNDAY)
    run = SimpleNamespace(run_type=run_type, start_date=SUNDAY + timedelta(hours=hours_late), **times)
    assert is_about_the_past(dag, run) is expected
