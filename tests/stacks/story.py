"""A team's first run and a daily run with a fault in it, for an event table and an entity table, on any engine."""

import random
from datetime import datetime, timedelta

from quartiles.pipeline.segmentation import Segmentation

HISTORY = [
    *(f"{name}_{model}" for name in ("orders", "people") for model in ("boundaries", "boundary_history", "counts")),
    *("orders_journal", "people_journal", "people_moves"),
]
ORDERS = {"ordered_at": "timestamptz", "amount": "double", "profit": "integer", "store": "varchar"}
PEOPLE = {"id": "integer", "spend": "decimal(9,2)", "born": "date", "plan": "varchar", "country": "varchar"}
FAULTY_DAY, ROWS_A_DAY = 15, 12


def day(number):
    return datetime(2024, 1, 1) + timedelta(days=number - 1)


def orders(number):
    rng, factor = random.Random(number), 100 if number == FAULTY_DAY else 1
    return [
        (
            f"{day(number) + timedelta(hours=hour)}+00:00",
            rng.uniform(10, 50) * factor,
            rng.randint(1, 9),
            "ab"[hour % 2],
        )
        for hour in range(ROWS_A_DAY)
    ]


def people(ids):
    return [(n, n * 7 % 31 / 4, day(-n * 99).date(), ["free", "it's paid"][n % 3 == 0], "xy"[n % 2]) for n in ids]


def first_run(sandbox):
    margin = {"name": "margin", "sql": "profit / amount", "grain": "half"}
    events = {"time": "ordered_at", "time_zone": "Europe/Berlin", "slices": ["store"]}
    sandbox.define("orders", "raw_orders", attributes=["amount", margin], bins=True, outlier_score=True, **events)
    entities = {"key": "id", "group_by": ["country"], "min_group_rows": 5, "segments": {"big": "Q4FF"}}
    sandbox.define("people", "raw_people", attributes=["spend", "born:half", "plan:category"], **entities)
    with sandbox.project() as project:
        sandbox.create(
            project, "raw_orders", ORDERS, [row for number in range(1, FAULTY_DAY) for row in orders(number)]
        )
        sandbox.create(project, "raw_people", PEOPLE, people(range(32)))
        for name in ("orders", "people"):
            assert Segmentation(project, name).run(day(FAULTY_DAY)).version == 1
        sandbox.insert(project, "raw_orders", ORDERS, orders(FAULTY_DAY))
        sandbox.insert(project, "raw_people", PEOPLE, people([32]))


def daily_run(sandbox):
    """Return the SQL for the rows of each alert, and how many it should select."""
    with sandbox.project() as project:
        (verdict,) = Segmentation(project, "orders").run(day(FAULTY_DAY + 1)).verdicts
        assert (verdict.batch, verdict.rows) == (day(FAULTY_DAY), ROWS_A_DAY)
        assert verdict.alerts
        assert [verdict.rows for verdict in Segmentation(project, "people").run(day(FAULTY_DAY + 1)).verdicts] == [33]
    return {alert.sql: alert.observed for alert in verdict.alerts}
