import numpy as np
import pandas as pd
import pytest

from benchmarks.clustering import cluster
from quartiles.analysis.bottom_up import MAX_LEAVES
from quartiles.analysis.distance import marker_distance
from quartiles.analysis.merging import merge_clusters


def bottom_up(data, k, **options):
    return merge_clusters(data.grid, data.clusters, k, method="bottom-up", **options)


def test_the_steps_are_those_of_the_paper():
    tree = bottom_up(cluster(pd.DataFrame({"a": range(8)})), 1).tree
    assert {(s.left, s.right, s.pattern, s.distance, s.rows) for s in tree} == {
        ("Q1", "Q2", "H1", 1, 4),
        ("Q3", "Q4", "H2", 1, 4),
        ("H1", "H2", "F", 2, 8),
    }


def test_the_nearer_means_break_a_tie():
    data = cluster(pd.DataFrame({"a": [0, 1, 50, 51, 52, 53, 54, 55]}))
    assert set(bottom_up(data, 3, scale="z").patterns.values()) == {"Q1", "Q2", "H2"}


@pytest.mark.parametrize(("seed", "bins"), [(0, 2), (1, 2), (2, 3), (3, 3), (4, 4)])
def test_the_tree_reaches_one_pattern_and_the_segments_are_a_level_of_it(correlated, seed, bins):
    data = cluster(correlated(300, 4, seed=seed), bins)
    merging = bottom_up(data, 6)
    assert len(merging.tree) == bins**4 - 1
    assert (merging.tree[-1].pattern, merging.tree[-1].rows) == ("FFFF", 300)
    level = {"FFFF"}
    for step in merging.tree[:-6:-1]:
        level = level - {step.pattern} | {step.left, step.right}
    assert level == set(merging.patterns.values())
    assert all(
        step.distance == pytest.approx(marker_distance(data.grid, step.left, step.right)) for step in merging.tree
    )


def test_a_large_grid_starts_from_wider_patterns(correlated):
    tree = bottom_up(cluster(correlated(500, 8)), 4).tree
    assert len(tree) < MAX_LEAVES
    assert tree[-1].pattern == "F" * 8


def test_a_category_with_many_levels():
    data = cluster(pd.DataFrame({"shop": np.repeat(np.arange(80), 3).astype(str)}))
    assert sum(segment.rows for segment in bottom_up(data, 5).segments) == 240
