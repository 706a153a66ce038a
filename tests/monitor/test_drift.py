import numpy as np
import pandas as pd
import pytest

from quartiles.monitor.drift import boundary_drift
from tests.monitor.scenes import count, events, fit, messages, replay, steady


def test_drift_is_the_largest_change_of_share_at_a_boundary_or_in_a_level():
    values = np.arange(100.0)
    fitted = pd.DataFrame({"a": values, "b": values, "plan": ["free"] * 70 + ["pro"] * 30})
    later = pd.DataFrame({"a": values + 20, "b": [*values, *[np.nan] * 100][::2], "plan": ["free", "pro"] * 50})
    grid = fit([fitted], plan="category")
    counts = count(grid, [fitted, later, later[:0]])
    assert boundary_drift(grid, counts, end=1, batches=5) == {"a": 0, "b": 0, "plan": 0}
    assert boundary_drift(grid, counts, end=2, batches=1) == pytest.approx({"a": 0.2, "b": 0.01, "plan": 0.2})
    assert boundary_drift(grid, counts, end=2, batches=2)["a"] == pytest.approx(0.1)
    assert boundary_drift(grid, counts, end=3, batches=1) == {"a": 0, "b": 0, "plan": 0}


def test_a_season_is_one_lasting_alert_for_all_attributes():
    frames = [frame + 0.7 * np.sin(np.pi * np.clip(n - 28, 0, 100) / 100) for n, frame in enumerate(steady(160, 300))]
    verdicts = replay(frames)
    assert [message[1:] for message in messages(verdicts)] == [("boundary_drift", s) for s in ("opened", "resolved")]
    assert all(f"points for {name}" in events(verdicts)[20].label for name in "abc")


def test_an_incident_is_not_drift():
    frames = [frame + 5 * (40 <= number < 46) for number, frame in enumerate(steady(60))]
    assert messages(replay(frames)) == [(40, "share_shift", "opened"), (46, "share_shift", "resolved")]
