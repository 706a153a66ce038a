"""Running a suite on a segmentation, for `quartiles check` and the operator."""

from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import great_expectations as gx
from great_expectations.core import ExpectationValidationResult
from great_expectations.data_context import AbstractDataContext
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)

from quartiles.core.alerts import Alert
from quartiles.errors import InputError, RunError
from quartiles.expectations.base import SegmentationExpectation
from quartiles.expectations.frame import read_measures
from quartiles.expectations.results import Check, CheckReport
from quartiles.expectations.suites import default_expectations, load_suite, open_context
from quartiles.pipeline.segmentation import Segmentation

__all__ = ["Check", "CheckReport", "check_report", "run_checks"]

#: For each expectation, the kinds of alert that report what it fails on.
_ALERTS_ON_THE_SAME = {
    "expect_boundaries_to_fit_recent_data": ("boundary_drift",),
    "expect_invalid_combinations_to_stay_empty": ("new_cluster", "rare_cluster"),
    "expect_invalid_combinations_to_hold_steady": ("new_cluster", "rare_cluster", "vanished_cluster"),
}


def run_checks(
    segmentation: Segmentation,
    *,
    context_dir: Path | None = None,
    suite: str | None = None,
    docs_dir: Path | None = None,
    recent_batches: int | None = None,
) -> CheckReport:
    """Run the default suite, or the saved `suite` of the context in `context_dir`, which is only read.

    With `docs_dir`, the result joins those of earlier runs in a Data Docs site there.
    """
    if (suite is None) != (context_dir is None):
        raise InputError("A suite's name and the folder of its Great Expectations context go together. Give both.")
    if suite is not None and context_dir is not None:
        saved = load_suite(open_context(Path(context_dir)), suite)
        chosen = gx.ExpectationSuite(suite, list(map(copy, saved.expectations)), saved.suite_parameters)
    else:
        chosen = gx.ExpectationSuite(segmentation.name, default_expectations())
    frame = read_measures(segmentation, recent_batches)
    try:
        context = _own_context(docs_dir)
        asset = context.data_sources.add_pandas("quartiles").add_dataframe_asset(segmentation.name)
        data = asset.add_batch_definition_whole_dataframe("measures")
        validation = gx.ValidationDefinition(
            name=segmentation.name, data=data, suite=context.suites.add_or_update(chosen)
        )
        result = context.validation_definitions.add(validation).run(
            batch_parameters={"dataframe": frame}, run_id=gx.RunIdentifier(segmentation.name)
        )
        context.build_data_docs()
    except OSError as error:
        raise InputError(f"Cannot write Data Docs to {docs_dir}: {error.strerror}.") from error
    order = {expectation.id: place for place, expectation in enumerate(validation.suite.expectations)}
    if len(result.results) != len(order):
        raise RunError(f"Great Expectations ran {len(result.results)} of the suite's {len(order)} expectations.")
    results = sorted(result.results, key=lambda own: order[cast(Any, own.expectation_config).id])
    report = check_report(results)
    if all(check.success for check in report.checks):
        return report
    latest = {alert.id: alert for alert in segmentation.journal.alerts()}.values()
    open_alerts = [alert for alert in latest if alert.is_open]
    pairs = zip(report.checks, results, strict=True)
    return CheckReport(tuple(replace(check, alerts=_repeated(check, own, open_alerts)) for check, own in pairs))


def _repeated(check: Check, result: Any, open_alerts: list[Alert]) -> tuple[str, ...]:
    """The ids of the alerts that already report what a check has failed on."""
    if check.success:
        return ()
    alerts = [alert for alert in open_alerts if alert.kind in _ALERTS_ON_THE_SAME.get(check.name, ())]
    if not alerts and check.name == "expect_boundaries_to_fit_recent_data":
        # A sudden shift of an attribute's values has its own alert, and no drift alert opens beside it.
        drifted = {f"values:{name}" for name in result.result["details"]["unexpected"]}
        shifts = [(alert, drifted.intersection(alert.finding.topics)) for alert in open_alerts if alert.finding]
        if drifted == {topic for _, topics in shifts for topic in topics}:
            alerts = [alert for alert, topics in shifts if topics]
    return tuple(alert.id for alert in alerts)


def check_report(results: list[ExpectationValidationResult]) -> CheckReport:
    """Great Expectations reports a crash as a failed expectation. Here it raises `RunError`."""
    return CheckReport(tuple(map(_check, results)))


def _check(result: Any) -> Check:
    configuration = result.expectation_config
    # A metric's exception is filed under the metric's id, and an expectation's own directly.
    found = result.exception_info or {}
    for info in [found] if "raised_exception" in found else found.values():
        if info["raised_exception"]:
            raise RunError(f"{configuration.type} could not be evaluated: {info['exception_message']}")
    expectation, settings = configuration.to_domain_obj(), configuration.kwargs
    if isinstance(expectation, SegmentationExpectation):
        observed, expected = result.result["details"]["summary"], expectation.sentence()
    else:
        observed = str(result.result.get("observed_value", f"{result.result.get('unexpected_count')} unexpected"))
        expected = ", ".join(f"{key}={value}" for key, value in settings.items() if key != "batch_id")
    subject = settings.get("pattern") or settings.get("column")
    name = f"{configuration.type}({subject})" if subject else configuration.type
    return Check(name, bool(result.success), observed, expectation.description or expected, expectation.severity.value)


def _own_context(docs_dir: Path | None) -> AbstractDataContext:
    """One that keeps nothing outside `docs_dir`."""
    defaults = InMemoryStoreBackendDefaults(init_temp_docs_sites=False)
    if docs_dir is not None:
        root = Path(docs_dir).resolve()
        for store in (defaults.expectations_store_name, defaults.validation_results_store_name):
            defaults.stores[store]["store_backend"] = _folder(root / "saved" / store)
        defaults.data_docs_sites = {
            "quartiles": {"class_name": "SiteBuilder", "show_how_to_buttons": False, "store_backend": _folder(root)}
        }
    config = DataContextConfig(
        store_backend_defaults=defaults, progress_bars=ProgressBarsConfig(globally=False), analytics_enabled=False
    )
    return gx.get_context(config, mode="ephemeral")


def _folder(path: Path) -> dict[str, str]:
    return {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(path)}
