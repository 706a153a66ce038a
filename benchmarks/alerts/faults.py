"""Ways to break one batch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.random import Generator

Change = Callable[[pd.DataFrame, np.ndarray, Generator], pd.DataFrame]


@dataclass(frozen=True)
class Fault:
    """`change` is made to a random `share` of the rows, or to all rows of the slice `where`."""

    name: str
    change: Change
    share: float = 1.0
    where: Mapping[str, str] | None = None

    def apply(self, rows: pd.DataFrame, random: Generator) -> pd.DataFrame:
        if self.where:
            return self.change(rows, np.flatnonzero(in_slice(rows, self.where)), random)
        chosen = random.choice(len(rows), min(max(round(self.share * len(rows)), 1), len(rows)), replace=False)
        return self.change(rows, chosen, random)

    def of(self, share: float) -> "Fault":
        return replace(self, name=f"{self.name}, {share:.0%}", share=share)

    def within(self, where: Mapping[str, str]) -> "Fault":
        return replace(self, name=f"{self.name}, one slice", where=where)


def in_slice(rows: pd.DataFrame, where: Mapping[str, str]) -> np.ndarray:
    ((column, value),) = where.items()
    return (rows[column] == value).to_numpy(bool, na_value=False)


def _in_column(name: str, column: str, change: Callable[[np.ndarray, Generator], np.ndarray | float]) -> Fault:
    def apply(rows: pd.DataFrame, chosen: np.ndarray, random: Generator) -> pd.DataFrame:
        values = rows[column].to_numpy(float, copy=True)
        values[chosen] = change(values[chosen], random)
        return rows.assign(**{column: values})

    return Fault(name, apply)


def bad_join(column: str) -> Fault:
    """The column is permuted among the rows, so no column's distribution changes."""
    return _in_column("Bad join", column, lambda values, random: random.permutation(values))


def unit_bug(column: str, factor: float) -> Fault:
    return _in_column(f"x{factor:g}", column, lambda values, _: values * factor)


def nulls(column: str) -> Fault:
    return _in_column("Nulls", column, lambda *_: np.nan)


def zeros(column: str) -> Fault:
    return _in_column("Zeros", column, lambda *_: 0.0)


def swapped(first: str, second: str) -> Fault:
    def apply(rows: pd.DataFrame, chosen: np.ndarray, _: Generator) -> pd.DataFrame:
        is_chosen = np.isin(np.arange(len(rows)), chosen)
        return rows.assign(**{a: rows[a].mask(is_chosen, rows[b]) for a, b in ((first, second), (second, first))})

    return Fault("Columns swapped", apply)


def lost() -> Fault:
    return Fault("Rows lost", lambda rows, chosen, _: rows.iloc[np.delete(np.arange(len(rows)), chosen)])


def lost_top(column: str) -> Fault:
    """A filter drops as many rows as are chosen, but those with the highest values."""
    return Fault("Top rows lost", lambda rows, chosen, _: rows.sort_values(column, ascending=False).iloc[len(chosen) :])


def repeated() -> Fault:
    return Fault("Rows repeated", lambda rows, chosen, _: pd.concat([rows, rows.iloc[chosen]]))


def protocol(join: str, unit: str, pair: tuple[str, str], where: Mapping[str, str]) -> list[Fault]:
    """The 18 faults that go into every table: ten in the whole batch, and eight in one slice."""
    joined, hundredfold, larger = bad_join(join), unit_bug(unit, 100), unit_bug(unit, 1.6)
    missing, zero, swap, twice = nulls(unit), zeros(unit), swapped(*pair), repeated()
    in_batch = [joined.of(0.1), joined.of(0.5), hundredfold.of(0.1), larger.of(0.1), larger.of(1), missing.of(0.05)]
    in_batch += [zero.of(0.05), swap.of(0.5), lost_top(unit).of(0.1), twice.of(0.2)]
    return in_batch + [own.within(where) for own in (joined, hundredfold, larger, missing, zero, swap, lost(), twice)]
