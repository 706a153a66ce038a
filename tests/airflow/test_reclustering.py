from quartiles.pipeline.reclustering import propose, reason_to_recluster, recluster
from tests.airflow.shop import day


def test_drift_is_a_reason_once_it_has_lasted_and_a_refusal_starts_the_count_again(shop):
    shop.load(drift_from=40)
    shop.run(40, 62)
    with shop.open("order_size") as segmentation:
        batches = sum(alert.kind == "boundary_drift" for alert in segmentation.journal.alerts())
        assert reason_to_recluster(segmentation, day(62), drift_batches=batches + 1) is None
        reason = reason_to_recluster(segmentation, day(62), drift_batches=batches)
        assert reason == f"the boundaries have drifted for {batches} batches"

        assert propose(segmentation, day(62), reason).moved_rows > 0
        assert reason_to_recluster(segmentation, day(62), drift_batches=batches) == reason
        due = []
        for number in (63, 64):
            segmentation.run(day(number))
            due.append(bool(reason_to_recluster(segmentation, day(number), drift_batches=2)))
        assert due == [False, True]


def test_a_retry_finds_the_recluster_due_and_adds_nothing(shop):
    shop.load()
    shop.run(40, 50)
    with shop.open("order_size") as segmentation:
        for _ in range(2):
            reason = reason_to_recluster(segmentation, day(50), scheduled_at=day(50))
            assert reason and recluster(segmentation, day(50), reason) == 2
        assert len(segmentation.journal.read("recluster")) == 1
        assert reason_to_recluster(segmentation, day(51), scheduled_at=day(50)) is None


def test_a_refit_that_came_out_the_same_is_not_due_again(shop):
    shop.load(days=40)
    shop.run(40)
    with shop.open("order_size") as segmentation:
        assert recluster(segmentation, day(41), reason_to_recluster(segmentation, day(41), scheduled_at=day(41))) == 1
        assert reason_to_recluster(segmentation, day(42), scheduled_at=day(41)) is None


def test_a_run_that_later_ones_have_overtaken_does_not_recluster(shop):
    shop.load()
    shop.run(40, 60)
    with shop.open("order_size") as segmentation:
        assert reason_to_recluster(segmentation, day(50), scheduled_at=day(45)) is None
        assert reason_to_recluster(segmentation, day(60), scheduled_at=day(45))
        assert reason_to_recluster(segmentation, day(30), is_asked=True) is None
