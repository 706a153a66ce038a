"""Batches follow the segmentation's own clocks and weeks, whatever the session's time zone and first weekday."""

from datetime import datetime

import pytest

#: Times in UTC, and the Sunday on which their week starts in New York. Its clocks went forward on March 10.
SUNDAYS = {
    "2024-03-03 04:59:59": "02-25",
    "2024-03-03 05:00:00": "03-03",
    "2024-03-10 04:59:59": "03-03",
    "2024-03-10 05:00:00": "03-10",
    "2024-03-11 12:00:00": "03-10",
    "2024-03-17 03:59:59": "03-10",
    "2024-03-17 04:00:00": "03-17",
}


@pytest.mark.parametrize(("type_", "offset"), [("timestamptz", "+00:00"), ("timestamp", "")])
def test_weeks_start_on_sunday_at_local_midnight(sandbox, type_, offset):
    calendar = {"every": "week", "week_start": "sunday", "time_zone": "America/New_York"}
    sandbox.define("s", "t", attributes=["id"], time="happened", fit_batches=2, **calendar)
    with sandbox.open("s") as s:
        rows = [(number, time + offset) for number, time in enumerate(SUNDAYS)]
        sandbox.create(s.project, "t", {"id": "integer", "happened": type_}, rows)
        s.build(datetime(2024, 3, 17, 4), only=["boundaries", "segments"])
        batches = [f"{batch:%m-%d %H:%M}" for _, batch in sandbox.rows(s.project, "s_segments", "id, batch")]
        assert batches == [f"{sunday} 00:00" for sunday in SUNDAYS.values()]
        fit = sandbox.rows(s.project, "s_boundaries", "min(fit_from), max(fit_until), sum(fit_rows)")
        assert fit == [(datetime(2024, 3, 3), datetime(2024, 3, 17), 5)]
