"""Whether the attributes depend on each other at all. Quartiles make clusters of pure noise too.

The test shuffles each attribute's tokens, which keeps every column's shares and destroys all that they have in
common. Unlike a chi-square test, it stays valid when most cells are nearly empty.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from quartiles.analysis.cells import Cells, Floats, Integers
from quartiles.core.grid import Grid

MAX_ROWS = 10_000
SHUFFLES = 199
LEVEL = 0.01
#: The least strength of each verdict.
VERDICTS = {"strong": 0.5, "moderate": 0.3, "weak": 0.1, "negligible": 0.0}


@dataclass(frozen=True)
class Dependence:
    attributes: tuple[str, ...]
    #: From 0 to 1: the correlation of two normal variables that share as much information.
    strength: float
    #: Adjusted for the number of sets tested. It cannot fall below 1 / (SHUFFLES + 1).
    p_value: float


@dataclass(frozen=True)
class Structure:
    #: Whether a dependence is both significant and at least weak.
    found: bool
    #: "none", or one of `VERDICTS`.
    verdict: str
    strength: float
    p_value: float
    rows_tested: int
    #: The significant ones, strongest first, among each pair of attributes and all of them together.
    dependences: tuple[Dependence, ...]


def joint_structure(grid: Grid, clusters: pd.DataFrame, seed: int = 0) -> Structure:
    cells = Cells.read(grid, clusters)
    random = np.random.default_rng(seed)
    total = round(cells.rows.sum())
    drawn = random.choice(total, min(total, MAX_ROWS), replace=False)
    sample = cells.codes[np.searchsorted(np.cumsum(cells.rows), drawn, side="right")]
    varied = [position for position, column in enumerate(sample.T) if len(np.unique(column)) > 1]
    if len(varied) < 2:
        return Structure(False, "none", 0.0, 1.0, len(sample), ())

    columns = np.ascontiguousarray(sample[:, varied].T, dtype=np.int64)
    sets: list[tuple[int, ...]] = list(combinations(range(len(varied)), 2))
    if len(varied) > 2:
        sets.append(tuple(range(len(varied))))
    entropies = np.array(
        [_entropies(columns, sets), *(_entropies(random.permuted(columns, axis=1), sets) for _ in range(SHUFFLES))]
    )
    # Each set is measured against its own spread, and judged against every shuffle's most extreme set.
    scores = ((entropies.mean(axis=0) - entropies) / np.maximum(entropies.std(axis=0), 1e-9)).round(4)
    p_values = (scores.max(axis=1)[:, None] >= scores[0]).mean(axis=0)
    shared = (entropies[1:].mean(axis=0) - entropies[0]) / [len(members) - 1 for members in sets]
    strengths = np.sqrt(1 - np.exp(-2 * np.maximum(shared, 0)))

    dependences = tuple(
        Dependence(tuple(grid.names[varied[member]] for member in sets[i]), float(strengths[i]), float(p_values[i]))
        for i in np.argsort(-strengths, kind="stable")
        if p_values[i] <= LEVEL
    )
    strength = dependences[0].strength if dependences else 0.0
    verdict = next(word for word, least in VERDICTS.items() if strength >= least) if dependences else "none"
    return Structure(strength >= VERDICTS["weak"], verdict, strength, float(p_values.min()), len(sample), dependences)


def _entropies(columns: Integers, sets: list[tuple[int, ...]]) -> Floats:
    """The joint entropy of each set of columns, in nats."""
    sizes = (columns.max(axis=1) + 1).tolist()
    entropies = []
    for first, *others in sets:
        keys, size = columns[first], sizes[first]
        for other in others:
            keys, size = keys * sizes[other] + columns[other], size * sizes[other]
            if size > 2**40:
                keys, size = np.unique(keys, return_inverse=True)[1], len(keys)
        counts = np.bincount(keys) if size <= len(keys) else np.unique(keys, return_counts=True)[1]
        shares = counts[counts > 0] / len(keys)
        entropies.append(-shares @ np.log(shares))
    return np.array(entropies)
