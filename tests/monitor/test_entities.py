"""An entity table is judged on its changes from run to run."""

import pytest

from benchmarks.alerts import counting, faults
from benchmarks.alerts.synthetic import day
from quartiles.core.policy import Policy
from quartiles.monitor.judge import judge
from tests.monitor.scenes import ENTITY, broken, entities, events, fit, messages, replay


def test_ordinary_turnover_is_quiet():
    assert not events(replay(entities(100), ENTITY, warm_up=1))


def test_a_table_that_stood_still_may_change_a_few_rows():
    frames = entities(1) * 20 + entities(1)
    frames[-1].loc[:2, "a"] += 1
    assert not events(replay(frames, ENTITY, warm_up=1))


@pytest.mark.parametrize(
    "fault",
    [faults.bad_join("b", 0.05), faults.nulls("a", 0.02), faults.loaded_twice()],
    ids=lambda value: getattr(value, "name", None),
)
def test_a_fault_stays_open_while_it_lasts_and_its_repair_is_no_news(fault):
    verdicts = replay(broken(entities(30), fault, range(20, 25)), ENTITY, warm_up=1)
    assert [(number, status) for number, _, status in messages(verdicts)] == [(20, "opened"), (25, "resolved")]


def test_a_change_within_the_sampling_noise_of_the_levels_alerts():
    frames = entities(21, rows=1500)
    moved = frames[20].index[frames[20]["a"] > 1.6][:30]
    frames[20].loc[moved] = 1.0
    assert messages(replay(frames, ENTITY, warm_up=1)) == [(20, "share_shift", "opened")]
    assert not events(replay(frames, Policy("week"), warm_up=1))


def test_a_lasting_change_becomes_normal_and_leaves_drift():
    frames = [frame + (number >= 20) for number, frame in enumerate(entities(32))]
    assert messages(replay(frames, ENTITY, warm_up=1)) == [
        (20, "share_shift", "opened"),
        (27, "share_shift", "resolved"),
        (27, "boundary_drift", "opened"),
    ]


def test_a_large_change_alerts_on_the_second_run():
    frames = broken(entities(2), faults.default_value("a", 0.1, 9), [1])
    assert messages(replay(frames, ENTITY, warm_up=1)) == [(1, "share_shift", "opened")]


def across_recluster(frames, at, policy=ENTITY):
    grids = fit(frames[:1]), fit(frames[at : at + 1], version=2)
    runs = [(0, number) for number in range(at + 1)] + [(1, number) for number in range(at, len(frames))]
    tallies = [counting.tally(grids[version], *counting.cells(grids[version], frames[n])) for version, n in runs]
    batches = [day(number) for _, number in runs]
    before = judge(grids[0], counting.combine(batches[: at + 1], tallies[: at + 1]), policy, start=1)
    return before + judge(grids[1], counting.combine(batches, tallies), policy, start=at + 1, past=events(before))


def test_a_recluster_raises_nothing_and_does_not_blind():
    frames = [frame + number / 50 for number, frame in enumerate(entities(23))]
    verdicts = across_recluster(broken(frames, faults.bad_join("b", 0.05), [22]), 20)
    assert [verdict.batch for verdict in verdicts] == [day(number) for number in range(1, 23)]
    assert [(number, status) for number, _, status in messages(verdicts)][1:] == [(21, "resolved"), (22, "opened")]


def test_an_open_alert_outlives_a_recluster_on_the_faulty_rows():
    frames = entities(26)
    frames[20:24] = [frame.assign(a=frame["a"].mask(frame.index < 400, frame["a"] + 9)) for frame in frames[20:24]]
    assert messages(across_recluster(frames, 21)) == [(20, "share_shift", "opened"), (24, "share_shift", "resolved")]


def test_the_clusters_of_a_new_version_are_not_discoveries():
    frames = entities(1) * 6
    assert not events(across_recluster(frames, 3, Policy(every_new_cluster=True)))
