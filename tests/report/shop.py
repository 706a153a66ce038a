"""A shop's orders with known faults and awkward names, and its reports at several times."""

from dataclasses import dataclass

import numpy as np

from quartiles.pipeline import triage
from quartiles.pipeline.segmentation import Segmentation
from quartiles.report.page import render_report
from quartiles.warehouse.local import LocalWarehouse, connect
from tests.support.orders import day, orders, with_bad_join

AMOUNT = "a.b[0] </script><img src=x> {{ 6*7 }} " + "a_very_long_name_" * 4
LEVEL = "<!--<script>'\\&amp;"
SEGMENT = "<u>small</u>"
TITLE = "</title><u>Orders"


@dataclass(frozen=True)
class Shop:
    warehouse: LocalWarehouse
    pages: dict[str, str]


def warehouse_with(**frames):
    warehouse = LocalWarehouse(connect())
    for name, frame in frames.items():
        warehouse.database.from_df(frame).create(name)
    return warehouse


def build_shop():
    """Day 33 has no orders, and day 39 has twenty from a bad join."""
    frame = orders(40)
    frame = with_bad_join(frame, frame["day"] == day(39), 20)[frame["day"] != day(33)]
    frame = frame.assign(
        plan=np.where(frame["id"] % 3, "basic", LEVEL), email=[f"user{n}@example.com" for n in frame["id"]]
    )
    warehouse = warehouse_with(orders=frame.rename(columns={"amount": AMOUNT}))
    warehouse.define(
        "sizes",
        "orders",
        attributes=["items", AMOUNT, "plan:category"],
        time="day",
        segments={SEGMENT: "Q1FF", "half": "H1FF"},
        monitor={"watch": [{"pattern": "Q1Q4F", "max_rows": 0}]},
        rare_share=0.01,
    )
    sizes = Segmentation(warehouse, "sizes")
    sizes.build(day(30))
    sizes.run(day(38))
    pages = {"calm": render_report(sizes, as_of=day(38)), "stopped": render_report(sizes)}
    sizes.run(day(40))
    pages["open"] = render_report(sizes, title=TITLE, as_of=day(40))
    pages["rows"] = render_report(sizes, example_rows=2, as_of=day(40))
    triage.mute(sizes, "FFF", day(50))
    sizes.build(day(40), recluster=True)
    pages["reclustered"] = render_report(sizes, as_of=day(40))
    return Shop(warehouse, pages)
