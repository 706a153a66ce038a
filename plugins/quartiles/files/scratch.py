"""A dbt project in a temporary folder, with one segmentation on a file's rows."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

import duckdb
import yaml

from quartiles.files.reading import TABLE, Source, read_file
from quartiles.files.settings import ReadSettings, column_roles
from quartiles.files.sql import DUCKDB_SETTINGS
from quartiles.pipeline import nodes
from quartiles.pipeline.scaffold import install_package

if TYPE_CHECKING:
    from quartiles.pipeline.segmentation import Segmentation

NAME = "file"
_DATABASE = "scratch.duckdb"


@dataclass(frozen=True)
class Scratch:
    """A file that has been read. dbt, which is slow to start, has not been touched yet."""

    folder: Path
    source: Source

    @contextmanager
    def database(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """The scratch database, while the segmentation is not open."""
        with _connect(self.folder) as database:
            yield database

    @contextmanager
    def segmentation(self, definition: Mapping[str, Any], more_models: Sequence[str] = ()) -> Iterator["Segmentation"]:
        """Nothing is built yet. `definition` lacks only its name and relation."""
        with patch.dict(os.environ, _own_environment(), clear=True):
            from quartiles.pipeline.segmentation import open_segmentation
            from quartiles.warehouse.definition import REQUIRED_MODELS

            project = self.folder / "project"
            _write_project(project, self.folder / _DATABASE, definition, [*REQUIRED_MODELS, *more_models])
            with open_segmentation(NAME, project, project) as segmentation:
                yield segmentation


@contextmanager
def read_into_scratch(
    path: Path, definition: Mapping[str, Any], settings: ReadSettings, others: Sequence[str] = ()
) -> Iterator[Scratch]:
    """Read the columns of `definition`, and `others` as text. Nothing is left when the block ends."""
    with tempfile.TemporaryDirectory(prefix="quartiles-") as name:
        folder = Path(name).absolute()
        (folder / "copy").mkdir()
        with _connect(folder) as database:
            source = read_file(database, path, column_roles(definition, others), settings, folder / "copy")
        yield Scratch(folder, source)


def _connect(folder: Path) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(folder / _DATABASE)
    for name, value in DUCKDB_SETTINGS.items():
        database.execute(f"set {name} = '{value}'")
    return database


def _write_project(project: Path, database: Path, definition: Mapping[str, Any], models: Sequence[str]) -> None:
    output = {"type": "duckdb", "path": str(database), "settings": DUCKDB_SETTINGS}
    files = {
        "dbt_project.yml": yaml.safe_dump({"name": "scratch", "profile": "scratch"}),
        "profiles.yml": yaml.safe_dump({"scratch": {"target": "scratch", "outputs": {"scratch": output}}}),
        "models/sources.yml": yaml.safe_dump({"sources": [{"name": "main", "tables": [{"name": TABLE}]}]}),
        f"macros/{NAME}.sql": nodes.definition_macro(NAME, f"source('main', '{TABLE}')", definition),
        **{f"models/{NAME}_{model}.sql": nodes.model_sql(NAME, model) for model in models},
    }
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text, encoding="utf-8")
    install_package(project)


def _own_environment() -> dict[str, str]:
    """dbt takes any of its flags from the environment, where those of the user's own project may be."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    return kept | {"DBT_LOG_LEVEL_FILE": "none", "DBT_PARTIAL_PARSE": "false"}
