"""Choosing the columns that say where a fault lies."""

from collections.abc import Iterable
from dataclasses import dataclass

#: A picked column has at most this many values, which have this many rows on average and are this short.
MOST_VALUES, LEAST_ROWS, LONGEST_TEXT = 250, 50, 60
#: Integers are picked only to make up the least number of columns.
LEAST_COLUMNS, MOST_COLUMNS = 3, 4


@dataclass(frozen=True)
class Candidate:
    """A text, boolean or integer column that is no attribute, key, group or time, as a table or its sample has it."""

    name: str
    #: The rows that have a value, how many values there are, and the length of the longest as text.
    rows: int
    values: int
    longest: int = 0
    #: Integers are more often amounts than codes, so they come last.
    is_number: bool = False


def pick_slices(candidates: Iterable[Candidate]) -> list[str]:
    """Columns of few values, each shared by many rows, and so neither ids nor free text."""
    fitting = [
        column
        for column in candidates
        if 2 <= column.values <= min(MOST_VALUES, column.rows / LEAST_ROWS) and column.longest <= LONGEST_TEXT
    ]
    fitting.sort(key=lambda column: (column.is_number, column.values))
    texts = sum(not column.is_number for column in fitting)
    return [column.name for column in fitting[: min(max(texts, LEAST_COLUMNS), MOST_COLUMNS)]]
