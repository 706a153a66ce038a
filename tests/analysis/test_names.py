import pandas as pd
import pytest

from benchmarks.clustering import cluster
from quartiles.analysis.names import segment_names


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("FF", "all_rows"),
        ("Q4F", "highest_spend_eur"),
        ("Q2F", "mid_low_spend_eur"),
        ("H1C1", "low_spend_eur_plan_cafe"),
        ("FC0", "plan_other"),
        ("FC0+2+3", "plan_not_cafe"),
    ],
)
def test_a_name_says_what_the_pattern_restricts(pattern, name):
    grid = cluster(pd.DataFrame({"Spend (EUR)": range(24), "plan": ["Café", "Café", "pro", "x'y"] * 6})).grid
    assert segment_names(grid, [pattern]) == [name]


def test_names_that_would_be_equal_are_numbered(correlated):
    grid = cluster(correlated(40, 4)).grid
    stem = "lowest_a0_lowest_a1_lowest_a2"
    assert segment_names(grid, ["Q1Q1Q1H1", "Q1Q1Q1H2"]) == [stem, f"{stem}_2"]


@pytest.mark.parametrize(
    ("column", "word"),
    [("金額", "金額"), ("データ 量", "データ_量"), ("Цена, ₽", "цена"), ("कीमत", "कीमत"), ("%", "attribute_1")],
)
def test_a_name_keeps_the_words_of_any_script(column, word):
    assert segment_names(cluster(pd.DataFrame({column: range(8)})).grid, ["H2"]) == [f"high_{word}"]
