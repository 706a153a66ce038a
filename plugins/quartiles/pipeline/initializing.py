"""`quartiles init`: write a segmentation's files, check them with dbt, and take them back if they are wrong."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from quartiles.errors import InputError, RunError
from quartiles.pipeline.choosing import Sample, choose
from quartiles.pipeline.nodes import check_name, jinja_literal
from quartiles.pipeline.picking import SAMPLE_ROWS
from quartiles.pipeline.scaffold import link_package, node_files, package_files
from quartiles.warehouse.definition import Definition
from quartiles.warehouse.project import Project, UnreadableProject, open_project
from quartiles.writing import write_text


@dataclass(frozen=True)
class Initialized:
    files: list[Path]
    installed_package: bool
    #: What was chosen from the table, and why.
    choices: list[str]
    #: Why the definition could not be checked, such as for want of a profile.
    unchecked: str | None


def initialize(
    name: str,
    model: str,
    settings: Mapping[str, Any],
    project_dir: Path,
    profiles_dir: Path | None = None,
    target: str | None = None,
    only: str | None = None,
) -> Initialized:
    """`model` names a model, seed or snapshot, or a source as `source_name.table`. `only` is segments or monitor.

    Attributes and slices that `settings` lacks are chosen from the built table.
    """
    check_name(name)
    parts = model.split(".", 1)
    relation = f"{'source' if len(parts) == 2 else 'ref'}({', '.join(map(jinja_literal, parts))})"
    settings = {**settings, "monitor": False} if only == "segments" else settings
    opened = partial(open_project, project_dir, profiles_dir, target, wait_seconds=5)
    package = package_files(project_dir)

    with ExitStack() as undo:
        for path, text in package.items():
            _write_undoably(path, text, undo)
        if package:
            link_package(project_dir, undo)
        settings, choices = _completed(opened, parts, settings)
        files = node_files(project_dir, name, relation, settings, only)
        for path, text in files.items():
            if path.exists() and path.read_bytes() != text.encode():
                raise InputError(f"{path} exists and differs from what would be written. Edit it, or use another name.")
            _write_undoably(path, text, undo)
        unchecked = _check(opened, name)
        undo.pop_all()
    return Initialized(list(files), bool(package), choices, unchecked)


def _completed(opened: Any, parts: list[str], given: Mapping[str, Any]) -> tuple[Mapping[str, Any], list[str]]:
    if given.get("attributes") and (given.get("slices") is not None or given.get("monitor") is False):
        return given, []
    with ExitStack() as stack:
        try:
            sample = _sample(stack.enter_context(opened()), parts)
        except (InputError, RunError) as error:
            if given.get("attributes"):
                return given, ["Slices: none, since no rows could be read to pick them. The definition can list some."]
            raise InputError(f"The columns of {parts[-1]} cannot be chosen. {error}") from error
        settings, choices = choose(sample, given)
    return {**settings, "every": settings.get("time") and (settings.get("every") or "day")}, choices


def _sample(project: Project, parts: list[str]) -> Sample:
    table = project.calls.table_to_segment(parts=parts)
    if not table or not table["rows"] or not table["columns"]:
        raise InputError("It is not built, or has no rows. Build it first, or name the attributes with --by.")
    kinds = {column["name"]: column["kind"] for column in table["columns"]}
    frame = project.query_by_column(project.calls.table_sample(table=table, size=SAMPLE_ROWS))
    types = {name: "string" if kind in ("text", "time") else "float64" for name, kind in kinds.items()}
    frame = frame.set_axis(list(kinds), axis="columns").astype(types)
    return Sample(frame, kinds, table["rows"], lambda name: project.calls.is_key(table=table, name=name))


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


def _check(opened: Any, name: str) -> str | None:
    try:
        with opened() as project:
            project.calls.with_columns(definition=Definition.load(project, name).settings)
    except UnreadableProject as error:
        if f"{name}_" in str(error) or f"{name}.sql" in str(error):
            raise
        return str(error)
    except RunError as error:
        return str(error)
    return None
