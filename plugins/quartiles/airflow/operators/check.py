import os
from collections.abc import Sequence
from typing import Any, Literal

from airflow.sdk import Context

from quartiles.airflow.compat import AirflowFailException
from quartiles.airflow.lineage import Datasets
from quartiles.airflow.operators.base import QuartilesOperator, path_text
from quartiles.errors import InputError

#: The XCom that holds the results. It is there after a failed check too.
CHECKS_KEY = "checks"


class QuartilesCheckOperator(QuartilesOperator):
    """Run a segmentation's Great Expectations suite. A suite that cannot be run is an error in either mode.

    :param on_failure: ``stop`` fails the task, and so holds back what is downstream. ``warn`` logs, and goes on.
    :param context_dir: A Great Expectations project. A relative path starts at the DAG file's folder.
    :param suite: The name of a suite in it. By default, the package's own suite runs.
    :param docs_dir: Where to write Data Docs. A relative path starts at the DAG file's folder.
    :param imports: Modules that define your own expectations. They may lie in the DAG file's folder.
    """

    template_fields: Sequence[str] = (*QuartilesOperator.template_fields, "context_dir", "suite", "docs_dir")

    def __init__(
        self,
        *,
        on_failure: Literal["stop", "warn"] = "stop",
        context_dir: str | os.PathLike[str] | None = None,
        suite: str | None = None,
        docs_dir: str | os.PathLike[str] | None = None,
        imports: Sequence[str] = (),
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if on_failure not in ("stop", "warn"):
            raise InputError(f"on_failure is {on_failure!r}. Use 'stop' or 'warn'.")
        if isinstance(imports, str):
            raise InputError(f"imports must be a list of modules, such as [{imports!r}].")
        self.imports = imports
        self.on_failure = on_failure
        self.context_dir = path_text(context_dir)
        self.suite = suite
        self.docs_dir = path_text(docs_dir)
        self._checks: list[dict[str, Any]] = []

    def execute(self, context: Context) -> bool | None:
        options = {
            "context_dir": self.resolve_path(self.context_dir),
            "suite": self.suite,
            "docs_dir": self.resolve_path(self.docs_dir),
            "imports": list(self.imports),
            "import_dir": self.resolve_path("."),
        }
        result = self.run_step(context, "check", options)
        if result["success"] is None:
            return None
        self._checks = result["checks"]
        context["ti"].xcom_push(CHECKS_KEY, self._checks)
        if not result["success"] and self.on_failure == "stop":
            failed = ", ".join(check["name"] for check in self._checks if not check["success"])
            raise AirflowFailException(f"{self.segmentation} failed its checks: {failed}.")
        return result["success"]

    def lineage(self, datasets: Datasets) -> Any:
        return datasets.checked(self._checks, stops=self.on_failure == "stop") if self._checks else None
