"""Boundaries as a file in the project.

People read and review the JSON file, and `quartiles.load` opens it. dbt cannot read a file, so a macro beside it holds
the same rows on one line. That macro is always written from the JSON file.
"""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from quartiles.core.pins import Pin, read_pin
from quartiles.errors import InputError
from quartiles.pipeline.nodes import jinja_literal
from quartiles.pipeline.scaffold import project_folder
from quartiles.warehouse.tables import Tables
from quartiles.writing import write_text

MOST_BINS = 10_000
_SHARED = ("fingerprint", "fit_from", "fit_until", "definition")
#: Each target gives these their values when it stores the version.
_OF_TARGET = ("version", "as_of", "in_force_from", "is_provisional")


@dataclass(frozen=True)
class PinFiles:
    """The files of one segmentation's pin, in the project's first folder of macros."""

    project_dir: Path
    name: str

    @property
    def json(self) -> Path:
        return project_folder(self.project_dir, "macro") / f"{self.name}_pinned.json"

    @property
    def macro(self) -> Path:
        return self.json.with_suffix(".sql")

    @property
    def proposal(self) -> Path:
        return self.json.with_stem(f"{self.name}_proposed")

    def write(self, pin: Pin) -> None:
        if len(pin.rows) > MOST_BINS:
            raise InputError(f"{len(pin.rows):,} bins are over the limit of {MOST_BINS:,} for a pin. Use fewer groups.")
        self.json.parent.mkdir(parents=True, exist_ok=True)
        pin.write(self.json)
        write_text(self.macro, self._macro_text())
        self.proposal.unlink(missing_ok=True)

    def check(self) -> None:
        """Refuse to tag with other boundaries than those that were reviewed."""
        if self.json.exists() and (not self.macro.exists() or self.macro.read_text("utf-8") != self._macro_text()):
            raise InputError(
                f"{self.macro} does not hold the boundaries of {self.json.name}. Write it again with "
                f"`quartiles pin {self.name} --from {self.json}`, or delete both files to unpin."
            )

    def _macro_text(self) -> str:
        rows = read_pin(self.json).rows
        columns = sorted(set(rows[0]) - {*_SHARED, *_OF_TARGET})
        content = {
            "shared": {name: rows[0][name] for name in _SHARED},
            "columns": columns,
            "rows": [[_text(row[name]) for name in columns] for row in rows],
        }
        return (
            f"{{# `quartiles pin` wrote this from {self.json.name}, for dbt. Review that file, and edit neither. #}}\n"
            f"{{% macro {self.name}_pinned() %}}{{{{ return({jinja_literal(content)}) }}}}{{% endmacro %}}\n"
        )


def stored_pin(tables: Tables, version: int | None = None) -> Pin:
    """A stored version; by default, the one in force."""
    name, known = tables.definition.name, list(tables.versions()["version"])
    if not known:
        raise InputError(f"{name} has no boundaries yet. Run `quartiles run {name}` once its source has rows.")
    if version is not None and version not in known:
        raise InputError(f"{name} has no version {version}. Its latest is {known[-1]}.")
    columns = list(tables.project.calls.boundaries_table()["columns"])
    return Pin.from_frame(name, tables.select("boundaries", columns, [("version", "=", int(version or known[-1]))]))


def fitted_pin(tables: Tables, as_of: datetime | None = None) -> Pin:
    """A new fit of the source, which is not stored."""
    definition, project = tables.definition, tables.project
    arguments = {"given": definition.given, "as_of": definition.as_of(as_of), "number": (tables.version() or 0) + 1}
    bins = project.query_by_column(project.calls.proposed_rows(**arguments))
    if bins.empty:
        raise InputError(f"The source of {definition.name} has no rows to fit.")
    return Pin.from_frame(definition.name, bins)


def check_suits(tables: Tables, pin: Pin) -> None:
    definition = tables.definition
    if not tables.project.calls.is_cut_alike(definition=definition.settings, version=pin.rows[0]):
        cut = ",".join(f"{attribute['column']}:{attribute['grain']}" for attribute in pin.definition["attributes"])
        raise InputError(
            f"Those boundaries cut {cut}, with the groups {pin.definition['group_by']}. The definition of "
            f"{definition.name} asks for others. Fit new ones with `quartiles pin {definition.name} --recluster`."
        )


def propose(tables: Tables, files: PinFiles, as_of: datetime) -> str:
    """What a recluster does where the boundaries are pinned. Returns why it added no version."""
    pin = fitted_pin(tables, as_of)
    if _cuts(pin) == _cuts(read_pin(files.json)):
        return f"a fit as of {as_of} gives no other cuts than the pinned ones"
    try:
        pin.write(files.proposal)
    except InputError:  # A deployed project is often read-only.
        return f"its boundaries are pinned, and `quartiles pin {files.name} --recluster` writes new ones for review"
    return (
        f"its boundaries are pinned. New ones are proposed in {files.proposal}, "
        f"and `quartiles pin {files.name} --from {files.proposal}` adopts them"
    )


def _cuts(pin: Pin) -> list[tuple[Any, ...]]:
    return [(row["group_key"], row["token"], row["boundary"], row["category"]) for row in pin.rows]


def _text(value: Any) -> str | None:
    return None if value is None else str(value).lower() if isinstance(value, bool) else str(value)
