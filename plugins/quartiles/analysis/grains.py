"""A grain for each attribute, from how much a finer one would tell and how many rows there are to fill it."""

import math
from dataclasses import dataclass

import numpy as np

from quartiles.analysis.cells import Floats
from quartiles.core.grid import Attribute, Grid

GRAINS = {"half": 2, "quartile": 4, "decile": 10}
#: The rows that the average cluster should hold if the attributes were independent.
ROWS_PER_CLUSTER = 5
#: The part of the entropy that a finer grain would add without ties, which it must add with them.
LEAST_GAIN = 0.5
#: A bin with this many times its due has a tied value at its top.
_TIED = 1.5


@dataclass(frozen=True)
class GrainSuggestion:
    attribute: str
    #: None where the attribute has no values.
    grain: str | None
    #: Of the fit's bins, in bits.
    entropy: float
    #: The share of the values in the fit's fullest bin.
    largest_share: float
    unreachable_bins: int
    reason: str


def suggest_grains(grid: Grid) -> list[GrainSuggestion]:
    """Give it a grid fitted at deciles: nothing finer than the fit's own grain is suggested."""
    rows = max(sum(attribute.band_rows) for attribute in grid.attributes)
    shares = [np.array([a.fit_share(a.bands(token)) for token in a.tokens]) for a in grid.attributes]
    varied = sum(_entropy(bins) > 0 for bins in shares)
    bits = math.log2(max(rows / ROWS_PER_CLUSTER, 1)) / max(varied, 1)
    suggestions = []
    for attribute, bins in zip(grid.attributes, shares, strict=True):
        grain, reason = _choose(attribute, bins, bits)
        facts = _entropy(bins), float(bins.max()), len(attribute.unreachable)
        suggestions.append(GrainSuggestion(attribute.name, grain, *facts, reason))
    return suggestions


def _choose(attribute: Attribute, shares: Floats, bits: float) -> tuple[str | None, str]:
    """The grain and the reason, for an attribute that may take `bits` of the markers' entropy."""
    if not shares.any():
        return None, "every value is missing"
    if attribute.is_category:
        return "category", "its values have no order"
    entropies = {grain: _entropy(_recut(shares, bins)) for grain, bins in GRAINS.items() if bins <= len(shares)}
    useful = [grain for grain, entropy in entropies.items() if entropy > 0]
    if not useful:
        return "category", "ties put every value in one bin; leave it out if it is constant"
    chosen, reason = useful[0], "its values are varied enough, and the rows many enough"
    if len(useful) == 1 < len(entropies):
        reason = "ties put every value in one bin of any coarser grain"
    for finer in useful[1:]:
        if entropies[finer] - entropies[chosen] < LEAST_GAIN * math.log2(GRAINS[finer] / GRAINS[chosen]):
            reason = f"with its ties, a finer grain adds little: its fullest bin holds {shares.max():.0%} of the values"
        elif entropies[finer] > bits:
            return chosen, f"{finer}s would leave the average cluster under {ROWS_PER_CLUSTER} rows"
        else:
            chosen, reason = finer, "its values are varied enough, and the rows many enough"
    return chosen, reason


def _recut(shares: Floats, bins: int) -> Floats:
    """Estimate the shares at a coarser grain. A cut that falls among tied values moves up past them."""
    tops = np.cumsum(shares)
    cuts = np.arange(1, bins) / bins
    holders = np.searchsorted(tops, cuts - 1e-9)
    return np.diff([0, *np.where(shares[holders] > _TIED / len(shares), tops[holders], cuts), tops[-1]])


def _entropy(shares: Floats) -> float:
    shares = shares[shares > 0]
    return float(shares @ np.log2(1 / shares))
