"""The text of the files that add a segmentation to a dbt project."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from quartiles.core.regions import split_tokens
from quartiles.errors import InputError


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


def named_segments_macro(name: str, patterns: Mapping[str, str], attributes: Sequence[str]) -> str:
    """The patterns are written by attribute, so that they stay right when an attribute is added."""
    entries = {}
    for segment, pattern in patterns.items():
        tokens = zip(attributes, split_tokens(pattern), strict=True)
        entries[segment] = jinja_literal({attribute: token for attribute, token in tokens if token != "F"})
    return _macro(f"{name}_named_segments", entries)


def _macro(name: str, entries: Mapping[str, str]) -> str:
    body = "".join(f"    {jinja_literal(key)}: {value},\n" for key, value in entries.items())
    return f"{{% macro {name}() %}}\n  {{{{ return({{\n{body}  }}) }}}}\n{{% endmacro %}}\n"


def model_names(settings: Mapping[str, Any], only: str | None = None) -> list[str]:
    has_moves = settings.get("key") and not settings.get("time")
    of_segments = ["segments", "clusters", *(["moves", "flows"] if has_moves else [])]
    of_monitor = ["counts", "journal", "alerts"]
    return ["boundaries", *of_segments * (only != "monitor"), *of_monitor * (settings.get("monitor") is not False)]


def model_sql(name: str, model: str) -> str:
    boundaries = "" if model == "boundaries" else f", ref('{name}_boundaries')"
    return f"{{{{ quartiles.{model}({name}(){boundaries}) }}}}\n"


def snapshot_sql(name: str) -> str:
    return f"{{% snapshot {name}_boundary_history %}}\n{model_sql(name, 'boundary_history')}{{% endsnapshot %}}\n"
