"""When a recluster is due, and the reason that it gives."""

import pytest

from quartiles.pipeline.reclustering import Outcome, decide, preview, propose, recluster
from tests.incidents.shop import Shop, day

GROWTH = "1 + greatest(t::date - date '2024-02-10', 0) / 100"


@pytest.fixture
def shop(local):
    shop = Shop(local, length=95, fit_batches=28)
    shop.run(40)
    return shop


def test_drift_is_a_reason_once_it_has_lasted_and_a_refusal_starts_the_count_again(shop):
    shop.deploy(f"select * replace (amount * ({GROWTH}) as amount, fee * ({GROWTH}) as fee) from raw")
    shop.run(90)
    segmentation = shop.segmentation
    batches = sum(alert.kind == "boundary_drift" for alert in segmentation.journal.alerts())
    early = decide(segmentation, day(90), drift_batches=batches + 1)
    assert not early.is_due and f"{batches} of the {batches + 1} batches needed" in early.reason
    due = decide(segmentation, day(90), drift_batches=batches)
    assert (due.is_due, due.reason) == (True, f"the boundaries have drifted for {batches} batches")

    propose(segmentation, day(90), due.reason)
    assert decide(segmentation, day(90), drift_batches=batches) == due
    assert decide(segmentation, day(90), is_asked=True) == due
    later = []
    for number in (91, 92):
        shop.run(number)
        later.append(decide(segmentation, day(number), drift_batches=2).is_due)
    assert later == [False, True]


def test_the_preview_counts_the_rows_of_segments_that_move_and_gives_the_cuts(shop):
    shop.run(60)
    found = preview(shop.segmentation, day(60))
    shop.local.execute("create table before as select id, marker from shop_segments")
    old = shop.segmentation.tables.grid()
    recluster(shop.segmentation, day(60))
    new = shop.segmentation.tables.grid()

    assert found.rows == shop.count("shop_segments")
    moved = shop.count("before join shop_segments as now using (id) where now.marker <> before.marker")
    assert found.moved_rows == moved > 0
    assert [(cuts.attribute, cuts.old, cuts.new) for cuts in found.cuts] == [
        (was, earlier.boundaries, later.boundaries)
        for was, earlier, later in zip(old.names, old.attributes, new.attributes, strict=True)
    ]


def test_a_retry_finds_the_recluster_due_and_adds_nothing(shop):
    for _ in range(2):
        decision = decide(shop.segmentation, day(50), scheduled_at=day(50))
        assert decision.is_due
        assert recluster(shop.segmentation, day(50), decision.reason) == Outcome(2, True, decision.reason)
    assert len(shop.segmentation.journal.read("recluster")) == 1
    assert "has not come round since 2024-02-20" in decide(shop.segmentation, day(51), scheduled_at=day(50)).reason


def test_a_refit_that_came_out_the_same_says_so_and_is_not_due_again(shop):
    done = recluster(shop.segmentation, day(40, hours=6))
    assert done == Outcome(1, False, "a new fit gives the same boundaries as version 1")
    assert not decide(shop.segmentation, day(41), scheduled_at=day(40, hours=6)).is_due


def test_a_request_from_the_past_says_why_it_is_passed_over(shop):
    shop.run(60)
    overtaken = decide(shop.segmentation, day(50), scheduled_at=day(45))
    assert (overtaken.is_due, overtaken.reason) == (False, "a later run has judged the batch of 2024-02-29")
    early = decide(shop.segmentation, day(30), is_asked=True)
    assert not early.is_due and "fitted as of 2024-02-10" in early.reason
    assert recluster(shop.segmentation, day(30)) == Outcome(1, False, early.reason)


def test_an_automatic_recluster_waits_for_a_critical_alert_and_a_person_need_not(shop):
    shop.local.execute("update raw set amount = null where t = '2024-02-20' and id % 2 = 0")
    shop.run(51)
    [alert] = shop.open_alerts()
    waiting = decide(shop.segmentation, day(51), scheduled_at=day(51))
    assert not waiting.is_due and alert.id in waiting.reason and "its schedule has come round" in waiting.reason
    assert decide(shop.segmentation, day(51), is_asked=True).is_due

    shop.run(53)
    assert decide(shop.segmentation, day(53), scheduled_at=day(51)).is_due
