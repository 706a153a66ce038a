"""How a file spells its values, and which of its columns a command needs."""

import codecs
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from quartiles.core.attributes import spelled_out
from quartiles.errors import InputError

MISSING = ("NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan")
#: What a column is read as: numbers, durations or times; times alone; or text.
Role = Literal["ordered", "time", "text"]


@dataclass
class ReadSettings:
    separator: str | None = None
    sheet: str | None = None
    encoding: str = "utf-8"
    decimal: str = "."
    thousands: str | None = None
    #: `day-first`, `month-first`, `year-first`, `unix` or a format of `strptime`.
    date_format: str | None = None
    #: What stands for a missing value, besides an empty cell.
    missing: tuple[str, ...] = MISSING

    def __post_init__(self) -> None:
        if self.thousands == self.decimal:
            raise InputError(f"{self.decimal!r} cannot mark both decimals and thousands. Give --decimal as well.")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(f"--separator takes one character, such as ';', or the word tab, not {self.separator!r}.")
        try:
            self.encoding = codecs.lookup(self.encoding).name.removesuffix("-sig")
            "".encode(self.encoding)
        except LookupError:
            raise InputError(f"Unknown encoding {self.encoding!r}. Try cp1252, latin-1 or utf-16.") from None


def column_roles(definition: Mapping[str, Any], others: Sequence[str] = ()) -> dict[str, Role]:
    """The columns that a definition reads, and `others` as text. One with two roles takes the stricter."""
    attributes = [spelled_out(attribute) for attribute in definition["attributes"]]
    asked: list[tuple[str, Role]] = [(definition["time"], "time")] if definition.get("time") else []
    asked += [(a["column"], "ordered") for a in attributes if a.get("grain", "").strip() != "category"]
    texts = (*(a["column"] for a in attributes), *definition.get("group_by", ()), *(definition.get("slices") or ()))
    asked += [(name, "text") for name in (*texts, *others)]
    first: dict[str, tuple[str, Role]] = {}
    for name, role in asked:
        first.setdefault(name.lower(), (name, role))
    return dict(first.values())


def folded(name: str) -> str:
    """A column's name without what people vary unawares: letter case, spaces and the spelling of accents."""
    return " ".join(unicodedata.normalize("NFC", name).lower().split())
