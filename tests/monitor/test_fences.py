import numpy as np
import pandas as pd

from tests.monitor.scenes import DAILY, count, events, fit, messages, one_by_one, replay


def moving_as_a_whole(batches, seed=0):
    """Like the weather: a batch's rows are close together, and whole batches land in a tail by nature."""
    random = np.random.default_rng(seed)
    levels = random.normal(1000, 8, batches)
    return [pd.DataFrame({"a": random.normal(level, 1, 24), "b": random.normal(size=24)}) for level in levels]


def test_a_unit_bug_alerts_where_whole_batches_land_in_the_tails():
    frames = moving_as_a_whole(120)
    for day in (35, 50, 65, 80):
        frames[day] = frames[day].assign(a=frames[day]["a"] - frames[day]["a"].mean() + 975)
    assert frames[80]["a"].max() < pd.concat(frames[:28])["a"].quantile(1 / 64)
    for day in (100, 101, 110):
        frames[day] = frames[day].assign(a=frames[day]["a"] / 10)
    verdicts = replay(frames)
    assert [message for message in messages(verdicts) if message[0] >= 100] == [
        (day, "share_shift", status)
        for day, status in [(100, "opened"), (102, "resolved"), (110, "opened"), (111, "resolved")]
    ]
    (alert,) = (alert for alert in verdicts[100 - 28].alerts if alert.kind != "boundary_drift")
    assert (alert.region.spans, alert.observed) == ((("a", (1,)),), 24)
    assert "24 of them far beyond" in alert.label
    grid = fit(frames[:28])
    assert one_by_one(grid, count(grid, frames), DAILY, 28) == verdicts


def test_a_heavy_tail_passes_the_fence_every_day_and_raises_nothing():
    random = np.random.default_rng(0)
    frames = [pd.DataFrame({"a": random.pareto(0.5, 60), "b": random.standard_cauchy(60)}) for _ in range(200)]
    assert count(fit(frames[:28]), frames).fenced_rows.sum() > 100
    assert not [alert for alert in events(replay(frames)) if "far beyond" in alert.label]
