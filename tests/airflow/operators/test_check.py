import subprocess
import sys

import pytest

from tests.airflow.shop import day

pytestmark = pytest.mark.slow
TASKS = """
group = QuartilesTaskGroup('order_size', project_dir=PROJECT, routes=[Route('mail', MAIL)], {})
group >> EmptyOperator(task_id='after')
"""


@pytest.mark.parametrize(
    ("mode", "check", "after"), [("stop", "failed", "upstream_failed"), ("warn", "success", "success")]
)
def test_a_failure_stops_or_warns_and_alerts_are_sent_either_way(shop, dags, inboxes, mode, check, after):
    shop.load(drift_from=40)
    shop.run(40)
    run = dags.run(dags.define(shop.dir, TASKS.format(f"check={mode!r}")), day(66))

    assert [run.states[task] for task in ("check", "alert", "after")] == [check, "success", after]
    failed = [check["name"] for check in run.xcom("check", "checks") if not check["success"]]
    assert "expect_boundaries_to_fit_recent_data" in failed
    [(_, page)] = inboxes.mail
    assert "Opened: boundary_drift" in page and all(name in page for name in failed)


def test_a_failed_check_does_not_hold_back_the_recluster_that_mends_it(shop, dags, inboxes):
    shop.load(drift_from=40)
    shop.run(40)
    dag = dags.define(shop.dir, TASKS.format("check='stop', recluster=ReclusterRule(drift_batches=2)"))
    states = dags.run(dag, day(66)).states

    assert [states[task] for task in ("check", "recluster", "after")] == ["failed", "success", "upstream_failed"]


def test_a_suite_that_cannot_run_is_an_error_even_where_failures_only_warn(shop, dags, inboxes, tmp_path):
    shop.load(missing={"amount": [40]})
    shop.run(40)
    arguments = {"context_dir": str(tmp_path), "suite": "absent", "retries": 2}
    run = dags.run(dags.define(shop.dir, TASKS.format(f"check='warn', check_args={arguments}")), day(41))

    assert [run.states[task] for task in ("check", "alert", "after")] == ["failed", "success", "upstream_failed"]
    assert run.task("check").try_number == 1 and len(inboxes.mail) == 1


OWN_EXPECTATION = """
from great_expectations.expectations import ExpectTableRowCountToBeBetween

class ExpectSomeMeasures(ExpectTableRowCountToBeBetween):
    min_value: int = 1
"""
SAVE_SUITE = """
import great_expectations as gx
from own_checks import ExpectSomeMeasures

gx.get_context(mode="file", project_root_dir=".").suites.add(gx.ExpectationSuite("own", [ExpectSomeMeasures()]))
"""


def test_a_saved_suite_can_hold_an_expectation_from_a_module_beside_the_dag(shop, dags, inboxes):
    shop.load()
    (dags.folder / "own_checks.py").write_text(OWN_EXPECTATION)
    subprocess.run([sys.executable, "-c", SAVE_SUITE], cwd=dags.folder, check=True)
    arguments = {"context_dir": ".", "suite": "own", "imports": ["own_checks"]}
    run = dags.run(dags.define(shop.dir, TASKS.format(f"check_args={arguments}")), day(40))

    assert [(check["name"], check["success"]) for check in run.xcom("check", "checks")] == [
        ("expect_some_measures", True)
    ]
