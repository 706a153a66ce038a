"""The SQL's summaries, against pandas."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.alerts.summaries import Summarizer
from quartiles.core import record as limits
from quartiles.core.findings import Selection
from quartiles.core.policy import Policy
from quartiles.core.record import Slice
from quartiles.core.regions import Region
from quartiles.monitor.counting import selected_rows
from quartiles.monitor.slices import Candidate, pick_slices
from quartiles.monitor.words import value_of_score
from tests.monitor.scenes import ATTRIBUTES, DAILY, orders, record_of, summarizer


@pytest.fixture(scope="module")
def untidy():
    rows = orders(np.random.default_rng(1), 400)
    rows.loc[:9, "amount"], rows.loc[10:14, "amount"], rows.loc[15:17, "amount"] = np.nan, 0, -4
    rows.loc[18, "amount"], rows.loc[19, "amount"], rows.loc[20:29, "store"] = np.inf, 1e300, None
    return pd.concat([rows, rows[5:40], rows[5:8]], ignore_index=True)


@pytest.mark.parametrize("distinct", [False, True])
def test_every_count_is_that_of_pandas(untidy, distinct):
    record, rows = record_of([untidy]), untidy.drop_duplicates() if distinct else untidy
    attribute = record.grid.attributes[0]
    edges, amount = list(map(float, attribute.edges)), rows["amount"]
    conditions = {
        "missing": amount.isna(),
        "zero": amount == 0,
        "negative": amount < 0,
        "low": amount <= edges[1],
        "high": amount > edges[-2],
        "far_below": amount < attribute.fences[0],
        "far_above": amount > attribute.fences[1],
    }
    scopes = {None: True, Slice("store", "York"): rows["store"] == "York", Slice("store", None): rows["store"].isna()}

    def counted(**selection):
        return selected_rows(record, Selection(**selection), distinct=distinct)[0]

    for where, inside in scopes.items():
        for condition, meets in conditions.items():
            assert counted(condition=condition, attributes=("amount",), where=where) == (meets & inside).sum()
    assert counted() == len(rows)
    assert counted(condition="less", attributes=("amount", "fee")) == (amount < rows["fee"]).sum()
    assert counted(condition="less", attributes=("fee", "amount")) == (amount > rows["fee"]).sum()
    assert counted(condition="repeated") == (35 if distinct else 38)
    region = Region((("amount", (1, 2, 3)), ("fee", tuple(range(1, 9)))))
    assert counted(region=region) == (amount <= edges[2]).sum()
    assert record.markers["distinct_rows" if distinct else "rows"].sum() == len(rows)


def test_moments_are_finite_and_count_identical_rows_once(untidy):
    moments = record_of([untidy, untidy.drop_duplicates()]).moments
    assert np.isfinite(moments).all()
    np.testing.assert_allclose(moments[0], moments[1], atol=1e-9)
    assert moments[0, 0, 0, 0] == 390


@pytest.mark.parametrize(
    ("centre", "value", "text"), [(50, 123, "123"), (0, -7.5, "-7.50"), (1e6, 1_000_020, "1,000,020")]
)
def test_a_score_gives_its_value_back(centre, value, text):
    own = Summarizer(pd.DataFrame({"x": centre + np.linspace(-20, 20, 201)}), ["x"])
    record = record_of([pd.DataFrame({"x": [float(value)]})], using=own)
    assert value_of_score(own.grid.attributes[0], record.moments[0, 0, 0, 1]) == text


def test_the_checksum_ignores_order_and_sees_each_change(untidy):
    changed = untidy.assign(fee=untidy["fee"].mask(untidy.index == 100, untidy["fee"] * 1.0001))
    renamed = untidy.assign(store=untidy["store"].replace("York", "Jorvik"))
    rows = summarizer().rows([untidy, untidy[::-1], changed, renamed, untidy[:-1]])
    checksums = rows.dropna(subset="checksum").sort_values("entry")["checksum"].tolist()
    assert checksums[0] == checksums[1] and len(set(checksums)) == 4


def test_the_size_does_not_follow_the_rows_or_a_slices_values():
    random = np.random.default_rng(2)
    frames = [
        orders(random, size).assign(store=lambda own: (own.index % (len(own) // 10)).astype(str))
        for size in (4000, 16000)
    ]
    rows = summarizer().rows(frames)
    small, large = rows.groupby("entry").size()
    assert large < 1.1 * small
    assert set(rows[rows["slice_column"].notna()].groupby("entry")["slice_value"].nunique()) == {limits.LISTED_SLICES}


def test_without_slices_the_only_texts_are_kinds_markers_and_groups(untidy):
    own = Summarizer(untidy, ATTRIBUTES, group_by="store", monitor={"by_group": True})
    rows = own.rows([untidy])
    assert rows[["slice_column", "slice_value"]].isna().all(axis=None)
    sizes = rows[rows["kind"] == "batch"].set_index("group_key")["row_count"]
    assert sizes["all"] == len(untidy) == sizes.drop("all").sum()
    assert sizes["store=York"] == (untidy["store"] == "York").sum()


def test_python_and_the_macros_have_the_same_limits():
    warehouse = summarizer().warehouse
    assert warehouse.macro("_summary_limits") == {
        "clusters": limits.LISTED_CLUSTERS,
        "slices": limits.LISTED_SLICES,
        "measured_slices": limits.MEASURED_SLICES,
        "paired_attributes": limits.PAIRED_ATTRIBUTES,
    }
    for policy in (DAILY, Policy("hour"), Policy()):
        assert warehouse.macro("_history_batches", definition={"every": policy.every}) == policy.history


def test_picked_slices_are_neither_ids_nor_free_text():
    columns = [
        Candidate("order_id", 10_000, 10_000),
        Candidate("comment", 10_000, 40, longest=400),
        Candidate("source", 10_000, 1),
        Candidate("till", 10_000, 3, is_number=True),
        Candidate("coupon", 100, 30),
        Candidate("store", 10_000, 12),
    ]
    assert pick_slices(columns) == ["store", "till"]
