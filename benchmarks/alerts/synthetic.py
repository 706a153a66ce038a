"""Made-up series, whose truth is known."""

from collections.abc import Callable
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from benchmarks.alerts import counting
from benchmarks.alerts.datasets import Series
from quartiles.core.counts import Counts
from quartiles.core.grid import Grid

START = datetime(2024, 1, 1)
#: Larger batches are drawn with replacement from a population of this many rows.
POPULATION = 50_000


def day(number: int) -> datetime:
    return START + timedelta(days=number)


def related(random: np.random.Generator, rows: int, attributes: int, correlation: float = 0.6) -> pd.DataFrame:
    """Standard normal columns a, b, c and so on. Each has `correlation` with the one before it."""
    values = random.standard_normal((attributes, rows))
    for position in range(1, attributes):
        values[position] = correlation * values[position - 1] + np.sqrt(1 - correlation**2) * values[position]
    return pd.DataFrame(dict(zip("abcdefghijkl", values, strict=False)))


def stationary(rows: int, attributes: int, batches: int, seed: int, warm_up: int = 28) -> tuple[Grid, Counts]:
    random = np.random.default_rng(seed)
    sizes = random.poisson(rows, batches)
    if rows < POPULATION:
        frames = [related(random, size, attributes) for size in sizes]
        grid = counting.fit(pd.concat(frames[:warm_up]), dict.fromkeys(frames[0].columns, 4))
        return grid, counting.count(grid, {day(number): frame for number, frame in enumerate(frames)})
    population = related(random, POPULATION, attributes)
    grid = counting.fit(population, dict.fromkeys(population.columns, 4))
    bands, _ = counting.cells(grid, population)
    tallies = [counting.tally(grid, bands, random.poisson(size / POPULATION, POPULATION)) for size in sizes]
    return grid, counting.combine([day(number) for number in range(batches)], tallies)


def _orders(name: str, shift: Callable[[int], float], size: Callable[[int], float], lines: int = 1) -> Series:
    """A year of orders: `b` follows `a` closely. `shift` moves their logarithms, in standard deviations."""
    random, batches = np.random.default_rng(0), {}
    for number in range(365):
        rows = related(random, random.poisson(size(number) / lines), 3, correlation=0.9)
        rows["c"] = random.standard_normal(len(rows))
        rows[["a", "b"]] += shift(number) + 0.03 * random.standard_normal()
        rows = rows.loc[rows.index.repeat(random.geometric(1 / lines, len(rows)))].reset_index(drop=True)
        batches[day(number)] = np.exp(0.5 * (rows + 0.1 * random.standard_normal(rows.shape)))
    return Series(name, batches, dict.fromkeys("abc", 4))


def seasonal() -> Series:
    """Weekends are half the size and half a deviation higher; the year swings by a deviation each way."""
    return _orders(
        "seasonal", lambda n: 0.5 * (n % 7 > 4) + np.sin(2 * np.pi * n / 365), lambda n: 1000 if n % 7 > 4 else 2000
    )


def trending() -> Series:
    """Over the year the values rise by two deviations, and the batches grow eightfold."""
    return _orders("trending", lambda n: 2 * n / 365, lambda n: 1000 * 8 ** (n / 365))


def clumped() -> Series:
    """Rows come in orders of ten lines on average, which are nearly alike."""
    return _orders("clumped", lambda _: 0.0, lambda _: 2000, lines=10)
