"""`quartiles init`: write a segmentation's files, check them with dbt, and take them back if they are wrong."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from quartiles.errors import InputError, RunError
from quartiles.pipeline.nodes import jinja_literal
from quartiles.pipeline.scaffold import node_files, package_files
from quartiles.warehouse.definition import Definition
from quartiles.warehouse.project import UnreadableProject, open_project
from quartiles.writing import write_text


@dataclass(frozen=True)
class Initialized:
    files: list[Path]
    installed_package: bool
    #: Why the definition could not be checked, such as for want of a profile.
    unchecked: str | None


def initialize(
    name: str,
    model: str,
    settings: Mapping[str, Any],
    project_dir: Path,
    profiles_dir: Path | None = None,
    target: str | None = None,
) -> Initialized:
    """`model` names a model, seed or snapshot, or a source as `source_name.table`."""
    parts = model.split(".", 1)
    relation = f"{'source' if len(parts) == 2 else 'ref'}({', '.join(map(jinja_literal, parts))})"
    files, package = node_files(project_dir, name, relation, settings), package_files(project_dir)
    for path, text in files.items():
        if path.exists() and path.read_bytes() != text.encode():
            raise InputError(f"{path} exists and differs from what would be written. Edit it, or choose another name.")

    with ExitStack() as undo:
        for path, text in (package | files).items():
            _write_undoably(path, text, undo)
        unchecked = _check(name, project_dir, profiles_dir, target)
        undo.pop_all()
    return Initialized(list(files), bool(package), unchecked)


def _write_undoably(path: Path, text: str, undo: ExitStack) -> None:
    for folder in reversed(path.parents):
        if not folder.exists():
            folder.mkdir()
            undo.callback(folder.rmdir)
    if path.exists():
        undo.callback(path.write_bytes, path.read_bytes())
    else:
        undo.callback(path.unlink, missing_ok=True)
    write_text(path, text)


def _check(name: str, project_dir: Path, profiles_dir: Path | None, target: str | None) -> str | None:
    try:
        with open_project(project_dir, profiles_dir, target, wait_seconds=5) as project:
            project.macro("_with_columns", definition=Definition.load(project, name).settings)
    except UnreadableProject as error:
        if f"{name}_" in str(error) or f"{name}.sql" in str(error):
            raise
        return str(error)
    except RunError as error:
        return str(error)
    return None
