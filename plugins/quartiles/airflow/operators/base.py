"""What the operators share: where the segmentation is, how dbt gets its secrets, and how a step runs and fails."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import quote

from airflow.sdk import Asset, AssetAlias, BaseOperator, Connection, Context
from airflow.sdk.log import mask_secret

from quartiles.airflow import runs
from quartiles.airflow.child import Child, Send
from quartiles.airflow.compat import AirflowFailException
from quartiles.airflow.environment import SECRET_PREFIX, connection_variables, scrubbed
from quartiles.airflow.exchange import subject_of
from quartiles.airflow.lineage import Datasets
from quartiles.airflow.links import ReportLink, dag_url
from quartiles.errors import InputError, RunError


class QuartilesOperator(BaseOperator):
    """One step of a segmentation, which the ``quartiles`` command does in a child process.

    :param segmentation: Its name in the dbt project.
    :param project_dir: The dbt project's folder. A relative path starts at the DAG file's folder.
    :param profiles_dir: The folder of profiles.yml, as in dbt. A relative path starts at the DAG file's folder.
    :param target: The profile's target, as in dbt.
    :param conn_id: An Airflow connection, whose fields the profile can read with ``env_var``.
    :param env: More environment variables for dbt. Airflow shows them, so secrets belong in ``conn_id``.
    :param executable: The ``quartiles`` command of another environment, which has dbt: a path, or a name on the
        ``PATH``. By default it is that of Airflow's own environment.
    :param dbt_vars: Variables for dbt, as in its ``--vars``.
    :param wait_seconds: How long to wait for a DuckDB file that another process holds.
    """

    template_fields: Sequence[str] = (
        *("segmentation", "project_dir", "profiles_dir", "target", "conn_id", "env", "executable", "dbt_vars"),
    )
    ui_color = "#dbe9f6"
    operator_extra_links = (ReportLink(),)
    #: The last part of the name of the alias that the operator's asset events go through, if it has any.
    alias_suffix: ClassVar[str | None] = None

    def __init__(
        self,
        *,
        segmentation: str,
        project_dir: str | os.PathLike[str],
        profiles_dir: str | os.PathLike[str] | None = None,
        target: str | None = None,
        conn_id: str | None = None,
        env: Mapping[str, str] | None = None,
        executable: str | os.PathLike[str] | None = None,
        dbt_vars: Mapping[str, Any] | None = None,
        wait_seconds: float | None = None,
        max_active_tis_per_dag: int | None = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(max_active_tis_per_dag=max_active_tis_per_dag, **kwargs)
        self.segmentation = segmentation
        self.project_dir = path_text(project_dir)
        self.profiles_dir = path_text(profiles_dir)
        self.target = target
        self.conn_id = conn_id
        self.env = env
        self.executable = path_text(executable)
        self.dbt_vars = dbt_vars
        self.wait_seconds = wait_seconds
        #: Where the API server shows the segmentation's report. It is known once the task runs.
        self.report_url: str | None = None
        self._child: Child | None = None
        self._datasets: Datasets | None = None
        # A plain outlet has an event whenever its task succeeds. Through an alias, the task decides. As an inlet,
        # the alias shows the task what has been announced already.
        is_plain_name = isinstance(segmentation, str) and segmentation.isidentifier()
        self._alias = AssetAlias(f"quartiles.{segmentation if is_plain_name else self.task_id}.{self.alias_suffix}")
        if self.alias_suffix:
            self.inlets = [*self.inlets, self._alias]
            self.outlets = [*self.outlets, self._alias]

    @property
    def subject(self) -> str:
        return subject_of(self.segmentation, self.target)

    def lineage(self, datasets: Datasets) -> Any:
        raise NotImplementedError

    def get_openlineage_facets_on_complete(self, task_instance: Any) -> Any:
        return self.lineage(self._datasets) if self._datasets else None

    def pre_execute(self, context: Any) -> None:
        super().pre_execute(context)
        self.report_url = f"{dag_url(context['ti'])}/{quote(self.subject, safe='')}"

    def on_kill(self) -> None:
        if self._child:
            self._child.stop()

    def run_step(
        self,
        context: Context,
        step: str,
        options: dict[str, Any],
        *,
        triage: Sequence[dict[str, Any]] = (),
        send: Send = lambda channel, digest: "This task sends nothing.",
    ) -> dict[str, Any]:
        """Run a function of `quartiles.cli.steps` in a child, which first writes `triage` to the journal."""
        as_of, variables = runs.as_of(context["dag_run"]), self._variables()
        project = {
            "profiles_dir": self.resolve_path(self.profiles_dir),
            "target": self.target,
            "variables": dict(self.dbt_vars or {}) or None,
            "wait_seconds": self.wait_seconds,
        }
        request = {
            "step": step,
            "segmentation": self.segmentation,
            "as_of": as_of.isoformat(),
            "project": {name: value for name, value in project.items() if value not in (None, "")},
            "triage": list(triage),
            "options": options,
        }
        executable = self.resolve_path(self.executable) if os.sep in (self.executable or "") else self.executable
        self.log.info("Opening %s, as of %s UTC.", self.segmentation, as_of)
        failure: Exception
        try:
            self._child = Child(executable, Path(self.dag.folder, self.project_dir).absolute(), variables, self.log)
            result = self._child.run(request, send)
        except InputError as error:
            failure = AirflowFailException(scrubbed(str(error), variables))  # a retry would meet the same input
        except RunError as error:
            failure = RunError(scrubbed(str(error), variables))
        else:
            self._datasets = Datasets(**result["datasets"])
            return result
        finally:
            self._child = None
        # A driver's error can quote a secret. Airflow masks it in the task's log, but not in the scheduler's nor in
        # OpenLineage's events. Raised out here, the failure has no link to that error.
        raise failure

    def resolve_path(self, path: str | None) -> str | None:
        return str(Path(self.dag.folder, path).absolute()) if path else None

    def emit(self, context: Context, asset: Asset, extra: dict[str, Any]) -> None:
        context["outlet_events"][self._alias].add(asset, extra={"segmentation": self.segmentation, **extra})

    def emitted(self, context: Context, asset: Asset) -> list[dict[str, Any]]:
        """The `extra` of the events that this DAG run has given the asset, as before one of its tasks was cleared."""
        this_run = (self.dag_id, context["run_id"], asset.name)
        events: Any = context["inlet_events"][self._alias]
        return [
            event.extra for event in events if (event.source_dag_id, event.source_run_id, event.asset.name) == this_run
        ]

    def _variables(self) -> dict[str, str]:
        variables = connection_variables(Connection.get(self.conn_id)) if self.conn_id else {}
        variables |= {name: str(value) for name, value in (self.env or {}).items()}
        for name, value in variables.items():
            if name.startswith(SECRET_PREFIX):
                mask_secret(value)
        return variables


def path_text(path: Any) -> Any:
    """Airflow renders and serializes text, and not paths. Anything else, such as an XCom, stays as it is."""
    return os.fspath(path) if isinstance(path, os.PathLike) else path
