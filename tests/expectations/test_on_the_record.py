"""The checks read the record, and agree with the alerts."""

from quartiles.expectations.checking import run_checks
from tests.incidents.shop import Shop

FIT = "expect_boundaries_to_fit_recent_data"


def test_the_drift_check_fails_with_the_drift_alert_and_needs_no_source(local):
    shop = Shop(local, length=90, fit_batches=28)
    growth = "1 + greatest(t::date - date '2024-02-10', 0) / 100"
    shop.deploy(f"select * replace (amount * ({growth}) as amount, fee * ({growth}) as fee) from raw")
    shop.run(40)
    for number, has_drifted in [(55, False), (90, True)]:
        shop.run(number)
        alerts = {alert.id for alert in shop.segmentation.journal.alerts() if alert.kind == "boundary_drift"}
        local.execute("alter table raw rename to hidden")
        [check] = [own for own in run_checks(shop.segmentation).checks if own.name == FIT]
        local.execute("alter table hidden rename to raw")
        assert (bool(alerts), not check.success, set(check.alerts)) == (has_drifted, has_drifted, alerts)
