from typing import Any, Literal
from urllib.parse import urlencode

from airflow.sdk import Context
from airflow.sdk.bases.xcom import BaseXCom

from quartiles.airflow import runs
from quartiles.airflow.assets import boundaries_asset, segments_asset
from quartiles.airflow.exchange import REPORT_KEY_PREFIX, StoredReport
from quartiles.airflow.lineage import Datasets
from quartiles.airflow.links import dag_url
from quartiles.airflow.operators.base import QuartilesOperator
from quartiles.airflow.triage import queued_decisions, remove_decisions
from quartiles.errors import InputError

Report = Literal["brief", "full"] | None


class BuildingOperator(QuartilesOperator):
    """A step that changes the segmentation, and so stores its report and announces its version.

    :param report: What to store for the Quartiles tab. ``brief`` reads only the segmentation's own small tables.
        ``full`` adds the clusters, which scans the source. None stores nothing.
    """

    alias_suffix = "builds"

    def __init__(self, *, report: Report = "brief", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if report not in ("brief", "full", None):
            raise InputError(f"report is {report!r}. Use 'brief', 'full' or None.")
        self.report = report

    def run_building_step(self, context: Context, step: str, options: dict[str, Any]) -> dict[str, Any]:
        decisions = queued_decisions(self.dag_id, self.subject)
        result = self.run_step(context, step, {**options, "report": self.report}, triage=decisions)
        alerts = result.get("open_alerts", [])
        if result.get("page"):
            self._store(context, StoredReport(result["page"], alerts))
        # The tab shows a decision from the queue until a stored report shows it.
        if result.get("page") or self.report is None:
            remove_decisions(self.dag_id, self.subject, decisions)
        if any(alert["severity"] == "critical" and not alert["muted"] for alert in alerts):
            self._note_critical_alert(context)
        return result

    def is_unannounced(self, context: Context, result: dict[str, Any]) -> bool:
        """Whether this run fitted the version and has not said so.

        Airflow stores events only when a task succeeds. So a retry announces what an earlier try fitted, and a task
        that was cleared after its success does not.
        """
        if not result["is_fitted_at_as_of"]:
            return False
        announced = self.emitted(context, boundaries_asset(self.segmentation))
        return all(extra["version"] != result["version"] for extra in announced)

    def announce(self, context: Context, version: int, *, is_new: bool) -> None:
        extra = {"version": version, "as_of": runs.as_of(context["dag_run"]).isoformat()}
        self.emit(context, segments_asset(self.segmentation), extra)
        if is_new:
            self.emit(context, boundaries_asset(self.segmentation), extra)

    def lineage(self, datasets: Datasets) -> Any:
        return datasets.built()

    def _store(self, context: Context, report: StoredReport) -> None:
        """The base class writes to Airflow's database even under a custom XCom backend, which only workers can read."""
        task = {name: getattr(context["ti"], name) for name in ("dag_id", "task_id", "run_id", "map_index")}
        BaseXCom.set(REPORT_KEY_PREFIX + self.subject, report.to_xcom(), **task)
        self.log.info("The report is at %s", self.report_url)

    def _note_critical_alert(self, context: Context) -> None:
        """Every segmentation of a run writes the same words, so tasks that run side by side lose nothing."""
        task_instance: Any = context["ti"]
        if not hasattr(task_instance, "update_dagrun_note"):  # a task can write its run's note from Airflow 3.4
            return
        address = f"{dag_url(task_instance)}?{urlencode({'run_id': context['run_id']})}"
        words = f"**A critical alert was open in this run.** [See the Quartiles report]({address})."
        note = getattr(context["dag_run"], "note", None) or ""
        if words not in note:
            task_instance.update_dagrun_note(f"{words}\n\n{note}".strip())


class QuartilesBuildOperator(BuildingOperator):
    """Build a segmentation's own nodes, judge the batches that are due, and store their alerts. It sends nothing."""

    def execute(self, context: Context) -> dict[str, Any]:
        result = self.run_building_step(context, "build", {})
        if result["version"] is not None:
            self.announce(context, result["version"], is_new=self.is_unannounced(context, result))
        as_of = runs.as_of(context["dag_run"]).isoformat()
        return {"version": result["version"], "as_of": as_of, "judged_batches": result["judged_batches"]}
