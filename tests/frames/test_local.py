"""The macros give the same tables in plain Jinja as in dbt."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from quartiles.errors import InputError, RunError
from quartiles.pipeline.picking import picked_slices
from quartiles.pipeline.segmentation import Segmentation
from quartiles.warehouse.interface import ROW_NUMBER

SETTINGS = {"attributes": ["amount", "plan:category"], "time": "ordered_at"}


def orders():
    random = np.random.default_rng(0)
    times = pd.date_range("2024-01-01", periods=40 * 48, freq="30min")
    amounts = random.lognormal(3, 0.5, len(times)) * np.where(times.day_of_year == 37, 100, 1)
    return pd.DataFrame({"ordered_at": times, "amount": amounts, "plan": random.choice(["a", "b"], len(times))})


def outcome(segmentation):
    segmentation.run(datetime(2024, 2, 1))
    verdicts = segmentation.run(datetime(2024, 2, 9)).verdicts
    alerts = [(alert.batch, alert.kind, alert.label, alert.observed) for v in verdicts for alert in v.alerts]
    return segmentation.tables.grid(), segmentation.tables.clusters()[["marker", "label", "rows"]].to_dict(), alerts


def test_runs_give_what_they_give_through_dbt(local, sandbox):
    sandbox.load_frame("orders", orders())
    sandbox.define("shop", "orders", **SETTINGS)
    with sandbox.open("shop") as segmentation:
        expected = outcome(segmentation)

    local.database.register("orders", orders())
    local.define("shop", "orders", **SETTINGS)
    assert outcome(Segmentation(local, "shop")) == expected
    assert expected[-1], "the day in cents must raise an alert"


def test_a_guard_is_bad_input_and_a_failed_query_is_not(local):
    local.define("shop", "orders", attributes=["amount:third"])
    with pytest.raises(InputError, match="The attribute 'amount' has the unknown grain 'third'"):
        Segmentation(local, "shop")
    with pytest.raises(RunError, match="orders"):
        local.query("select * from orders")


@pytest.mark.parametrize(("every", "picked"), [("day", ["channel", "store"]), ("hour", ["channel"])])
def test_many_batches_allow_only_slices_of_few_values(local, every, picked):
    rows = f"""
        select i as {ROW_NUMBER}, timestamp '2024-01-01' + to_minutes(i * 10) as sold_at, i as amount,
          hash(i) % 3 as channel, hash(i + 0.5) % 200 as store
        from range(15000) as numbers(i)
    """
    definition = {"attributes": ["amount"], "time": "sold_at", "every": every, "group_by": []}
    assert picked_slices(local, rows, definition) == picked
