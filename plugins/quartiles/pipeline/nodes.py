"""The text of the files that add a segmentation to a dbt project."""

import json
import re
from collections.abc import Mapping
from typing import Any

import yaml

from quartiles.core.attributes import spelled_out
from quartiles.errors import InputError

#: The columns that each node always has. Each is described once, in a doc block of the package.
COLUMNS = {
    "boundaries": "version fingerprint as_of in_force_from fit_from fit_until group_key attribute_number attribute "
    "grain value_type token bin lower_value upper_value boundary category fit_rows fit_share is_reachable label "
    "outer_tail inner_tail outer_tail_rows inner_tail_rows box_low median box_high spread fence_low fence_high "
    "definition is_provisional written_at written_by format_2",
    "segments": "marker version",
    "clusters": "marker version label row_count share_of_rows is_rare first_batch last_batch first_rows",
    "counts": "version batch group_key kind marker attribute_number band other_attribute_number other_band_rows "
    "fenced_rows row_count complete_until build_id",
    "journal": "entry batch version row_count note alert_id kind severity status opened group_key region pattern "
    "label observed expected rows_sql memory channel recorded_at muted_until",
    "alerts": "alert_id kind severity status opened batch version group_key region pattern label observed expected "
    "rows_sql acknowledged_at",
    "moves": "entity_key move_number batch version cause from_marker marker from_segment segment",
    "flows": "batch version cause from_marker marker row_count from_segment segment",
    "boundary_history": "group_key version fingerprint in_force_from boundaries definition",
}


def check_name(name: str) -> None:
    if not re.fullmatch("[a-z][a-z0-9_]{0,29}", name):
        raise InputError(
            f"{name!r} cannot name a segmentation: use up to 30 lower-case letters, digits and underscores."
        )


def jinja_literal(value: Any) -> str:
    """`value` as Jinja source. dbt finds a file's blocks before it reads its strings, so they must hold no brace."""
    if isinstance(value, str):
        escaped = re.sub(r"[\\'{}%#\x00-\x1f\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", value)
        return f"'{escaped}'"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{jinja_literal(key)}: {jinja_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(jinja_literal, value)) + "]"
    return "none" if value is None else json.dumps(value)


def definition_macro(name: str, relation: str, settings: Mapping[str, Any]) -> str:
    """`relation` is Jinja, such as `ref('orders')`."""
    entries = {"name": jinja_literal(name), "relation": relation}
    entries |= {key: jinja_literal(value) for key, value in settings.items() if value is not None}
    return _macro(name, entries)


def named_segments_macro(name: str, patterns: Mapping[str, str]) -> str:
    return _macro(f"{name}_named_segments", {key: jinja_literal(pattern) for key, pattern in patterns.items()})


def _macro(name: str, entries: Mapping[str, str]) -> str:
    body = "".join(f"    {jinja_literal(key)}: {value},\n" for key, value in entries.items())
    return f"{{% macro {name}() %}}\n  {{{{ return({{\n{body}  }}) }}}}\n{{% endmacro %}}\n"


def model_names(settings: Mapping[str, Any]) -> list[str]:
    has_moves = settings.get("key") and not settings.get("time")
    return [
        "boundaries",
        "segments",
        "clusters",
        "counts",
        "journal",
        "alerts",
        *(["moves", "flows"] if has_moves else []),
    ]


def model_sql(name: str, model: str) -> str:
    boundaries = "" if model == "boundaries" else f", ref('{name}_boundaries')"
    return f"{{{{ quartiles.{model}({name}(){boundaries}) }}}}\n"


def snapshot_sql(name: str) -> str:
    return f"{{% snapshot {name}_boundary_history %}}\n{model_sql(name, 'boundary_history')}{{% endsnapshot %}}\n"


def properties_yaml(name: str, settings: Mapping[str, Any]) -> str:
    """Descriptions for `dbt docs`."""

    def doc(block: str) -> str:
        return f'{{{{ doc("quartiles", "{block}") }}}}'

    def node(model: str) -> dict[str, Any]:
        columns = [
            {"name": c, "description": doc(f"quartiles_{block}")} for c, block in _columns(model, settings).items()
        ]
        return {"name": f"{name}_{model}", "description": doc(f"quartiles_node_{model}"), "columns": columns}

    nodes = {"models": [node(model) for model in model_names(settings)], "snapshots": [node("boundary_history")]}
    return yaml.safe_dump({"version": 2, **nodes}, sort_keys=False, width=200)


def _columns(model: str, settings: Mapping[str, Any]) -> dict[str, str]:
    """The doc block of each column."""
    columns = {column: column for column in COLUMNS[model].split()}
    if model == "segments" and settings.get("time"):
        columns |= {"batch": "batch"}
    if model == "segments" and settings.get("group_by"):
        columns |= {"group_key": "group_key"}
    if model == "clusters":
        for attribute in settings["attributes"]:
            column = spelled_out(attribute).get("column") or attribute["name"]
            columns |= {f"{column}_bin": "token"} if re.fullmatch(r"[\w ]+", column) else {}
    return columns
