import logging
import os
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from airflow.sdk import Context
from airflow.sdk.exceptions import AirflowFailException

from quartiles.airflow.lineage import Datasets
from quartiles.airflow.operators.base import QuartilesOperator, path_text
from quartiles.errors import InputError, require_extra

if TYPE_CHECKING:
    from quartiles.pipeline.segmentation import Segmentation

#: The XCom that holds the results. It is there after a failed check too.
CHECKS_KEY = "checks"


class QuartilesCheckOperator(QuartilesOperator):
    """Run a segmentation's Great Expectations suite. A suite that cannot be run is an error in either mode.

    :param on_failure: ``stop`` fails the task, and so holds back what is downstream. ``warn`` logs, and goes on.
    :param context_dir: A Great Expectations project. A relative path starts at the DAG file's folder.
    :param suite: The name of a suite in it. By default, the package's own suite runs.
    :param docs_dir: Where to write Data Docs. A relative path starts at the DAG file's folder.
    """

    template_fields: Sequence[str] = (*QuartilesOperator.template_fields, "context_dir", "suite", "docs_dir")

    def __init__(
        self,
        *,
        on_failure: Literal["stop", "warn"] = "stop",
        context_dir: str | os.PathLike[str] | None = None,
        suite: str | None = None,
        docs_dir: str | os.PathLike[str] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if on_failure not in ("stop", "warn"):
            raise InputError(f"on_failure is {on_failure!r}. Use 'stop' or 'warn'.")
        self.on_failure = on_failure
        self.context_dir = path_text(context_dir)
        self.suite = suite
        self.docs_dir = path_text(docs_dir)
        self._checks: list[dict[str, Any]] = []

    def step(self, segmentation: "Segmentation", as_of: datetime, context: Context) -> bool | None:
        require_extra("gx", "great_expectations")
        logging.getLogger("great_expectations._docs_decorators").disabled = True  # it logs hundreds of lines on import
        from quartiles.expectations.checking import run_checks

        if segmentation.tables.version() is None:
            self.log.info("%s has no boundaries yet, and so nothing to check.", self.segmentation)
            return None
        context_dir, docs_dir = self.resolve_path(self.context_dir), self.resolve_path(self.docs_dir)
        report = run_checks(segmentation, context_dir=context_dir, suite=self.suite, docs_dir=docs_dir)
        self._checks = report.to_json()["checks"]
        context["ti"].xcom_push(CHECKS_KEY, self._checks)
        for check in report.checks:
            log, word = (self.log.info, "Passed") if check.success else (self.log.warning, "Failed")
            log("%s: %s. Observed: %s. Expected: %s", word, check.name, check.observed, check.expected)
        if not report.success and self.on_failure == "stop":
            failed = ", ".join(check.name for check in report.checks if not check.success)
            raise AirflowFailException(f"{self.segmentation} failed its checks: {failed}.")
        return report.success

    def lineage(self, datasets: Datasets) -> Any:
        return datasets.checked(self._checks, stops=self.on_failure == "stop") if self._checks else None
