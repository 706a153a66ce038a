"""The package's models on a DuckDB connection, without dbt. Files and data frames are fitted and tagged here."""

import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import duckdb
import pandas as pd

from quartiles.errors import RunError
from quartiles.warehouse.calls import Calls
from quartiles.warehouse.interface import frame_by_column
from quartiles.warehouse.local_macros import Macros

_MODELS = ("boundaries", "journal", "counts", "segments", "clusters", "alerts")
_ENTITY_MODELS = ("moves", "flows")
#: Without them a result could depend on the machine's time zone, and DuckDB could download an extension, or draw
#: on standard output.
_SETTINGS = "set autoinstall_known_extensions = false; set enable_progress_bar = false; set TimeZone = 'UTC'"


def connect(path: Path | str = ":memory:", **config: Any) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(path, config=config)
    database.execute(_SETTINGS)
    return database


@contextmanager
def open_local() -> Iterator["LocalWarehouse"]:
    """A warehouse in memory. What does not fit there goes to a temporary folder, which the block's end removes."""
    with tempfile.TemporaryDirectory(prefix="quartiles-") as folder, connect(temp_directory=folder) as database:
        yield LocalWarehouse(database)


@dataclass(frozen=True)
class Relation:
    """A table or view, with what the macros use of dbt's class of this name."""

    identifier: str
    is_cte = is_view = is_table = False

    def render(self) -> str:
        return '"' + self.identifier.replace('"', '""') + '"'

    __str__ = render

    def replace(self, **filters: None) -> "Relation":
        """The macros remove the filters of `--empty` and `--sample`, of which there are none here."""
        return self

    def incorporate(self, path: Mapping[str, str]) -> "Relation":
        return replace(self, **path)


class _Config(dict[str, Any]):
    """A model's `config`, which sets when it is called, and is read with `get`."""

    def __call__(self, **settings: Any) -> str:
        self.update(settings)
        return ""


class LocalWarehouse:
    """A `Warehouse` in which a segmentation is a dictionary, and needs no files. It builds no snapshot."""

    directory = None

    def __init__(self, database: duckdb.DuckDBPyConnection) -> None:
        self.database = database
        self.calls = Calls(self.macro)
        self.notes: list[str] = []
        #: The macros take the present to be no earlier than this, in UTC. They refuse an as-of in the future.
        self.earliest_now = datetime.min
        self._definitions: dict[str, dict[str, Any]] = {}
        #: For each node, its segmentation and its model.
        self._nodes: dict[str, tuple[str, str]] = {}
        self._macros = self._macros_for(None, _Config(), {})

    def define(self, name: str, table: str, **settings: Any) -> None:
        """Add or change a segmentation of a table or view. `settings` are the other keys of its definition."""
        self._definitions[name] = {"name": name, "relation": Relation(table), **settings}
        has_moves = settings.get("key") and not settings.get("time")
        self._nodes |= {f"{name}_{model}": (name, model) for model in _MODELS + (_ENTITY_MODELS if has_moves else ())}

    def segmentation_names(self) -> list[str]:
        return sorted(self._definitions)

    def node_settings(self, name: str) -> dict[str, Any]:
        return {}

    def changing_nodes(self, name: str) -> list[str]:
        return [node for node, (own, _) in self._nodes.items() if own == name]

    def definition(self, name: str) -> dict[str, Any] | None:
        return self._definitions.get(name)

    def build(
        self, selector: str, variables: Mapping[str, Any] | None = None, *, empty: bool = False
    ) -> dict[str, float]:
        """`selector` lists models and tags, with spaces between."""
        selected, seconds = selector.split(), {}
        for node, (name, _) in self._nodes.items():
            if node in selected or f"tag:quartiles_{name}" in selected:
                start = time.perf_counter()
                self._build(node, variables or {}, empty)
                seconds[node] = time.perf_counter() - start
        return seconds

    def node(self, name: str) -> tuple[str, str] | None:
        return self._nodes.get(name)

    def relation(self, name: str) -> Relation:
        return Relation(name)

    def exists(self, relation: Relation) -> bool:
        return (relation.identifier,) in self._rows("show tables")

    def macro(self, name: str, /, **arguments: Any) -> Any:
        return self._macros[name](**arguments)

    def query(self, sql: str) -> pd.DataFrame:
        with self._running(sql) as result:
            names = [column[0].lower() for column in result.description]
            return pd.DataFrame.from_records(result.fetchall(), columns=names)

    def query_by_column(self, sql: str) -> pd.DataFrame:
        with self._running(sql) as result:
            return frame_by_column(result)

    def execute(self, sql: str) -> None:
        self._rows(sql)

    def _build(self, node: str, variables: Mapping[str, Any], empty: bool) -> None:
        (name, model), this, config = self._nodes[node], Relation(node), _Config()

        def ref(other: str) -> Relation:
            """A model that was not selected is made all the same, but a history table gets no rows."""
            if not self.exists(Relation(other)):
                self._build(other, variables, empty=True)
            return Relation(other)

        macros = self._macros_for(this, config, variables, ref)
        boundaries = [] if model == "boundaries" else [Relation(f"{name}_boundaries")]
        select = macros[model](self._definitions[name], *boundaries)
        if config.get("materialized") == "quartiles_history":
            self.execute(f"create table if not exists {this} as {macros['_no_rows'](model)}")
            if not empty:
                self.execute(macros["_insert"](this, model, select))
        else:
            self.execute(f"create or replace view {this} as {select}")

    def _macros_for(
        self,
        this: Relation | None,
        config: _Config,
        variables: Mapping[str, Any],
        ref: Callable[[str], Relation] = Relation,
    ) -> Macros:
        """The macros, as dbt would set them up for the model `this`."""
        adapter = SimpleNamespace(
            type=lambda: "duckdb",
            dispatch=lambda *names, **keywords: macros.dispatch(*names, **keywords),
            get_columns_in_relation=self._columns,
        )
        macros: Macros = Macros(
            {
                "adapter": adapter,
                "this": this,
                "config": config,
                "model": SimpleNamespace(resource_type="model", name=this and this.identifier),
                "var": lambda name, default=None: variables.get(name, default),
                "ref": ref,
                "run_query": self._rows,
                "load_relation": lambda relation: relation if self.exists(relation) else None,
                "run_started_at": datetime.now(UTC),
            }
        )
        clock = macros["_now"]
        macros["_now"] = lambda: max(clock(), self.earliest_now)
        return macros

    def _columns(self, relation: Relation) -> list[SimpleNamespace]:
        described = self._rows(f"describe {relation}") if self.exists(relation) else []
        return [SimpleNamespace(name=name, data_type=type_, dtype=type_) for name, type_, *_ in described]

    def _rows(self, sql: str) -> list[tuple[Any, ...]]:
        with self._running(sql) as result:
            return result.fetchall()

    @contextmanager
    def _running(self, sql: str) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            yield self.database.execute(sql)
        except duckdb.Error as error:
            raise RunError(f"DuckDB could not run a query: {error}") from error
