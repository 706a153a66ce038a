"""The short spelling of an attribute, `column:grain`, and of a list of them."""

import csv
from collections.abc import Mapping
from typing import Any

from quartiles.errors import InputError


def spelled_out(attribute: Any) -> dict[str, Any]:
    """An entry of a definition's `attributes` as a dictionary."""
    if isinstance(attribute, Mapping):
        return dict(attribute)
    column, colon, grain = attribute.rpartition(":")
    return {"column": column, "grain": grain} if colon else {"column": attribute}


def comma_list(text: str) -> list[str]:
    """Names separated by commas. One that holds a comma goes in double quotes."""
    names = [name.strip() for name in next(csv.reader([text], skipinitialspace=True), [])]
    if not names or not all(names):
        raise InputError(f"{text!r} has an empty name in it.")
    return names


def attribute_list(text: str) -> list[Any]:
    """`amount,items:half,recency:5:low`, as the `attributes` of a definition. The macros check the grains."""
    return [with_direction(entry) for entry in comma_list(text)]


def with_direction(entry: str) -> Any:
    """An attribute that ends in `:low` has to become a dictionary."""
    plain = entry.removesuffix(":low")
    return entry if plain == entry else {**spelled_out(plain), "low_is_good": True}
