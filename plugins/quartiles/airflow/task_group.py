"""A segmentation's tasks, wired up."""

import os
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, Literal

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.hitl import ApprovalOperator
from airflow.sdk import TaskGroup

from quartiles.airflow.compat import APPROVAL_TIMEOUT_ARGUMENT
from quartiles.airflow.operators.alert import QuartilesAlertOperator
from quartiles.airflow.operators.build import QuartilesBuildOperator, Report
from quartiles.airflow.operators.check import QuartilesCheckOperator
from quartiles.airflow.operators.recluster import QuartilesPreviewOperator, QuartilesReclusterOperator
from quartiles.airflow.settings import ReclusterRule, Route
from quartiles.core.words import count_of
from quartiles.errors import InputError

#: The DAG's next run, and so its alerts, wait for the answer. No answer is a refusal.
APPROVAL_TIMEOUT = timedelta(hours=12)


class QuartilesTaskGroup(TaskGroup):
    """Build and judge, check, alert, and recluster when it is due. It limits its DAG to one active run.

    ``segmentation``, ``project_dir``, ``profiles_dir``, ``target``, ``conn_id``, ``env``, ``executable``, ``dbt_vars``
    and ``report`` are the operators'.

    :param routes: Where alerts go. With none, they go to the task's log and the alerts asset.
    :param check: Whether a failed check should ``stop`` what is downstream, or ``warn``. None leaves it out.
    :param check_args: More arguments for the check operator, such as ``context_dir`` and ``suite``.
    :param recluster: When to recluster. With no rule, the boundaries stay.
    :param approval: Have a person approve each recluster: True, or more arguments for ``ApprovalOperator``.
    :param kwargs: Those of ``TaskGroup``. ``group_id`` is the segmentation's name by default.
    """

    def __init__(
        self,
        segmentation: str,
        *,
        project_dir: str | os.PathLike[str],
        profiles_dir: str | os.PathLike[str] | None = None,
        target: str | None = None,
        conn_id: str | None = None,
        env: Mapping[str, str] | None = None,
        executable: str | os.PathLike[str] | None = None,
        dbt_vars: Mapping[str, Any] | None = None,
        report: Report = "brief",
        routes: Sequence[Route] = (),
        check: Literal["stop", "warn"] | None = "warn",
        check_args: Mapping[str, Any] | None = None,
        recluster: ReclusterRule | None = None,
        approval: bool | Mapping[str, Any] = False,
        **kwargs: Any,
    ) -> None:
        if check not in ("stop", "warn", None):
            raise InputError(f"check is {check!r}. Use 'stop', 'warn' or None.")
        needs_approval = approval not in (False, None)
        if needs_approval and recluster is None:
            raise InputError("approval needs a rule to approve, such as recluster=ReclusterRule(param='recluster').")
        super().__init__(**{"group_id": segmentation, **kwargs})
        # Two runs at once would judge one batch twice on a warehouse that has no file to lock.
        self.dag.max_active_runs = 1
        here: dict[str, Any] = {"dag": self.dag, "task_group": self}
        where = {"project_dir": project_dir, "profiles_dir": profiles_dir, "target": target, "conn_id": conn_id}
        how = {"env": env, "executable": executable, "dbt_vars": dbt_vars}
        # What is not given is left out, so that the DAG's default_args can supply it.
        given = {name: value for name, value in (where | how).items() if value is not None}
        shared = {"segmentation": segmentation, **given, **here}

        gates: list[Any] = [QuartilesBuildOperator(task_id="build", report=report, **shared)]
        if check:
            gates.append(QuartilesCheckOperator(task_id="check", on_failure=check, **{**shared, **(check_args or {})}))
            gates[0] >> gates[1]
        # A failed check holds back neither its alerts nor a recluster, which is the remedy for drift.
        after_gates = {**shared, "trigger_rule": "all_done_min_one_success"}
        check_task_id = gates[-1].task_id if check else None
        ends = [
            gates >> QuartilesAlertOperator(task_id="alert", routes=routes, check_task_id=check_task_id, **after_gates)
        ]

        last_step: dict[str, Any] = {"task_id": "recluster", "report": report}
        if recluster and not needs_approval:
            ends.append(gates >> QuartilesReclusterOperator(rule=recluster, **last_step, **after_gates))
        elif recluster:
            preview = gates >> QuartilesPreviewOperator(task_id="preview", rule=recluster, **after_gates)
            question = _question(segmentation, preview.task_id, {} if isinstance(approval, bool) else approval)
            approve = preview >> ApprovalOperator(task_id="approve", **question, **here)
            ends.append(approve >> QuartilesReclusterOperator(**last_step, **shared))

        # A recluster that is not due is skipped, which must not skip what follows the group.
        [gates[-1], *ends] >> EmptyOperator(task_id="done", trigger_rule="none_failed_min_one_success", **here)


def _question(segmentation: str, preview_task_id: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of the approval. Its text ends with what happens if nobody answers."""
    arguments = {"subject": f"Recluster {segmentation}?", "defaults": ApprovalOperator.REJECT, **given}
    timeout = arguments.pop("response_timeout", arguments.pop("execution_timeout", APPROVAL_TIMEOUT))
    if timeout is None:
        silence = "The DAG's next run, and so its alerts, wait until someone answers."
    else:
        if not arguments["defaults"]:
            outcome = "this task fails, and the boundaries stay"
        elif ApprovalOperator.APPROVE in arguments["defaults"]:
            outcome = "the recluster goes ahead"
        else:
            outcome = "the recluster is refused, and the boundaries stay"
        silence = f"With no answer in {_duration(timeout)}, {outcome}. The DAG's next run waits until then."
    body = f"{{{{ ti.xcom_pull(task_ids={preview_task_id!r})['summary'] }}}}\n\n{silence}"
    return {"body": body, APPROVAL_TIMEOUT_ARGUMENT: timeout, **arguments}


def _duration(time: timedelta) -> str:
    for unit, length in (("day", timedelta(days=1)), ("hour", timedelta(hours=1)), ("minute", timedelta(minutes=1))):
        if not time % length:
            return count_of(time // length, unit)
    return count_of(round(time.total_seconds()), "second")
