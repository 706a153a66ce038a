import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from benchmarks.clustering import cluster
from quartiles.analysis.structure import MAX_ROWS, joint_structure


def structure(values, bins=4):
    data = cluster(values, bins)
    found = joint_structure(data.grid, data.clusters)
    json.dumps(asdict(found), allow_nan=False)
    return found


def test_independent_attributes_seldom_show_structure_even_in_sparse_tables(correlated):
    tables = (correlated(60, 4, shared=0, seed=seed).clip(lower=0) for seed in range(30))
    assert sum(structure(table, 10).found for table in tables) <= 1


def test_the_dependent_pair_is_named_and_its_strength_is_near_the_correlation(correlated):
    values = correlated(4000, 2, shared=1).assign(noise=np.random.default_rng(9).random(4000))
    found = structure(values, 10)
    assert (found.found, found.dependences[0].attributes) == (True, ("a0", "a1"))
    assert found.strength == pytest.approx(0.5, abs=0.05)


def test_a_dependence_that_no_pair_shows_is_found(correlated):
    values = correlated(1000, 3, shared=0)
    values["a2"] = values["a2"].abs() * np.sign(values["a0"] * values["a1"])
    assert [dependence.attributes for dependence in structure(values).dependences] == [("a0", "a1", "a2")]


def test_a_trace_of_dependence_in_a_huge_table_is_not_structure():
    grid = cluster(pd.DataFrame({"a": range(4), "b": range(4)}), 2).grid
    rows = np.array([53, 47, 47, 53]) * 10**8
    found = joint_structure(grid, pd.DataFrame({"marker": ["H1H1", "H1H2", "H2H1", "H2H2"], "rows": rows}))
    assert (found.found, found.verdict, found.rows_tested) == (False, "negligible", MAX_ROWS)


@pytest.mark.parametrize("values", [{"a": range(9)}, {"a": range(9), "b": [1] * 9}, {"a": [1], "b": [2]}])
def test_fewer_than_two_varied_attributes_have_no_structure(values):
    assert structure(pd.DataFrame(values)).verdict == "none"


def test_no_rows_have_no_structure(correlated):
    data = cluster(correlated(9, 2))
    assert joint_structure(data.grid, data.clusters.assign(rows=0)).rows_tested == 0
