"""The measures, on counts that are drawn straight from a table of shares."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from quartiles.core.grid import Attribute, Grid
from quartiles.core.policy import Policy
from quartiles.core.record import Record, Tally
from quartiles.monitor import measures
from tests.support.orders import day

TOKENS = ("Q1", "Q2", "Q3", "Q4")
MARKERS = np.array(["".join(tokens) for tokens in product(TOKENS, repeat=3)])


def record_of(grid, cells):
    """`cells` holds rows by batch and marker. The measures read only sizes, pairs and clusters."""
    banded = np.zeros((len(cells), 9, 9, 9), dtype=np.int64)
    banded[:, 3:7, 3:7, 3:7] = cells.reshape(-1, 4, 4, 4)
    pairs = {(i, j): banded.sum(axis=4 - i - j) for i, j in combinations(range(3), 2)}
    entry, marker = np.nonzero(cells)
    listed = {"entry": entry, "marker": MARKERS[marker], "rows": cells[entry, marker]}
    ones = np.ones(len(cells), dtype=np.int64)
    tally = Tally(cells.sum(axis=1, keepdims=True), ones, ones, ones, pairs)
    return Record(
        grid,
        tuple(map(day, range(len(cells)))),
        ones,
        (),
        np.zeros((len(cells), 0), bool),
        tally,
        tally,
        ones,
        listed,
        ones * 0,
        ones > 0,
    )


def recent_of(cells, fitted):
    fit = record_of(None, cells[:fitted])
    attributes = tuple(Attribute(f"a{i}", TOKENS, tuple(fit.histogram(i).sum(axis=0))) for i in range(3))
    grid = Grid("s", 1, attributes, fit_until=day(int(fitted)))
    return measures.Recent(replace(fit, grid=grid), record_of(grid, cells), Policy("day", fit_batches=int(fitted)))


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


def test_a_cluster_that_short_lists_may_hide_has_neither_filled_nor_emptied():
    cells = np.full((56, 64), 10)
    cells[:28, 0], cells[28:, 1] = 0, 0
    whole = recent_of(cells, 28)
    assert measures.cluster_changes(whole)[0][["is_filled", "is_emptied"]].sum().tolist() == [1, 1]
    fit, history = (replace(own, unlisted_limit=own.unlisted_limit + 10) for own in (whole.fit, whole.history))
    assert not fails(replace(whole, fit=fit, history=history))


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
