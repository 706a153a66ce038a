import time

import pytest

from quartiles.core.policy import Policy
from tests.monitor.scenes import events, messages, replay, steady


def sized(sizes):
    return [frame[:size] for frame, size in zip(steady(len(sizes), rows=max(sizes), attributes=2), sizes, strict=True)]


@pytest.mark.parametrize(("rows", "severity"), [(0, "critical"), (600, "warning"), (2000, "warning")])
def test_a_batch_far_from_its_size_alerts(rows, severity):
    (alert,) = events(replay(sized([1000] * 30 + [rows])))
    assert (alert.kind, alert.severity, alert.region.spans, alert.observed) == ("volume", severity, (), rows)
    assert alert.expected == pytest.approx(1000, abs=1)


def test_a_fifth_more_or_less_passes():
    assert not events(replay(sized([1000] * 30 + [800, 1200])))


def test_even_a_tiny_table_is_missed_when_absent():
    assert messages(replay(sized([4] * 30 + [0]))) == [(30, "volume", "opened")]


def test_a_day_that_is_always_empty_is_expected_and_does_not_end_an_outage():
    sizes = [0 if number % 7 == 5 or 46 <= number <= 48 else 500 for number in range(52)]
    assert messages(replay(sized(sizes))) == [(46, "volume", "opened"), (49, "volume", "resolved")]


def test_a_surge_ends_with_a_day_that_is_always_empty():
    sizes = [0 if number % 7 == 5 else 2000 if number == 46 else 500 for number in range(49)]
    assert messages(replay(sized(sizes))) == [(46, "volume", "opened"), (47, "volume", "resolved")]


def test_rows_that_return_after_a_long_outage_are_no_news():
    assert messages(replay(sized([500] * 30 + [0] * 12 + [500] * 10))) == [
        (30, "volume", "opened"),
        (37, "volume", "resolved"),
    ]


@pytest.mark.parametrize(("every", "normal"), [("day", 7), ("hour", 24)])
def test_a_long_run_of_empty_batches_alerts_once_and_is_cheap(every, normal):
    frames = sized([500] * 30 + [0])
    frames += frames[-1:] * 1000
    began = time.process_time()
    verdicts = replay(frames, Policy(every))
    assert messages(verdicts) == [(30, "volume", "opened"), (30 + normal, "volume", "resolved")]
    assert time.process_time() - began < 10
