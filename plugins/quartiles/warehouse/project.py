"""A dbt project, open for building nodes, calling macros and running queries. No other module imports dbt."""

import hashlib
import json
import logging
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import pandas as pd

from quartiles import __version__
from quartiles.errors import InputError, RunError, missing_extra, no_project
from quartiles.warehouse.calls import Calls
from quartiles.warehouse.interface import LOCK_WAIT_SECONDS, PACKAGE, frame_by_column, refusal_in

try:
    from dbt.adapters.base.impl import DEFAULT_BASE_BEHAVIOR_FLAGS
    from dbt.adapters.factory import FACTORY
    from dbt.cli.main import dbtRunner, dbtRunnerResult
    from dbt_common.exceptions import CompilationError, DbtBaseException
except ModuleNotFoundError as error:
    raise missing_extra("dbt", str(error.name)) from error

#: dbt prints nothing, reports nothing, and leaves the user's artifacts alone.
_QUIET = ("--log-level=none", "--no-use-colors", "--no-send-anonymous-usage-stats", "--no-write-json")
#: A node's file as `quartiles init` writes it. Any other may give other SQL from one day to the next.
_ONE_CALL = re.compile(r"\s*{{\s*quartiles\.(?!counts|moves)\w+\(\w+\(\)(, ref\('\w+'\))?\)\s*}}\s*")
_BASE_FLAGS = list(DEFAULT_BASE_BEHAVIOR_FLAGS)
_NOT_REBUILT_DAILY = ("view", "quartiles_view", "quartiles_history", "snapshot")


class UnreadableProject(InputError):
    """dbt could not parse the project or its profile, for a reason that no guard of the package gave."""


class Compiled(NamedTuple):
    #: What selects this model in a dbt command.
    selector: str
    sql: str


class Project:
    """Use `open_project`. dbt keeps global state, so a process can have one open at a time."""

    def __init__(self, arguments: Sequence[str], variables: Mapping[str, Any] | None = None) -> None:
        # The level of dbt's log file would otherwise follow that of its console.
        self._arguments = [*arguments, *_QUIET, f"--log-level-file={os.environ.get('DBT_LOG_LEVEL_FILE', 'debug')}"]
        self._variables = dict(variables or {})
        #: What the macros have said to the user, such as why a request was passed over.
        self.notes: list[str] = []
        self.calls = Calls(self.macro)
        self.manifest: Any = None
        parsed = self._invoke("parse", "--vars", json.dumps(self._variables, default=str))
        if not parsed.success:
            refusal = refusal_in(str(parsed.exception))
            raise (
                InputError(refusal)
                if refusal
                else UnreadableProject(f"dbt cannot read the project: {parsed.exception}")
            )
        self.manifest = parsed.result

    @property
    def adapter(self) -> Any:
        """dbt registers a new adapter for each command."""
        return FACTORY.lookup_adapter(self.manifest.metadata.adapter_type)

    @property
    def directory(self) -> Path:
        return Path(self.adapter.config.project_root)

    def check_release(self) -> None:
        """Python and the macros share the shape of what is stored, so they must be of one release."""
        names = {macro.name for macro in self.manifest.macros.values() if macro.package_name == PACKAGE}
        release = self.macro("_release") if "_release" in names else "0.1.0"
        if names and release != __version__:
            raise InputError(
                f"The project has the dbt package quartiles {release}, and this command is {__version__}. Make them "
                "the same: run `quartiles init --upgrade` if the project holds a copy of the package, or change its "
                "revision in packages.yml and run `dbt deps`, or install the other release of the Python package."
            )

    def _check_properties(self, name: str) -> None:
        """A macro's `config` call overrides a properties file, and cannot see what it says. Only the manifest can."""
        for node in self._nodes_of(name):
            patches = self.manifest.files[node.patch_path].dict_from_yaml.get("models", []) if node.patch_path else []
            asked = next((patch.get("config") or {} for patch in patches if patch["name"] == node.name), {})
            is_history = node.config.materialized == "quartiles_history"
            for key in set() if is_history else {"materialized", "unique_key"} & set(asked):
                is_in_file = key in node.raw_code or "{{" in str(asked[key])
                if not is_in_file and node.config.get(key) not in (asked[key], f"quartiles_{asked[key]}"):
                    raise InputError(
                        f"The package's default would override `{key}: {asked[key]}` of {node.name} in a properties "
                        f"file. Set it in the model's own file, with `config({key}=...)`, or in dbt_project.yml."
                    )

    def segmentation_names(self) -> list[str]:
        tags = {(tag, node.name) for node in self.manifest.nodes.values() for tag in node.tags}
        names = {tag.removeprefix("quartiles_") for tag, _ in tags}
        return sorted(name for name in names if (f"quartiles_{name}", f"{name}_boundaries") in tags)

    def node_settings(self, name: str) -> dict[str, Any]:
        """For each node of a segmentation, all in the project that decides what a build makes of it."""
        macros = "".join(macro.macro_sql for _, macro in sorted(self.manifest.macros.items()))
        shared = [hashlib.sha256(macros.encode()).hexdigest(), self.manifest.metadata.dbt_version]
        return {
            node.name: [
                *(*shared, node.raw_code, node.relation_name, json.dumps(node.config.to_dict(), sort_keys=True)),
                *(node.description, {column.name: column.description for column in node.columns.values()}),
            ]
            for node in self._nodes_of(name)
        }

    def changing_nodes(self, name: str) -> list[str]:
        """The nodes of a segmentation that a build can change although their settings and the version have not."""
        return [
            node.name
            for node in self._nodes_of(name)
            if not _ONE_CALL.fullmatch(node.raw_code)
            or node.config.materialized not in _NOT_REBUILT_DAILY
            or node.config.pre_hook
            or node.config.post_hook
        ]

    def _nodes_of(self, name: str) -> list[Any]:
        nodes = (node for _, node in sorted(self.manifest.nodes.items()))
        return [node for node in nodes if f"quartiles_{name}" in node.tags and node.is_refable]

    def definition(self, name: str) -> dict[str, Any] | None:
        """What the user's macro called `name` returns, or None if there is no such macro."""
        self._check_properties(name)
        macro = self.manifest.find_macro_by_name(name, self.adapter.config.project_name, None)
        return self.macro(name, package=macro.package_name) if macro and macro.package_name != PACKAGE else None

    def build(
        self, selector: str, variables: Mapping[str, Any] | None = None, *, empty: bool = False
    ) -> dict[str, float]:
        """Build the selected models and snapshots, and return the seconds that each took.

        `variables` pass through Jinja, so they must hold no user's text.
        """
        outcome = self._invoke(
            "build",
            *("--select", selector, "--vars", json.dumps({**self._variables, **(variables or {})}, default=str)),
            "--empty" if empty else "--no-empty",
            *("--exclude-resource-type", "test", "--exclude-resource-type", "unit_test"),
        )
        results: Any = outcome.result
        if outcome.success:
            return {result.node.name: result.execution_time for result in results}
        failures = (
            [str(outcome.exception)] if outcome.exception else [r.message for r in results if r.status == "error"]
        )
        refusal = next(filter(None, map(refusal_in, failures)), None)
        raise InputError(refusal) if refusal else RunError("dbt could not build:\n" + "\n".join(failures))

    def compile(self, selector: str, variables: Mapping[str, Any], exclude: str | None = None) -> dict[str, Compiled]:
        """The selected SQL models as a full refresh would run them, by their relations, each after those it reads."""
        outcome = self._invoke(
            *("compile", "--full-refresh", "--indirect-selection=empty", "--select", selector),
            *("--vars", json.dumps({**self._variables, **variables}, default=str)),
            *(("--exclude", exclude) if exclude else ()),
        )
        if not outcome.success:
            raise RunError(f"dbt could not compile: {outcome.exception}")
        results: Any = outcome.result
        return {
            node.relation_name: Compiled(".".join(node.fqn), node.compiled_code)
            for node in (result.node for result in results)
            if node.resource_type == "model" and node.language == "sql" and node.relation_name
        }

    def drop_matching(self, beside: Any, pattern: str) -> None:
        """Drop the tables and views in the schema of `beside` whose whole names match a regular expression."""
        with self._connection():
            found = self.adapter.list_relations_without_caching(beside.without_identifier())
        for relation in found:
            if re.fullmatch(pattern, relation.identifier, re.IGNORECASE):
                with self._connection():
                    self.adapter.execute("select 1", auto_begin=True)
                    self.adapter.drop_relation(relation)
                    self.adapter.commit_if_has_connection()

    def node(self, name: str) -> Any:
        """The model or snapshot called `name`, or None."""
        return self.manifest.ref_lookup.find(name, None, None, self.manifest)

    def relation(self, name: str) -> Any:
        return self.adapter.Relation.create_from(self.adapter.config, self.node(name))

    def exists(self, relation: Any) -> bool:
        with self._connection():
            return self.adapter.get_relation(relation.database, relation.schema, relation.identifier) is not None

    def macro(self, name: str, /, package: str | None = PACKAGE, **arguments: Any) -> Any:
        """Call a macro. The arguments reach it as they are, unrendered."""
        with self._connection():
            return self.adapter.execute_macro(name, project=package, kwargs=arguments)

    def query(self, sql: str) -> pd.DataFrame:
        """The result as the driver gives it, with lower-case column names."""
        with self._connection():
            if self.adapter.type() == "bigquery":  # its adapter has no cursor, and gives floats as decimals
                table = self.adapter.execute(sql, fetch=True)[1]
                names = table.column_names
                rows = [[float(cell) if isinstance(cell, Decimal) else cell for cell in row] for row in table.rows]
            else:
                cursor = self.adapter.connections.add_query(sql, auto_begin=False)[1]
                rows, names = cursor.fetchall(), [column[0] for column in cursor.description]
        return pd.DataFrame.from_records(list(map(tuple, rows)), columns=[name.lower() for name in names])

    def query_by_column(self, sql: str) -> pd.DataFrame:
        """As `query`, for a result with no decimal in it. DuckDB hands whole columns over, many times faster."""
        if self.adapter.type() != "duckdb":
            return self.query(sql)
        with self._connection():
            return frame_by_column(self.adapter.connections.add_query(sql, auto_begin=False)[1])

    def execute(self, sql: str) -> None:
        with self._connection():
            self.adapter.execute(sql, auto_begin=True)
            self.adapter.commit_if_has_connection()

    def _invoke(self, *command: str) -> dbtRunnerResult:
        # dbt would reuse an ephemeral model's SQL from an earlier command, with the variables of that command.
        for node in self.manifest.nodes.values() if self.manifest else ():
            if getattr(node, "extra_ctes_injected", False):
                node.compiled, node.extra_ctes_injected, node.extra_ctes = False, False, []
        # Each command's adapter appends its flags to this list and walks the call stack once for every entry, so
        # in a backfill each command would take longer than the one before.
        DEFAULT_BASE_BEHAVIOR_FLAGS[:] = _BASE_FLAGS
        return dbtRunner(self.manifest, callbacks=[self._hear]).invoke([*command, *self._arguments])

    def _hear(self, event: Any) -> None:
        note = refusal_in(event.info.msg) if event.info.name == "JinjaLogInfo" else None
        if note and note not in self.notes:
            self.notes.append(note)
            logging.getLogger(PACKAGE).warning(note)

    @contextmanager
    def _connection(self) -> Iterator[None]:
        try:
            with self.adapter.connection_named(PACKAGE):
                yield
        except DbtBaseException as error:
            refusal = refusal_in(str(error)) if isinstance(error, CompilationError) else None
            raise (InputError(refusal) if refusal else RunError(str(error))) from error


@contextmanager
def open_project(
    project_dir: str | Path = ".",
    profiles_dir: str | Path | None = None,
    target: str | None = None,
    *,
    wait_seconds: float = LOCK_WAIT_SECONDS,
    variables: Mapping[str, Any] | None = None,
) -> Iterator[Project]:
    """Parse a project. A DuckDB file stays locked until the block ends; `wait_seconds` bounds the wait for it."""
    project_dir = Path(project_dir)
    if not (project_dir / "dbt_project.yml").is_file():
        raise no_project(project_dir)
    dbt_has_a_place = {"DBT_PROFILES_DIR", "DBT_ENGINE_PROFILES_DIR"} & set(os.environ) or Path("profiles.yml").exists()
    if profiles_dir is None and not dbt_has_a_place and (project_dir / "profiles.yml").exists():
        profiles_dir = project_dir
    given = {"--project-dir": project_dir, "--profiles-dir": profiles_dir, "--target": target}
    project = Project([f"{flag}={value}" for flag, value in given.items() if value is not None], variables)
    with ExitStack() as stack:
        stack.callback(lambda: project.adapter.cleanup_connections())
        if project.adapter.type() == "duckdb":
            stack.callback(project.adapter.ConnectionManager.close_all_connections)
            stack.callback(_lock_duckdb(project.adapter, wait_seconds).close)
        project.check_release()
        yield project


def _lock_duckdb(adapter: Any, wait_seconds: float) -> Any:
    """A handle that keeps the file open between dbt's commands, so that no other run can come between them."""
    deadline = time.monotonic() + wait_seconds
    while True:
        try:
            with adapter.connection_named(PACKAGE):
                adapter.connections.get_thread_connection().handle  # noqa: B018 - reading it opens the connection
                return adapter.ConnectionManager.env().handle()
        except (duckdb.Error, DbtBaseException) as error:
            if "Could not set lock" not in str(error):
                raise RunError(f"Cannot open the DuckDB database: {error}") from error
            if time.monotonic() > deadline:
                raise RunError(f"Gave up after {wait_seconds:g} s of waiting for the DuckDB file: {error}") from error
            time.sleep(0.2)
