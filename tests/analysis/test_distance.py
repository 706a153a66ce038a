import pandas as pd
import pytest

from benchmarks.clustering import cluster
from quartiles.analysis.distance import marker_distance
from quartiles.errors import InputError


@pytest.mark.parametrize(
    ("first", "second", "distance"),
    [("Q1Q2Q3Q2", "Q2Q2Q1Q4", 5), ("Q1H1FF", "Q1Q4FF", 3), ("H1FFF", "H2FFF", 2), ("XH1FF", "XH1FF", 0)],
)
def test_quartiles(correlated, first, second, distance):
    grid = cluster(correlated(20, 4)).grid
    assert marker_distance(grid, first, second) == marker_distance(grid, second, first) == distance


def test_other_grains_are_measured_in_quartiles():
    grid = cluster(pd.DataFrame({"a": range(20), "b": range(20), "c": list("xy") * 10}), {"a": 10, "b": 2}).grid
    assert marker_distance(grid, "D1H1C1", "D10H1C1") == pytest.approx(3.6)
    assert marker_distance(grid, "D1H1C1", "D1H2C1", weights={"b": 3}) == 6
    assert marker_distance(grid, "D1H1C1", "XH1C2") == 4


def test_a_pattern_of_the_wrong_length_is_named(correlated):
    with pytest.raises(InputError, match="'Q1' has 1 tokens"):
        marker_distance(cluster(correlated(20, 2)).grid, "Q1", "Q1Q1")
