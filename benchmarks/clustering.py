"""A small reference for what the dbt models produce, so that the analysis can be measured without a warehouse."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from quartiles.core.grid import TAIL_CUTS, TAIL_SHARES, Attribute, Grid

_LETTERS = {2: "H", 4: "Q", 10: "D"}


@dataclass(frozen=True)
class Clustering:
    values: pd.DataFrame
    grid: Grid
    markers: pd.Series
    clusters: pd.DataFrame


def cluster(values: pd.DataFrame, bins: int | Mapping[str, int] = 4) -> Clustering:
    """Cut each numeric column at its linear quantiles. Any other column is a category."""
    attributes, markers, sums = [], pd.Series("", index=values.index), {"rows": np.ones(len(values), dtype=int)}
    for position, (name, column) in enumerate(values.items(), 1):
        if pd.api.types.is_numeric_dtype(column):
            numbers = column.to_numpy(dtype=float)
            attribute, bands = _ordered(str(name), numbers, bins if isinstance(bins, int) else bins.get(str(name), 4))
            finite = np.isfinite(numbers)
            centred = np.where(finite, numbers - (np.median(numbers[finite]) if finite.any() else 0), 0)
        else:
            attribute, bands = _category(str(name), column)
            finite, centred = np.zeros(len(values), dtype=bool), np.zeros(len(values))
        attributes.append(attribute)
        markers += np.array(attribute.band_tokens)[bands]
        with np.errstate(over="ignore"):
            sums |= {f"finite_{position}": finite, f"sum_{position}": centred, f"squares_{position}": centred**2}
    clusters = pd.DataFrame(sums).groupby(markers.to_numpy()).sum().rename_axis("marker").reset_index()
    return Clustering(values, Grid("reference", 1, tuple(attributes)), markers, clusters)


def _ordered(name: str, numbers: np.ndarray, bins: int) -> tuple[Attribute, np.ndarray]:
    present = np.sort(numbers[~np.isnan(numbers)])
    tokens = tuple(f"{_LETTERS.get(bins, 'B')}{number}" for number in range(1, bins + 1))
    tails = [(1, round(1 / share)) for share in TAIL_SHARES]
    fractions = [*tails, *((i, bins) for i in range(1, bins)), *((parts - 1, parts) for _, parts in tails[::-1])]
    edges = [_quantile(present, *fraction) for fraction in fractions] if len(present) else []
    # A value equal to an edge goes to the lower band.
    bands = np.where(np.isnan(numbers), 0, 1 + np.searchsorted(edges, numbers, side="left"))
    cuts = edges[TAIL_CUTS:-TAIL_CUTS]
    attribute = Attribute(
        name,
        tokens,
        band_rows=tuple(np.bincount(bands, minlength=len(fractions) + 2).tolist()),
        edges=tuple(map(repr, edges)),
        boundaries=tuple(map(repr, cuts)),
        unreachable=frozenset(tokens[i] for i in range(1, len(cuts)) if cuts[i] == cuts[i - 1]),
    )
    return attribute, bands


def _quantile(ordered: np.ndarray, part: int, parts: int) -> float:
    rank, remainder = divmod((len(ordered) - 1) * part, parts)
    low, high = float(ordered[rank]), float(ordered[rank + bool(remainder)])
    between = low + (high - low) * remainder / parts
    return between if np.isfinite(between) and between < high else low


def _category(name: str, column: pd.Series) -> tuple[Attribute, np.ndarray]:
    levels = column.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    bands = np.where(column.isna(), 0, levels.get_indexer(column) + 2)
    tokens = tuple(f"C{number}" for number in range(len(levels) + 1))
    band_rows = tuple(np.bincount(bands, minlength=len(tokens) + 1).tolist())
    return Attribute(name, tokens, band_rows, levels=tuple(map(str, levels))), bands
