"""What `init` chooses from tables of several shapes."""

import numpy as np
import pandas as pd
import pytest

from quartiles.errors import InputError
from quartiles.pipeline.choosing import Sample, choose

ROWS = 3000
RANDOM = np.random.default_rng(0)
TIMES = pd.date_range("2024-01-01", periods=ROWS, freq="30min")
AMOUNT = RANDOM.lognormal(3, 1, ROWS)


def chosen(given=None, is_key=lambda name: True, **columns):
    frame = pd.DataFrame(columns)
    kinds = {name: {"i": "integer", "f": "float", "M": "time"}.get(frame[name].dtype.kind, "text") for name in frame}
    types = {name: "string" if kind in ("text", "time") else "float64" for name, kind in kinds.items()}
    settings, reasons = choose(Sample(frame.astype(types), kinds, ROWS, is_key), given or {})
    return {name: value for name, value in settings.items() if value is not None}, " ".join(reasons)


def test_an_event_table_with_columns_that_only_look_like_measures():
    settings, reasons = chosen(
        OrderID=np.arange(ROWS),
        updated_at=TIMES,
        _loaded_at=TIMES,
        ordered_at=TIMES,
        store_id=RANDOM.integers(5, size=ROWS),
        zip_code=RANDOM.integers(10_000, 99_999, ROWS),
        year=TIMES.year.astype("int64"),
        running_total=AMOUNT.cumsum(),
        amount=AMOUNT,
        amount_cents=(AMOUNT * 100).astype("int64"),
        number_of_items=RANDOM.integers(1, 9, ROWS),
        refund=np.where(RANDOM.random(ROWS) < 0.02, AMOUNT, np.nan),
        channel=RANDOM.choice(["web", "app"], ROWS),
        weekday_name=TIMES.day_name(),
        comment=[f"note {n}" for n in range(ROWS)],
    )
    attributes, slices = ["amount", "number_of_items"], ["channel", "store_id"]
    assert settings == {"time": "ordered_at", "every": "day", "attributes": attributes, "slices": slices}
    for words in ("running_total (follows the time)", "refund (mostly missing)", "ranks the rows as amount does"):
        assert words in reasons


@pytest.mark.parametrize(
    ("times", "batches"),
    [
        (TIMES.strftime("%Y%m%d").astype("int64"), {"every": "day"}),
        (TIMES.strftime("%Y-%m-%dT%H:%M:%SZ"), {"every": "day"}),
        (TIMES.to_period("W-SAT").start_time, {"every": "week", "week_start": "sunday"}),
        (TIMES.to_period("M").start_time, {"every": "month"}),
        (pd.date_range("2020-01-01", periods=ROWS, freq="5h"), {"every": "week"}),
    ],
)
def test_batches_suit_the_time_column(times, batches):
    assert chosen(t=times, amount=AMOUNT)[0] == {"time": "t", "attributes": ["amount"], **batches}


def test_an_entity_table_gets_a_key_that_is_unique_in_the_whole_table():
    columns = {"email": [f"{n}@x" for n in range(ROWS)], "id": np.arange(ROWS), "birth_date": TIMES, "spend": AMOUNT}
    assert chosen(**columns)[0] == {"key": "id", "attributes": ["spend"]}
    assert chosen(is_key=lambda name: name != "id", **columns)[0]["key"] == "email"


def test_what_is_given_stands():
    columns = {"id": np.arange(ROWS), "joined": TIMES, "spend": AMOUNT, "plan": RANDOM.choice(["a", "b"], ROWS)}
    assert chosen({"key": "ID"}, **columns)[0] == {"key": "ID", "attributes": ["spend"], "slices": ["plan"]}
    assert chosen({"attributes": ["plan:category"]}, **columns)[0] == {"attributes": ["plan:category"]}


def test_a_table_with_no_measure_is_refused_with_the_reasons():
    with pytest.raises(InputError, match=r"id \(an id or a code\); flag \(too few values\)\. Name the attributes"):
        chosen(id=np.arange(ROWS) // 2, flag=RANDOM.integers(2, size=ROWS))
