"""A shop's orders in a warehouse without dbt, and the things that happen to them."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from quartiles.pipeline import triage
from quartiles.pipeline.segmentation import Segmentation


def day(number, hours=0):
    return datetime(2024, 1, 1) + timedelta(days=number, hours=hours)


def sales(times, rows, seed=0):
    """About `rows(time)` orders at each of `times`. `fee` is about a tenth of `amount`, and `items` is independent."""
    random = np.random.default_rng(seed)
    at = pd.DatetimeIndex(times).repeat(random.poisson([rows(time) for time in times]))
    amount = random.lognormal(3, 0.6, len(at)).round(4)
    return pd.DataFrame(
        {
            "id": np.arange(len(at)),
            "t": at,
            "amount": amount,
            "fee": (amount * random.uniform(0.09, 0.11, len(at))).round(3),
            "items": random.integers(1, 21, len(at)),
            "store": random.choice(["Leeds", "York", "Hull", "Bath"], len(at), p=[0.4, 0.3, 0.2, 0.1]),
        }
    )


def days(count):
    return [day(number) for number in range(count)]


def on(number):
    """A day as an SQL literal."""
    return f"timestamp '{day(number)}'"


def slow_but(quick, cases):
    """`cases` as parameters, of which only those in `quick` run in `make test`."""
    return [pytest.param(case, marks=() if case in quick else pytest.mark.slow) for case in cases]


def opened(events, since=datetime.min, until=datetime.max):
    return [event.batch for event in events if event.status == "opened" and since <= event.batch <= until]


class Shop:
    """The source `orders` is a view of the table `raw`, so that a deploy can change every row at once."""

    def __init__(self, local, frame=None, length=70, **settings):
        self.local = local
        self.settings = {"attributes": ["amount", "fee", "items"], "time": "t"}
        frame = sales(days(length), lambda _: 200) if frame is None else frame
        local.database.register("frame", frame)
        local.execute("create table raw as select * from frame")
        self.deploy()
        self.define(**settings)

    def define(self, table="orders", **settings):
        self.settings |= settings
        self.local.define("shop", table, **self.settings)
        self.segmentation = Segmentation(self.local, "shop")

    def deploy(self, query="select * from raw"):
        self.local.execute(f"create or replace view orders as {query}")

    def run(self, number, hours=0, **options):
        return self.segmentation.run(day(number, hours), **options)

    def alerts(self):
        """The latest event of each alert that is more than information, oldest first."""
        latest = [item.alert for item in triage.list_alerts(self.segmentation)]
        return sorted((alert for alert in latest if alert.severity != "info"), key=lambda alert: alert.opened)

    def open_alerts(self):
        return [alert for alert in self.alerts() if alert.is_open]

    def events(self):
        """Every event of those alerts, in order."""
        return [alert for alert in self.segmentation.journal.alerts() if alert.severity != "info"]

    def assert_queries_agree(self, alerts):
        """Each alert's SQL selects as many rows as the alert says."""
        assert alerts
        assert [self.count(f"({alert.sql})") for alert in alerts] == [alert.observed for alert in alerts]

    def count(self, relation):
        return int(self.local.query(f"select count(*) from {relation}").iloc[0, 0])
