"""Tables of every odd shape, broken at random: the monitor must not fail, and what it says must be usable."""

import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.alerts.summaries import Summarizer
from quartiles.core.policy import Policy
from tests.monitor.scenes import events, record_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
SHAPES = {
    "one category": (["plan:category"], "day"),
    "two categories": (["plan:category", "flag:category"], "week"),
    "times": (["signed_up", "seen_at", "change:half"], "month"),
    "constant and absent": (["constant", "absent", "items:decile"], "day"),
    "mixed": (["change", "items", "plan:category", "huge:3"], "hour"),
    "entities": (["change", "items", "plan:category"], None),
}
PERIODS = {"hour": "h", "day": "D", "week": "W-MON", "month": "MS", None: "D"}


def batch(random, rows):
    seen = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 10**7, rows), "s")
    columns = {
        "plan": pd.array(random.choice(["free", "pro", "team"], rows, p=[0.7, 0.25, 0.05]), dtype="str"),
        "flag": random.random(rows) < 0.2,
        "seen_at": seen,
        "signed_up": (seen - pd.to_timedelta(random.integers(0, 900, rows), "D")).floor("D"),
        "change": random.normal(0, 5, rows),
        "items": random.poisson(1, rows) * 1.0,
        "huge": random.lognormal(0, 1, rows) * 1e200,
        "constant": np.full(rows, 7.0),
        "absent": np.full(rows, np.nan),
        "store": pd.array(random.choice(np.array(["a", "b", "", None]), rows), dtype="str"),
    }
    return pd.DataFrame(columns)


def tampered(rows, random, names):
    name = random.choice(names)
    column, is_chosen = rows[name], random.random(len(rows)) < random.choice([0.05, 0.5, 1])
    changes = [rows[:0], rows[:1], pd.concat([rows] * 5), rows[rows["store"] != "a"]]
    if name != "flag":
        odd = {"plan": "new", "seen_at": pd.Timestamp("2200-01-01"), "signed_up": pd.Timestamp("1700-01-01")}
        for value in (None, *([odd[name]] if name in odd else [0.0, -np.inf, 40.0]), column.iloc[0]):
            changes.append(rows.assign(**{name: column.mask(is_chosen, value)}))
    return changes[random.integers(len(changes))]


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_alert_has_a_short_first_line_and_can_be_stored(shape, seed):
    (attributes, every), random = SHAPES[shape], np.random.default_rng(seed)
    names = [attribute.partition(":")[0] for attribute in attributes]
    frames = [batch(random, 150) for _ in range(70)]
    summarizer = Summarizer(pd.concat(frames[:10]), attributes, slices=["store"])
    frames = [tampered(own, random, names) if random.random() < 0.3 else own for own in frames]
    starts = list(pd.date_range("2024-01-01", periods=len(frames), freq=PERIODS[every]).to_pydatetime())
    alerts = events(record_of(frames, starts, summarizer), Policy(every), start=0, drift=True)
    assert alerts
    for alert in alerts:
        assert 0 < len(alert.headline) < 100 and "nan" not in alert.label.split()
        json.dumps(alert.state.latest.to_json(), allow_nan=False)


def test_a_record_of_empty_batches_and_then_rows():
    random = np.random.default_rng(0)
    frames = [batch(random, 100 * (number >= 20)) for number in range(40)]
    record = record_of(frames, using=Summarizer(frames[-1], ["change", "items"], slices=["store"]))
    assert not events(record.take(range(20)), start=0)
    assert {alert.kind for alert in events(record, start=0)} <= {"volume"}
