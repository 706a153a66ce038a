"""The paper's examples and figures, through the commands and so through the macros."""

import pandas as pd
import pytest

IRIS = "sepal_length,sepal_width,petal_length,petal_width"


@pytest.mark.parametrize(
    ("rows", "medians", "markers"),
    [
        ("1,3 2,4 3,2 4,7 6,9", [3, 4], "H1H1 H1H1 H1H1 H2H2 H2H2"),
        ("5,6 5,5 2,4 2,6 5,6 2,9 3,7 10,4 7,8", [5, 6], "H1H1 H1H1 H1H1 H1H1 H1H1 H1H2 H1H2 H2H1 H2H2"),
    ],
)
def test_the_small_examples(command, write, tmp_path, rows, medians, markers):
    path = write("\n".join(["a,b", *rows.split()]))
    result = command("cluster", path, "--by", "a:half,b:half", "--out", tmp_path / "out.csv", "--json")
    assert result["boundaries"] == {"a": medians[:1], "b": medians[1:]}
    assert pd.read_csv(tmp_path / "out.csv")["marker"].tolist() == markers.split()


def test_countries(command, shared_data):
    arguments = [shared_data / "hartigan_countries.csv", "--by", "birth_rate:half,death_rate:half", "--json"]
    result = command("cluster", *arguments)
    assert result["boundaries"] == {"birth_rate": [24.9], "death_rate": [9.15]}
    assert {c["marker"]: c["rows"] for c in result["clusters"]} == {"H1H1": 18, "H1H2": 17, "H2H1": 17, "H2H2": 18}

    methods = {method["method"]: method for method in command("compare", *arguments, "--k", 4)["methods"]}
    assert methods["quartiles"]["sse"] == pytest.approx(2772.992, abs=5e-4)
    assert methods["quartiles"]["sse_median"] == pytest.approx(2856.495, abs=5e-4)
    assert methods["quartiles"]["davies_bouldin"] == pytest.approx(1.244069, abs=5e-7)
    assert methods["k-means"]["sse"] == pytest.approx(1333.38, abs=5e-3)


def test_iris(command, shared_data, tmp_path):
    arguments = [shared_data / "iris_uci.csv", "--by", IRIS, "--json"]
    assert len(command("cluster", *arguments, "--out", tmp_path / "out.csv")["clusters"]) == 47
    species = pd.read_csv(tmp_path / "out.csv").groupby("marker")["species"].nunique()
    assert species[species > 1].index.tolist() == ["Q3Q1Q3Q3", "Q3Q2Q3Q3"]

    (result,) = command("compare", *arguments, "--k", 3, "--label", "species", "--methods", "quartiles")["methods"]
    assert (result["cluster_count"], round(result["pure_rows"], 4)) == (47, 0.9133)
