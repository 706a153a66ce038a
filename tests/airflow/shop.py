"""A small dbt project of orders, with faults on chosen days."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from tests.support.sandbox import Sandbox

ROWS_A_DAY = 400


def day(number):
    """Days count from 1 January 2024, which is day 0."""
    return datetime(2024, 1, 1) + timedelta(days=number)


def make_orders(days=70, *, missing=None, drift_from=None, double_from=None):
    """`missing` maps a column to the days on which half its values are.

    Amounts creep up by 2% a day from `drift_from`, and double from `double_from`.
    """
    random = np.random.default_rng(0)
    number = np.repeat(np.arange(days), ROWS_A_DAY)
    orders = pd.DataFrame({"amount": random.lognormal(3, 0.5, len(number)), "items": random.random(len(number))})
    orders["ordered_at"] = pd.Timestamp(day(0)) + pd.to_timedelta(number, "D")
    for column, faulty in (missing or {}).items():
        orders.loc[np.isin(number, list(faulty)) & (random.random(len(number)) < 0.5), column] = None
    if drift_from is not None:
        orders["amount"] *= 1 + 0.02 * np.maximum(number - drift_from + 1, 0)
    if double_from is not None:
        orders.loc[number >= double_from, "amount"] *= 2
    return orders


class Shop(Sandbox):
    def __init__(self, folder):
        super().__init__(folder)
        self.define("order_size", "orders", attributes=["amount", "items"], time="ordered_at")

    def load(self, days=70, **faults):
        self.load_frame("orders", make_orders(days, **faults))

    def run(self, *days):
        """Build and judge as of the start of each day, with no Airflow."""
        with self.open("order_size") as segmentation:
            for number in days:
                segmentation.run(day(number))

    def version_times(self):
        with self.open("order_size") as segmentation:
            return list(segmentation.tables.versions()["as_of"])

    def never_finish(self):
        """Add a model to the segmentation's build whose query runs for hours."""
        endless = "select sum(hash(range)) as total from range(1e13::bigint)"
        self.write("models/endless.sql", "{{ config(materialized='table', tags='quartiles_order_size') }}" + endless)
