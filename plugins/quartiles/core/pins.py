"""One version of the boundaries as a JSON file. `quartiles pin` and `Boundaries.save` both write it.

The file opens with what a reviewer reads, a line for each bin. The other columns of the `boundaries` model follow
under `details`, so that the version can be stored again exactly as it was fitted.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from quartiles.errors import InputError
from quartiles.writing import write_text

FORMAT = 2
_OF_VERSION = ("version", "fingerprint", "as_of", "in_force_from", "fit_from", "fit_until")
_OF_ATTRIBUTE = ("attribute", "group_key", "grain", "value_type")
_OF_BIN = ("token", "boundary", "category", "fit_rows", "label")
_WHOLE_NUMBERS = ("version", "attribute_number", "bin", "fit_rows", "outer_tail_rows", "inner_tail_rows")
#: The macros put these into SQL as they stand, so they may hold nothing but a number, a date or a time.
_LITERALS = ("fingerprint", "value_type", "token", "lower_value", "upper_value", "boundary", "outer_tail", "inner_tail")


@dataclass(frozen=True)
class Pin:
    segmentation: str
    #: The version's rows of the `boundaries` model, with all their columns. Null is None, and times are ISO text.
    rows: list[dict[str, Any]]

    @classmethod
    def from_frame(cls, segmentation: str, bins: pd.DataFrame) -> "Pin":
        """`bins` are the rows of one version, as a query gives them."""
        bins = bins.filter(regex=r"^(?!written_(at|by)$|format_\d+$)")  # These speak of the table, not of the version.
        columns = {str(name): _plain(values) for name, values in bins.items()}
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return cls(segmentation, sorted(rows, key=_place))

    @property
    def definition(self) -> dict[str, Any]:
        """The part of the definition that decides the boundaries."""
        return json.loads(self.rows[0]["definition"])

    def text(self) -> str:
        blocks = [list(rows) for _, rows in groupby(self.rows, key=lambda row: _place(row)[:3])]
        cuts = [_picked(rows[0], _OF_ATTRIBUTE) | {"bins": [_picked(row, _OF_BIN) for row in rows]} for rows in blocks]
        content = {
            "format": FORMAT,
            "segmentation": self.segmentation,
            **{name: self.rows[0][name] for name in _OF_VERSION},
            "cuts": cuts,
            "definition": self.rows[0]["definition"],
            "details": [_details(rows) for rows in blocks],
        }
        return _laid_out(content | {"checksum": _checksum(content)}) + "\n"

    def write(self, path: Path) -> None:
        write_text(path, self.text())


def read_pin(path: Path) -> Pin:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise InputError(f"{path} has format {content['format']}, which a later release wrote. Upgrade quartiles.")
        if content["checksum"] != _checksum(content):
            raise InputError(
                f"The cuts in {path} were changed after it was written, so its labels and row counts are no longer "
                "true. Restore the file, or fit again and write a new one."
            )
        return Pin(content["segmentation"], _rows(content))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not a file of boundaries, or it is damaged: {error!r}.") from error


def _rows(content: dict[str, Any]) -> list[dict[str, Any]]:
    shared = {name: content[name] for name in (*_OF_VERSION, "definition")}
    rows = [
        shared
        | {name: block[name] for name in _OF_ATTRIBUTE}
        | {name: shown.get(name) for name in _OF_BIN}
        | {name: value[index] if isinstance(value, list) else value for name, value in details.items()}
        for block, details in zip(content["cuts"], content["details"], strict=True)
        for index, shown in enumerate(block["bins"])
    ]
    for row in rows:
        for name in _LITERALS:
            if not re.fullmatch(r"[\w .:+()-]*", row.get(name) or ""):
                raise ValueError(f"{name} is {row[name]}")
    if not json.loads(rows[0]["definition"])["attributes"]:
        raise ValueError("it has no attributes")
    return rows


def _plain(column: pd.Series) -> list[Any]:
    codes, distinct = pd.factorize(column.astype("Int64") if column.name in _WHOLE_NUMBERS else column)
    values = [
        value.isoformat() if isinstance(value, datetime) else float(value) if isinstance(value, Decimal) else value
        for value in distinct.tolist()
    ]
    return [values[code] if code >= 0 else None for code in codes.tolist()]


def _place(row: dict[str, Any]) -> tuple[Any, ...]:
    """All rows together come before the groups, and `X` after an attribute's bins."""
    return row["group_key"] != "all", row["group_key"], row["attribute_number"], row["bin"] is None, row["bin"]


def _picked(row: dict[str, Any], columns: Sequence[str]) -> dict[str, Any]:
    return {name: row[name] for name in columns if row[name] is not None}


def _details(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """Each other column of one attribute's bins: a list, or a single value where they all have the same."""
    shown = (*_OF_VERSION, *_OF_ATTRIBUTE, *_OF_BIN, "definition")
    columns = {name: [row[name] for row in rows] for name in rows[0] if name not in shown}
    return {name: values if len(set(values)) > 1 else values[0] for name, values in columns.items()}


def _checksum(content: dict[str, Any]) -> str:
    fitted = [content["cuts"], content["definition"], content["details"]]
    return hashlib.sha256(json.dumps(fitted, sort_keys=True).encode()).hexdigest()[:16]


def _laid_out(value: Any, indent: str = "") -> str:
    """JSON with a line for each record that holds no other record."""
    items = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    if not any(isinstance(item, dict) or (isinstance(item, list) and isinstance(item[0], dict)) for item in items):
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    keys, ends = ([f'"{key}": ' for key in value], "{}") if isinstance(value, dict) else ([""] * len(items), "[]")
    lines = (f"{indent}  {key}{_laid_out(item, indent + '  ')}" for key, item in zip(keys, items, strict=True))
    return ends[0] + "\n" + ",\n".join(lines) + "\n" + indent + ends[1]
