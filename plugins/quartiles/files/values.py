"""What a column of text holds. Every cell is checked, so none is dropped or rounded in silence."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import duckdb

from quartiles.errors import InputError
from quartiles.files.cells import CELLS
from quartiles.files.numbers import as_double, number_type, plain_number, without_unit
from quartiles.files.settings import ReadSettings, Role
from quartiles.files.sql import first_row, quote, reason, string, strings
from quartiles.files.times import as_duration, time_readings

#: The distinct cells of the column that is being read, with the `_ROWS` of each and the `_FIRST` of them.
_SPELLINGS, _ROWS, _FIRST = "spellings", "quartiles_rows", "quartiles_first_row"


@dataclass(frozen=True)
class TextColumn:
    database: duckdb.DuckDBPyConnection
    #: Its name in the table `CELLS`.
    name: str
    #: How a message names the column.
    title: str
    settings: ReadSettings
    #: What the user should know about the reading, which `value` adds to.
    notes: list[str] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        """SQL for a cell without the spaces around it, or null where it is missing. It does only what is needed."""
        words = list(self._missing_words)
        return (
            f"case when {self._trimmed} not in ({strings(words)}) then {self._trimmed} end" if words else self._trimmed
        )

    @cached_property
    def _trimmed(self) -> str:
        cell = quote(self.name)
        has_spaces = first_row(self.database, f"select 1 from {_SPELLINGS} where {cell} <> trim({cell}) limit 1")
        return f"trim({cell})" if has_spaces else cell

    @cached_property
    def _missing_words(self) -> dict[str, int]:
        """The rows of each spelling of a missing value that the column has."""
        is_missing = f"{self._trimmed} in ({strings(('', *self.settings.missing))})"
        query = f"select {self._trimmed}, sum({_ROWS}) from {_SPELLINGS} where {is_missing} group by 1 order by 1"
        return dict(self.database.execute(query).fetchall())

    def value(self, role: Role) -> str:
        """SQL for the column's values."""
        self.database.execute(
            f"create or replace table {_SPELLINGS} as "
            f"select {quote(self.name)}, count(*) as {_ROWS}, min(rowid) + 1 as {_FIRST} from {CELLS} group by 1"
        )
        if role == "text":  # Among categories, NA could be North America.
            self.notes.extend(
                f"{self.title} has {word!r} in {count:,} of its rows, read as missing. To keep it, give --missing ''."
                for word, count in self._missing_words.items()
                if word
            )
            return f"nfc_normalize(replace({self.text}, chr(0), ''))"
        if role == "time":
            return self._times()
        number = plain_number(self.text, self.settings)
        numbers, filled = self._count(as_double(number)), self._count(self.text)
        if numbers == filled:
            return self._numbers(number)
        if read := self._with_unit(filled) or self._durations():
            return read
        if numbers * 2 >= filled:
            self._check(as_double(number), "is not a number", self._number_remedy)
        return self._times(otherwise=as_double(number))

    def _numbers(self, number: str) -> str:
        if type_ := number_type(self.database, f"select {number} as text from {_SPELLINGS}"):
            return f"cast({number} as {type_})"
        raise InputError(
            f"{self.title} has long numbers that only an exact type keeps apart, beside an infinity or with over "
            "38 digits in all, which no exact type holds. Round them."
        )

    def _with_unit(self, filled: int) -> str | None:
        """The column's numbers, if most of its cells are a number with a unit."""
        digits, unit = without_unit(self.text)
        query = f"select {unit}, sum({_ROWS}) from {_SPELLINGS} group by 1 order by 2 desc, 1"
        units = {name: rows for name, rows in self.database.execute(query).fetchall() if name is not None}
        if sum(units.values()) * 2 < filled or (len(units) > 1 and self._has_durations):
            return None
        usual, number = next(iter(units)), plain_number(digits, self.settings)
        if not usual and not self._first(f"{as_double(number)} is not null"):  # Such as 31.01.2024.
            return None
        if other := self._first(f"{unit} <> {string(usual)}"):
            raise InputError(
                f"{self.title} holds {other[1]!r} in row {other[0]:,} of the data, but most of its numbers have "
                f"{f'the unit {usual!r}' if usual else 'no unit'}. Convert them all to one unit."
            )
        self._check(as_double(number), "is not a number", self._number_remedy)
        self.notes.extend([f"{self.title} was read without its unit, {usual}."] if usual else [])
        return self._numbers(number)

    @cached_property
    def _has_durations(self) -> bool:
        return self._count(as_duration(self.text)) * 2 > self._count(self.text)

    def _durations(self) -> str | None:
        if not self._has_durations:
            return None
        self._check(as_duration(self.text), "is not a duration or a time of day", self._number_remedy)
        short = self._first(rf"regexp_full_match({self.text}, '-?\d+:\d\d')")
        if short and (other := self._first(rf"not regexp_full_match({self.text}, '-?\d+:\d\d')")):
            raise InputError(
                f"{self.title} holds {short[1]!r} beside {other[1]!r}, so the first could be hours and minutes, or "
                "minutes and seconds. Write them all with hours, minutes and seconds."
            )
        self.notes.append(f"{self.title} holds durations or times of day. Its boundaries are in seconds.")
        return as_duration(self.text)

    def _times(self, otherwise: str | None = None) -> str:
        """`otherwise` reads the column as numbers, which is what it was meant to hold if it has no time at all."""
        texts = f"select {self.text} as text from {_SPELLINGS}"
        try:
            readings = time_readings(self.database, texts, self.text, self.settings.date_format)
            scores = {order: self._count(reading) for order, reading in readings.items()}
        except duckdb.Error as error:
            raise InputError(f"--date-format {self.settings.date_format} is not usable: {reason(error)}") from error
        best, *others = sorted(readings, key=lambda order: -scores[order])
        read, filled = scores[best], self._count(self.text)
        if otherwise and not read:
            self._check(otherwise, "is neither a number nor a date", self._number_remedy)
        if read < filled:
            self._check(readings[best], "is not a date or time", self._time_remedy)
        for other in others:
            if scores[other] == filled and (found := self._first(f"{readings[best]} <> {readings[other]}")):
                raise InputError(
                    f"{self.title} holds dates such as {found[1]!r}, which could be {best} or {other}. "
                    f"Give --date-format {best} or --date-format {other}."
                )
        day = f"cast({readings[best]} as date)"
        return readings[best] if self._first(f"{readings[best]} <> {day}") else day

    def _count(self, value: str) -> int:
        """The rows in which `value` is not null."""
        return first_row(self.database, f"select sum({_ROWS}) from {_SPELLINGS} where {value} is not null")[0] or 0

    def _first(self, condition: str) -> tuple[int, str]:
        query = f"select {_FIRST}, {self.text} from {_SPELLINGS} where {condition} order by 1 limit 1"
        return first_row(self.database, query)

    def _check(self, value: str, fault: str, remedy: Callable[[str], str]) -> None:
        """Refuse the first cell that `value` cannot read."""
        if stray := self._first(f"{self.text} is not null and {value} is null"):
            row, text = stray
            place = f"{self.title} holds {text[:60]!r} in row {row:,} of the data"
            raise InputError(f"{place}, which {fault}. {remedy(text)}")

    def _number_remedy(self, text: str) -> str:
        if re.fullmatch(r"\D{0,4}\d+([.,'\s]\d+)+\D{0,4}", text):
            return (
                "If a comma marks decimals, give --decimal ','. If a mark parts thousands, give --thousands with it, "
                "as in --thousands ','."
            )
        return (
            "Correct it, or list it with --missing if it stands for no value. If the column holds categories, "
            f"mark it so: {self.name}:category."
        )

    def _time_remedy(self, text: str) -> str:
        if re.fullmatch(r"[\d.]+", text) and text.count(".") < 2:
            return "For seconds since 1970, give --date-format unix. Save a spreadsheet's serial numbers as dates."
        return "Correct it, list it with --missing, or give its format, as in --date-format '%d/%m/%Y %H:%M'."
