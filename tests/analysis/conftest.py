import numpy as np
import pandas as pd
import pytest

from benchmarks.clustering import cluster


@pytest.fixture(scope="session")
def iris_table(shared_data):
    return pd.read_csv(shared_data / "iris_uci.csv")


@pytest.fixture(scope="session")
def iris(iris_table):
    return cluster(iris_table.drop(columns=["id", "species"]))


@pytest.fixture(scope="session")
def correlated():
    """Makes a table whose columns a0, a1, ... share one factor."""

    def make(rows, attributes, shared=0.7, seed=0):
        random = np.random.default_rng(seed)
        return pd.DataFrame(random.normal(size=(rows, attributes)) + shared * random.normal(size=(rows, 1))).add_prefix(
            "a"
        )

    return make


@pytest.fixture(scope="session")
def awkward():
    """Makes a clustering with mixed grains, ties at either end, categories, infinities and missing values."""

    def make(seed, attributes=3, rows=120):
        random = np.random.default_rng(seed)
        factor = random.normal(size=rows)
        columns, bins = {}, {}
        for name in "abcdefghijkl"[:attributes]:
            numbers = factor + random.normal(size=rows)
            kinds = [
                numbers,
                np.maximum(numbers, 0.5),
                np.minimum(numbers, -0.5),
                numbers.round(),
                np.where(numbers > 2, np.inf, numbers),
                np.ones(rows),
                numbers.round().clip(-1, 1).astype(str),
                (numbers * 2).round().astype(str),
            ]
            column = pd.Series(kinds[random.integers(len(kinds))])
            columns[name] = column.mask(random.random(rows) < random.choice([0, 0, 0.1, 0.4]))
            bins[name] = int(random.choice([2, 3, 4, 4, 4, 6, 10]))
        return cluster(pd.DataFrame(columns), bins)

    return make
