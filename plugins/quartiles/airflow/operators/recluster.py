from datetime import datetime
from typing import TYPE_CHECKING, Any

from airflow.sdk import Context, Param
from airflow.sdk.exceptions import AirflowSkipException

from quartiles.airflow.lineage import Datasets
from quartiles.airflow.operators.base import QuartilesOperator
from quartiles.airflow.settings import ReclusterRule
from quartiles.errors import InputError

if TYPE_CHECKING:
    from quartiles.pipeline.segmentation import Segmentation


class _RuledOperator(QuartilesOperator):
    def __init__(self, *, rule: ReclusterRule | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if not isinstance(rule, ReclusterRule | None):
            raise InputError(f"{rule!r} is no rule. Give one such as ReclusterRule(schedule='@monthly').")
        self.rule = rule
        if rule and rule.param and self.has_dag() and rule.param not in self.dag.params:
            self.dag.params[rule.param] = Param(False, type="boolean", description="Fit new boundaries, and retag.")

    def reason(self, segmentation: "Segmentation", as_of: datetime, context: Context) -> str:
        """Why a recluster is due. If none is, this skips the task."""
        from quartiles.pipeline.reclustering import decide

        rule = self.rule
        is_asked = rule is None or (context["params"].get(rule.param, False) if rule.param else False)
        if not isinstance(is_asked, bool):
            raise InputError(f"The parameter that asks for a recluster is {is_asked!r}. Give true or false.")
        decision = decide(
            segmentation,
            as_of,
            is_asked=is_asked,
            scheduled_at=rule.scheduled_at(as_of, self.dag.timezone) if rule else None,
            drift_batches=rule.drift_batches if rule else None,
        )
        if not decision.is_due:
            self._datasets = None
            raise AirflowSkipException(f"No recluster of {self.segmentation} is due, because {decision.reason}.")
        self.log.info("A recluster is due: %s.", decision.reason)
        return decision.reason


class QuartilesReclusterOperator(_RuledOperator):
    """Fit a new version and retag. Batches that are due are judged first, by the boundaries that they did not shape.

    :param rule: When to recluster; the task is skipped otherwise. With no rule it reclusters whenever it runs.
    """

    emits_events = True

    def step(self, segmentation: "Segmentation", as_of: datetime, context: Context) -> dict[str, Any]:
        from quartiles.pipeline.reclustering import recluster

        reason = self.reason(segmentation, as_of, context)
        version = recluster(segmentation, as_of, reason).version
        self.log.info("Version in force: %s.", version)
        self.announce_build(segmentation, as_of, context)
        return {"version": version, "reason": reason}

    def lineage(self, datasets: Datasets) -> Any:
        return datasets.built()


class QuartilesPreviewOperator(_RuledOperator):
    """Count the rows that a recluster would move to another cluster, for a person to decide on.

    The rule's schedule and its count of drifting batches start again, so a refusal is not asked about in every run.

    :param rule: When to propose a recluster; the task is skipped otherwise.
    """

    def step(self, segmentation: "Segmentation", as_of: datetime, context: Context) -> dict[str, Any]:
        from quartiles.pipeline.reclustering import propose

        reason = self.reason(segmentation, as_of, context)
        preview = propose(segmentation, as_of, reason)
        summary = (
            f"A recluster is due: {reason}. {preview.moved_rows:,} of the {preview.rows:,} rows "
            f"({preview.moved_rows / max(preview.rows, 1):.1%}) would change cluster."
        )
        self.log.info("%s", summary)
        return {"rows": preview.rows, "moved_rows": preview.moved_rows, "reason": reason, "summary": summary}

    def lineage(self, datasets: Datasets) -> Any:
        return datasets.read("source", "boundaries")
