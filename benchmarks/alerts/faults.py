"""Ways to break one batch."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Fault:
    name: str
    #: The attributes that are tampered with.
    columns: tuple[str, ...]
    apply: Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]


def _in_some_rows(
    name: str, column: str, share: float, change: Callable[[np.ndarray, np.random.Generator], np.ndarray | float]
) -> Fault:
    def apply(rows: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
        values = rows[column].to_numpy(copy=True)
        chosen = random.choice(len(rows), round(share * len(rows)), replace=False)
        values[chosen] = change(values[chosen], random)
        return rows.assign(**{column: values})

    return Fault(f"{name}, `{column}` {share:.0%}", (column,), apply)


def bad_join(column: str, share: float) -> Fault:
    """The column is permuted among some rows, so no column's distribution changes."""
    return _in_some_rows("Bad join", column, share, lambda values, random: random.permutation(values))


def unit_bug(column: str, share: float, factor: float) -> Fault:
    return _in_some_rows(f"Unit bug (x{factor:g})", column, share, lambda values, _: values * factor)


def nulls(column: str, share: float) -> Fault:
    return _in_some_rows("Nulls", column, share, lambda *_: np.nan)


def default_value(column: str, share: float, value: float) -> Fault:
    return _in_some_rows(f"Default of {value:g}", column, share, lambda *_: value)


def swapped(first: str, second: str, share: float) -> Fault:
    def apply(rows: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
        chosen = random.random(len(rows)) < share
        return rows.assign(**{a: rows[a].mask(chosen, rows[b]) for a, b in ((first, second), (second, first))})

    return Fault(f"Columns swapped, `{first}` and `{second}` {share:.0%}", (first, second), apply)


def lost_top(column: str, share: float) -> Fault:
    """A filter drops the rows with the highest values."""
    name = f"Rows lost, top {share:.0%} of `{column}`"
    return Fault(name, (column,), lambda rows, _: rows[~(rows[column] > rows[column].quantile(1 - share))])


def loaded_twice() -> Fault:
    return Fault("Batch loaded twice", (), lambda rows, _: pd.concat([rows, rows]))
