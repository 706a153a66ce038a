from typing import Any

from airflow.sdk import Context, Param

from quartiles.airflow import runs
from quartiles.airflow.compat import AirflowFailException, AirflowSkipException
from quartiles.airflow.lineage import Datasets
from quartiles.airflow.operators.base import QuartilesOperator
from quartiles.airflow.operators.build import BuildingOperator
from quartiles.airflow.settings import ReclusterRule
from quartiles.airflow.triage import queued_decisions
from quartiles.errors import InputError


class _RuledOperator(QuartilesOperator):
    def __init__(self, *, rule: ReclusterRule | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if not isinstance(rule, ReclusterRule | None):
            raise InputError(f"{rule!r} is no rule. Give one such as ReclusterRule(schedule='@monthly').")
        self.rule = rule
        if rule and rule.param and self.has_dag() and rule.param not in self.dag.params:
            self.dag.params[rule.param] = Param(False, type="boolean", description="Fit new boundaries, and retag.")

    def conditions(self, context: Context) -> dict[str, Any]:
        """The rule as it stands for this run. Where it cannot be due, this skips the task and starts no child."""
        rule = self.rule
        if rule is None:
            return {"is_asked": True, "scheduled_at": None, "drift_batches": None}
        is_asked = context["params"].get(rule.param, False) if rule.param else False
        if not isinstance(is_asked, bool):
            raise AirflowFailException(f"The parameter that asks for a recluster is {is_asked!r}. Give true or false.")
        scheduled_at = rule.scheduled_at(runs.as_of(context["dag_run"]), self.dag.timezone)
        if not (is_asked or scheduled_at or rule.drift_batches):
            raise self.skip(f"the parameter {rule.param!r} did not ask for one")
        return {
            "is_asked": is_asked,
            "scheduled_at": scheduled_at and scheduled_at.isoformat(),
            "drift_batches": rule.drift_batches,
        }

    def skip(self, reason: str) -> Exception:
        self._datasets = None
        return AirflowSkipException(f"{self.segmentation} is not reclustered: {reason}.")


class QuartilesReclusterOperator(_RuledOperator, BuildingOperator):
    """Fit a new version and retag. Batches that are due are judged first, by the boundaries that they did not shape.

    :param rule: When to recluster; the task is skipped otherwise. With no rule it reclusters whenever it runs.
    """

    def execute(self, context: Context) -> dict[str, Any]:
        result = self.run_building_step(context, "recluster", {"conditions": self.conditions(context)})
        if not result["is_due"]:
            raise self.skip(result["reason"])
        is_new = self.is_unannounced(context, result)
        if is_new or not result["is_fitted_at_as_of"]:
            self.announce(context, result["version"], is_new=is_new)
        else:
            self.log.info("This run has announced version %s already, and does not again.", result["version"])
        return {"version": result["version"], "reason": result["reason"]}


class QuartilesPreviewOperator(_RuledOperator):
    """Show the cuts that a recluster would give and the rows that it would move, for a person to decide on.

    The rule's schedule and its count of drifting batches start again, so a refusal is not asked about in every run.

    :param rule: When to propose a recluster; the task is skipped otherwise.
    """

    def execute(self, context: Context) -> dict[str, Any]:
        options = {"conditions": self.conditions(context)}
        result = self.run_step(context, "preview", options, triage=queued_decisions(self.dag_id, self.subject))
        if not result["is_due"]:
            raise self.skip(result["reason"])
        return {name: result[name] for name in ("rows", "moved_rows", "reason", "summary")}

    def lineage(self, datasets: Datasets) -> Any:
        return datasets.read("source", "boundaries")
