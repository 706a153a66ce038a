"""The YAML that describes a segmentation's nodes in `dbt docs`. The words are in the package's doc blocks."""

from collections.abc import Mapping, Sequence
from typing import Any

#: With the other files, `init` then writes at most 70 lines.
MOST_LINES = 42
_WIDTH = 120
#: The columns to describe, in the order in which people need them. The list is cut where the lines run out.
_COLUMNS = (
    ("segments", "marker version"),
    ("clusters", "marker version label row_count share_of_rows is_rare"),
    ("moves", "entity_key batch cause from_marker marker from_segment segment version"),
    ("flows", "batch cause from_marker marker from_segment segment version row_count"),
    ("alerts", "kind severity status opened batch version label observed expected rows_sql"),
    ("clusters", "first_batch last_batch first_rows"),
    ("moves", "move_number"),
    ("boundaries", "version label attribute token lower_value upper_value boundary fit_share"),
    ("alerts", "alert_id pattern region group_key acknowledged_at"),
    ("boundaries", "group_key category fit_rows is_reachable as_of in_force_from grain bin fingerprint"),
)


def properties_yaml(name: str, models: Sequence[str], settings: Mapping[str, Any]) -> str:
    added = {"batch": "time", "group_key": "group_by", "segment": "segments"}
    wanted = [(model, column) for model, columns in _COLUMNS if model in models for column in columns.split()]
    wanted[2:2] = [("segments", column) for column, setting in added.items() if settings.get(setting)]
    while len(lines := _lines(name, models, wanted)) > MOST_LINES:
        wanted.pop()
    return "\n".join(lines) + "\n"


def _lines(name: str, models: Sequence[str], wanted: Sequence[tuple[str, str]]) -> list[str]:
    """A column that several models have is written once, with an anchor."""
    lines, written = ["models:"], set()
    uses = [column for model, column in wanted if model in models]
    for model in models:
        entries = []
        for column in (column for each, column in wanted if each == model):
            anchor = f"&{column} " if uses.count(column) > 1 else ""
            entries.append(f"*{column}" if column in written else anchor + _entry(column, column))
            written.add(column)
        if entries:
            lines += [f"- name: {name}_{model}", f"  description: {_doc(f'node_{model}')}", *_wrapped(entries)]
        else:
            lines.append(f"- {_entry(f'{name}_{model}', f'node_{model}')}")
    return [*lines, "snapshots:", f"- {_entry(f'{name}_boundary_history', 'node_boundary_history')}"]


def _wrapped(entries: Sequence[str]) -> list[str]:
    first, *others = sorted(entries, key=lambda entry: not entry.startswith("*"))
    lines = [f"  columns: [{first}"]
    for entry in others:
        if len(lines[-1]) + len(entry) + 3 <= _WIDTH:
            lines[-1] += f", {entry}"
        else:
            lines[-1:] = [f"{lines[-1]},", f"    {entry}"]
    return [*lines[:-1], f"{lines[-1]}]"]


def _entry(name: str, block: str) -> str:
    return f"{{name: {name}, description: {_doc(block)}}}"


def _doc(block: str) -> str:
    return f"""'{{{{ doc("quartiles_{block}") }}}}'"""
