import numpy as np
import pandas as pd
import pytest

from benchmarks.clustering import cluster
from quartiles.analysis.grains import suggest_grains

EVEN = np.linspace(0, 1, 1000)


def suggest(values, bins=10):
    return suggest_grains(cluster(pd.DataFrame(values), bins).grid)


@pytest.mark.parametrize(
    ("column", "grain", "reason"),
    [
        (EVEN, "decile", "varied enough"),
        (np.maximum(EVEN, 0.95), "half", "holds 95%"),
        (EVEN > 0.7, "half", "ties"),
        (EVEN > 0.3, "quartile", "ties"),
        ((EVEN * 3.999).astype(int), "quartile", "ties"),
        (EVEN > 0.05, "category", "one bin"),
        (np.ones(1000), "category", "constant"),
        (np.full(1000, np.nan), None, "missing"),
        (list("ab") * 500, "category", "no order"),
    ],
)
def test_ties_decide_the_grain(column, grain, reason):
    [suggestion] = suggest({"a": column})
    assert suggestion.grain == grain
    assert reason in suggestion.reason


@pytest.mark.parametrize(("rows", "grain"), [(100, "half"), (1000, "quartile"), (10_000, "decile")])
def test_more_rows_afford_a_finer_grain(correlated, rows, grain):
    assert {suggestion.grain for suggestion in suggest(correlated(rows, 3))} == {grain}


def test_the_figures_behind_a_suggestion():
    even, tied = suggest({"even": EVEN, "tied": np.maximum(EVEN, 0.5)})
    assert (even.entropy, even.largest_share, even.unreachable_bins) == (pytest.approx(np.log2(10)), 0.1, 0)
    assert (tied.largest_share, tied.unreachable_bins) == (0.5, 3)


def test_nothing_finer_than_the_fit_is_suggested():
    assert suggest({"a": EVEN}, bins=4)[0].grain == "quartile"
