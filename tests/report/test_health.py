"""When a monitor counts as stopped."""

from datetime import datetime

import pytest

from quartiles.pipeline.health import read_health
from quartiles.pipeline.segmentation import Segmentation
from tests.support.orders import day, orders


@pytest.mark.parametrize(
    ("settings", "last_run", "still_patient", "stopped"),
    [
        # The batch of 12 February is complete on the 13th, and its run gets one more day.
        ({"every": "day"}, "2024-02-12", "2024-02-13T23:00", "2024-02-14T01:00"),
        ({"every": "day", "delay_minutes": 180}, "2024-02-12T03:00", "2024-02-14T02:00", "2024-02-14T04:00"),
        ({"every": "day", "time_zone": "America/New_York"}, "2024-02-12T05:00", "2024-02-14T04:00", "2024-02-14T06:00"),
        ({"every": "week"}, "2024-02-12", "2024-02-25", "2024-02-27"),
    ],
)
def test_an_event_table_is_given_one_batch_of_patience(local, settings, last_run, still_patient, stopped):
    local.database.from_df(orders(44, 30)).create("orders")
    local.define("sizes", "orders", attributes=["items"], time="day", **settings)
    sizes = Segmentation(local, "sizes")
    assert read_health(sizes).state == "unjudged"
    sizes.build(day(35))
    sizes.run(datetime.fromisoformat(last_run))
    assert read_health(sizes, datetime.fromisoformat(still_patient)).state == "clear"
    assert read_health(sizes, datetime.fromisoformat(stopped)).state == "stopped"


def test_an_entity_table_is_held_to_its_own_rhythm(local):
    local.database.from_df(orders(2)).create("people")
    local.define("kinds", "people", attributes=["items"])
    kinds = Segmentation(local, "kinds")
    for number in (0, 7, 14):
        kinds.run(day(number))
    assert [read_health(kinds, day(number)).state for number in (27, 29)] == ["clear", "stopped"]
    assert "nothing after 2024-01-15" in read_health(kinds, day(29)).words
