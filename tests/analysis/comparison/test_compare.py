import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from benchmarks.clustering import cluster
from quartiles.analysis.comparison.compare import compare_methods
from quartiles.analysis.comparison.settings import DISTANCES, METHODS, CompareSettings
from quartiles.analysis.comparison.text import comparison_text
from quartiles.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")


def compare(data, k, labels=None, **settings):
    comparison = compare_methods(data.grid, data.values, data.markers, CompareSettings(k, **settings), labels)
    json.dumps(asdict(comparison), allow_nan=False)
    return comparison


def only(method, data, k, labels=None, **settings):
    return compare(data, k, labels, methods=(method,), **settings).methods[0]


@pytest.fixture(scope="module")
def countries(shared_data):
    return compare(cluster(pd.read_csv(shared_data / "hartigan_countries.csv").drop(columns="country"), 2), 4)


def test_the_countries_of_the_paper(countries):
    results = {result.method: result for result in countries.methods}
    assert tuple(results) == METHODS
    assert results["quartiles"].sse == pytest.approx(2772.992, abs=5e-4)
    assert results["quartiles"].sse_median == pytest.approx(2856.495, abs=5e-4)
    assert results["quartiles"].davies_bouldin == pytest.approx(1.244069, abs=5e-7)
    assert results["k-means"].sse == pytest.approx(1333.38, abs=5e-3)
    assert {result.cluster_count for result in countries.methods} == {4}


def test_the_text_has_a_row_for_each_method_and_a_line_for_each_cluster(countries):
    text = comparison_text(countries)
    assert text.splitlines()[3].split()[:6] == ["quartiles", "-", "4", "2772.992", "2856.495", "1.2441"]
    assert "k-means cluster 1 is H1 F (rows 37, precision 100%, recall 95%)" in text
    assert "purity" not in text


def test_the_iris_of_the_paper(iris, iris_table):
    result = only("quartiles", iris, 3, iris_table["species"])
    assert (result.cluster_count, result.pure_rows, result.pure_clusters) == (47, 137 / 150, 45 / 47)


@pytest.mark.parametrize("unit", [1, 1e-12])
def test_every_method_finds_two_distant_groups(correlated, unit):
    side = pd.Series(np.arange(60) % 2)
    data = cluster((correlated(60, 2).add(side * 50, axis=0) + 1e9) * unit, 2)
    for result in compare(data, 2, side).methods:
        assert (result.cluster_count, result.purity) == (2, 1), result.method
        assert 0 < result.davies_bouldin < 0.1 and result.silhouette > 0.9


def test_scores_and_lifetimes_of_a_table_small_enough_to_check():
    data = cluster(pd.DataFrame({"a": [0.0, 1, 5, 20, 22]}))
    result = only("agglomerative-single", data, 2, pd.Series(["x", "x", "y", "y", None]))
    assert (result.sse, result.sse_median) == (16, 19)
    assert (result.within, result.between) == (3, 19)
    assert (result.purity, result.pure_rows, result.pure_clusters) == (0.75, 0.25, 0.5)
    assert [(c.rows, c.within, c.lifetime) for c in result.clusters] == [(3, 10 / 3, 11), (2, 2, 13)]
    assert [c.lifetime for c in only("agglomerative-complete", data, 2).clusters] == [17, 20]
    assert [c.lifetime for c in only("agglomerative-centroid", data, 2).clusters] == [14.5, 17]


def test_a_tree_with_tied_heights_is_still_cut_into_k():
    assert only("agglomerative-single", cluster(pd.DataFrame({"a": np.arange(10.0)})), 4).cluster_count == 4


@pytest.mark.parametrize(
    ("scaling", "sse"), [("none", 56), ("mean", 56 / 16), ("range", 0.56), ("z", 4), ("rank", 5 / 16)]
)
def test_scaling_and_weights(scaling, sse):
    data = cluster(pd.DataFrame({"a": [0.0, 2, 4, 10]}))
    assert only("k-means", data, 1, scaling=scaling).sse == pytest.approx(sse)
    assert only("k-means", data, 1, scaling=scaling, weights={"a": 3}).sse == pytest.approx(9 * sse)


@pytest.mark.parametrize("method", ["pam", "clara", "agglomerative-complete", "som"])
def test_the_angle_groups_rows_by_their_proportions(method):
    size, kind = np.geomspace(1, 1000, 60), pd.Series(np.arange(60) % 2)
    data = cluster(pd.DataFrame({"a": size, "b": size * np.where(kind, 2, 0.5)}))
    result = only(method, data, 2, kind, distance="angle")
    assert (result.distance, result.purity) == ("angle", 1)
    assert result.between == pytest.approx(np.arctan(2) - np.arctan(0.5))
    assert only(method, data, 2, kind).purity < 0.8


def test_matching_is_the_weighted_share_of_tokens_that_differ():
    data = cluster(pd.DataFrame({"plan": list("xxyy"), "city": list("pppp")}))
    result = only("pam", data, 2, distance="matching", weights={"plan": 3})
    assert (result.within, result.between) == (0, 0.75)


def test_rows_left_out_are_counted_and_the_rest_follow_the_seed(correlated):
    values = correlated(100, 2)
    values.loc[:4, "a0"], values.loc[4:6, "a1"] = np.nan, np.inf
    data = cluster(values)
    first, again, other = (compare(data, 2, methods=("clara",), max_rows=50, seed=seed) for seed in (1, 1, 2))
    assert (first.rows, first.rows_unusable, first.rows_over_limit) == (50, 7, 43)
    assert first == again != other
    assert "missing or infinite value: 7." in comparison_text(first)
    assert compare(data, 2, methods=("pam",), scaling="rank").rows_unusable == 5


def test_a_sweep_scores_each_k(iris):
    comparison = compare(iris, 3, methods=("quartiles", "merged"), sweep=(4, 2, 3))
    assert [(result.method, result.k) for result in comparison.sweep] == [("merged", 2), ("merged", 3), ("merged", 4)]
    assert comparison.sweep[0].sse > comparison.sweep[1].sse == comparison.methods[1].sse > comparison.sweep[2].sse
    assert "Sweep over K" in comparison_text(comparison)


@pytest.mark.parametrize("seed", range(6))
def test_awkward_tables(awkward, seed):
    settings = {"distance": DISTANCES[seed % 3], "scaling": ("none", "range", "z", "rank")[seed % 4]}
    comparison = compare(awkward(seed), 1 + seed, **settings)
    for result in comparison.methods[1:]:
        assert 1 <= result.cluster_count <= 1 + seed
        assert sum(c.rows for c in result.clusters) == comparison.rows


@pytest.mark.parametrize("column", [[1.0, 1, 1], [1.0, 1, 2], [1.0, 2, 3]])
def test_as_many_clusters_as_rows(column):
    for result in compare(cluster(pd.DataFrame({"a": column})), 3).methods:
        assert result.cluster_count <= len(set(column)), result.method


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"k": 0}, "K must be"),
        ({"k": 9}, "K = 9 needs at least 9 rows, and there are 3 .* leaving out 1"),
        ({"sweep": (0,)}, "sweep"),
        ({"scaling": "log"}, "scaling 'log'"),
        ({"scaling": "mean"}, "mean of a is 0"),
        ({"distance": "taxi"}, "distance 'taxi'"),
        ({"methods": ("dbscan",)}, "method 'dbscan'"),
        ({"methods": ()}, "at least one method"),
        ({"weights": {"b": 1}}, "weight for b"),
        ({"weights": {"a": -1}}, "weight of a"),
        ({"weights": {"a": 1e200}}, "a is too large"),
        ({"max_rows": 10**6}, "At most 10,000 rows"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        compare(cluster(pd.DataFrame({"a": [-1, 0, 1, np.nan]})), **{"k": 2, **settings})
