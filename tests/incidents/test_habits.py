"""Tables whose batches always change a little after their verdict stay quiet, and are still watched."""

import pytest

from quartiles.pipeline import triage
from tests.incidents.shop import Shop, day, on, slow_but

#: What the source holds on the day `{now}`.
HABITS = {
    "rows come late": "select * from raw where t < {now} - interval 1 day or id % 10 < 6",
    "a column fills in": "select * replace (if(t < {now} - interval 3 day, fee, null) as fee) from raw",
    "values change": "select * replace (if(t < {now} - interval 2 day and id % 4 = 0, 1, items) as items) from raw",
    "a window of 30 days": "select * from raw where t >= {now} - interval 30 day",
    "a window of 7 days": "select * from raw where t >= {now} - interval 7 day",
}


@pytest.mark.parametrize("habit", slow_but(["a column fills in"], HABITS))
def test_a_habit_is_quiet_and_hides_no_bad_deploy(local, habit):
    shop = Shop(local, length=55)
    for number in [*range(40, 49), 52, 53]:
        shop.deploy(HABITS[habit].format(now=on(number)))
        shop.run(number)
    assert shop.alerts() == []

    shop.deploy(
        f"select * replace (amount * if(id % 5 = 0, 100, 1) as amount) from ({HABITS[habit].format(now=on(54))})"
    )
    shop.run(54)
    assert sorted(alert.kind for alert in shop.open_alerts()) == ["restated", "share_shift"]


def test_a_fault_that_was_mended_once_alerts_when_it_comes_again(local):
    shop = Shop(local, length=50)
    shop.run(40)
    for number in (41, 44, 47):
        shop.deploy(f"select * replace (if(t = {on(number - 1)}, null, fee) as fee) from raw")
        shop.run(number)
        assert len(shop.open_alerts()) == 1
        shop.deploy()
        shop.run(number + 1)
    assert [alert.status for alert in shop.alerts()] == ["resolved"] * 3


@pytest.mark.slow
def test_a_table_that_is_rewritten_every_day_is_quiet_once_that_is_accepted(local):
    shop = Shop(local, length=48)
    for number in range(40, 48):
        shop.deploy(f"select * replace (1 + (items + {number}) % 20 as items) from raw")
        shop.run(number)
        for alert in shop.open_alerts():
            triage.accept(shop.segmentation, alert.id)
    assert [(alert.kind, alert.opened) for alert in shop.alerts()] == [("restated", day(40))]


@pytest.mark.slow
def test_a_window_is_quiet_while_an_alert_has_runs_read_further_back(local):
    shop = Shop(local, length=58)
    local.execute(f"delete from raw where t >= {on(40)} and id % 3 > 0")
    for number in (40, 41, 48, 54, 56, 57):
        shop.deploy(f"select * from raw where t >= {on(number - 14)}")
        shop.run(number)
    assert [alert.kind for alert in shop.alerts()] == ["volume"]
