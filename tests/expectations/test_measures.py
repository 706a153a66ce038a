"""The measures, on counts that are drawn straight from a table of shares."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from quartiles.core.counts import Counts
from quartiles.core.grid import Attribute, Grid
from quartiles.monitor import measures
from tests.support.orders import day

TOKENS = ("Q1", "Q2", "Q3", "Q4")
MARKERS = np.array(["".join(tokens) for tokens in product(TOKENS, repeat=3)])


def counts_of(cells, first):
    """`cells` holds rows by batch and marker."""
    banded = np.zeros((len(cells), 9, 9, 9), dtype=np.int64)
    banded[:, 3:7, 3:7, 3:7] = cells.reshape(-1, 4, 4, 4)
    pairs = {(i, j): banded.sum(axis=4 - i - j) for i, j in combinations(range(3), 2)}
    entry, marker = np.nonzero(cells)
    listed = pd.DataFrame({"entry": entry, "marker": MARKERS[marker], "rows": cells[entry, marker]})
    ones = np.ones(len(cells), dtype=np.int64)
    return Counts(
        tuple(day(first + n) for n in range(len(cells))), ones, cells.sum(axis=1), pairs, listed, ones * 0, None
    )


def recent_of(cells, fitted):
    fit, seen = counts_of(cells[:fitted], 0), np.flatnonzero(cells.any(axis=0))
    grid = Grid("s", 1, tuple(Attribute(f"a{i}", TOKENS, tuple(fit.histogram(i).sum(axis=0))) for i in range(3)))
    first, last = (cells[:, seen] > 0).argmax(axis=0), len(cells) - 1 - (cells[::-1, seen] > 0).argmax(axis=0)
    clusters = pd.DataFrame(
        {
            "marker": MARKERS[seen],
            "rows": cells[:, seen].sum(axis=0),
            "first_batch": [day(int(n)) for n in first],
            "last_batch": [day(int(n)) for n in last],
            "first_rows": cells[first, seen],
        }
    )
    return measures.Recent(grid, fit, counts_of(cells[-28:], len(cells) - 28), clusters, False)


def fails(recent):
    changes, chance = measures.cluster_changes(recent)
    has_changed = changes[["is_filled", "is_emptied"]].any(axis=None) or changes["invalid_rows"].sum() > chance
    return bool(has_changed or measures.has_drifted(measures.recent_drift(recent)).any())


def test_steady_tables_with_many_thin_clusters_seldom_fail():
    random, failures, with_invalid_rows = np.random.default_rng(0), 0, 0
    for _ in range(200):
        rows, fitted, later = random.choice([5, 50, 2000]), random.choice([28, 90]), random.choice([1, 7, 28])
        recent = recent_of(random.poisson(random.dirichlet(np.full(64, 0.3)) * rows, (fitted + later, 64)), fitted)
        failures += fails(recent)
        with_invalid_rows += measures.cluster_changes(recent)[0]["invalid_rows"].any()
    assert with_invalid_rows > 20
    assert failures <= 2


def test_a_trend_within_the_fit_is_no_drift():
    cells = np.ones((90, 64), dtype=np.int64)
    cells[-28:, :16] = 50
    assert not fails(recent_of(cells, 90))
    assert fails(recent_of(cells, 62))


@pytest.mark.parametrize(("batches_with_rows", "is_emptied"), [(slice(0, 28), True), (slice(0, 1), False)])
def test_a_cluster_that_held_one_burst_has_not_emptied(batches_with_rows, is_emptied):
    cells = np.full((56, 64), 3)
    cells[:, 0] = 0
    cells[batches_with_rows, 0] = 500
    assert measures.cluster_changes(recent_of(cells, 28))[0]["is_emptied"].tolist() == [is_emptied] + [False] * 63


def test_a_patterns_rows_are_exact_on_two_attributes_and_bounded_on_three():
    recent = recent_of(np.ones((28, 64), dtype=np.int64), 28)
    pairs, clusters = measures.pair_rows(recent.grid, recent.counts), pd.Series(28, MARKERS)
    assert measures.pattern_rows(recent.grid, "H1FQ4", pairs, clusters[:2]) == (8 * 28, 8 * 28)
    assert measures.pattern_rows(recent.grid, "Q1Q1H1", pairs, clusters) == (56, 56)
    assert measures.pattern_rows(recent.grid, "Q1Q1H1", pairs, clusters[1:]) == (28, 56)


def test_a_move_is_in_spreads_and_an_infinite_boundary_that_stays_has_not_moved():
    assert measures.boundary_move(np.array([1, 2, np.inf]), np.array([1, 5, np.inf]), 2) == 1.5
    assert measures.boundary_move(np.array([1.0]), np.array([1.0]), 0) == 0
    assert measures.boundary_move(np.array([1.0]), np.array([2.0]), 0) == np.inf
