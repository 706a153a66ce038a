"""Batches on the clocks of a time zone. The standard library's zones are the oracle."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

from quartiles.pipeline.segmentation import Segmentation
from tests.support.shop import EVENTS, day, orders

#: Both changes of the clocks in each zone: by an hour, at midnight, by half an hour, and with a negative saving.
CHANGES = {
    "America/New_York": ["2024-03-10", "2024-11-03"],
    "America/Havana": ["2024-03-10", "2024-11-03"],
    "Australia/Lord_Howe": ["2024-04-06", "2024-10-05"],
    "Europe/Dublin": ["2024-03-31", "2024-10-27"],
}


def batch_of(instant, zone, every):
    local = instant.replace(tzinfo=UTC).astimezone(ZoneInfo(zone)).replace(tzinfo=None, minute=0, fold=0)
    midnight = local.replace(hour=0)
    return {"hour": local, "day": midnight, "week": midnight - timedelta(days=(local.weekday() + 1) % 7)}[every]


@pytest.mark.parametrize("zone", CHANGES)
@pytest.mark.parametrize("every", ["hour", "day", "week"])
def test_batches_their_periods_and_their_ends_agree_with_the_clocks(local, zone, every):
    steps = [timedelta(minutes=30 * step) for step in range(-8, 44)]
    times = [datetime.fromisoformat(change) + step for change in CHANGES[zone] for step in steps]
    local.database.register("orders", pd.DataFrame({"t": times, "amount": range(len(times))}))
    local.define("s", "orders", attributes=["amount"], time="t", every=every, time_zone=zone, week_start="sunday")
    segmentation = Segmentation(local, "s")
    segmentation.build(datetime(2025, 1, 1), only=["boundaries", "segments"])
    expected = [batch_of(time, zone, every) for time in times]
    assert local.query("select batch from s_segments order by t")["batch"].tolist() == expected

    definition = segmentation.definition
    assert [definition.complete_until(time) for time in times[::3]] == expected[::3]
    settings = local.macro("_with_columns", definition=definition.settings)
    for batch, rows in Counter(expected).items():
        source = local.macro("_source", definition=settings, since=batch, until=definition.batch_start(batch, 1))
        assert local.query(f"select count(*) from {source}").iloc[0, 0] == rows, batch


def test_a_row_dated_in_the_year_one_adds_no_batches(local):
    local.execute(f"create table orders as {orders(1, 20)}; insert into orders values (1, '0001-01-01', 5, 5)")
    local.define("s", "orders", **EVENTS, every="hour", time_zone="Asia/Tokyo")
    segmentation = Segmentation(local, "s")
    segmentation.run(day(20))
    assert len(segmentation.run(day(21)).verdicts) == 24
    assert local.query("select sum(row_count) from s_clusters").iloc[0, 0] == 801
