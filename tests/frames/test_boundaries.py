import doctest
import pickle
import subprocess
import sys
from datetime import date, time
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import quartiles
from quartiles.core.pins import Pin
from quartiles.errors import RunError
from quartiles.frames import boundaries as module
from tests.conformance.bin_cases import CASES
from tests.support import oracle


def markers(frame, by, **options):
    return quartiles.fit(frame, by, **options).tag(frame)["marker"].tolist()


@pytest.fixture(scope="module")
def orders():
    random = np.random.default_rng(0)
    items = random.poisson(4, 400) + 1
    country = random.choice(["DE", "FR", "rare", None], 400, p=[0.45, 0.4, 0.02, 0.13])
    amount = (items * random.lognormal(2, 0.4, 400) * np.where(country == "DE", 10, 1)).round(2)
    return pd.DataFrame({"amount": amount, "items": items, "country": country}, index=random.integers(0, 50, 400))


@pytest.mark.parametrize("case", CASES)
def test_the_cases_of_exact_binning(case, tmp_path):
    type_, values, tokens = CASES[case]
    read, dtype = {"d": (float, "float64"), "i": (int, "Int32"), "b": (int, "Int64")}[type_[0]]
    read, dtype = (Decimal, object) if type_.startswith("decimal") else (read, dtype)
    frame = pd.DataFrame(
        {"x": pd.Series([None if text == "-" else read(text) for text in values.split()], dtype=dtype)}
    )
    quartiles.fit(frame, "x").save(tmp_path / "cuts.json")
    assert quartiles.load(tmp_path / "cuts.json").tag(frame)["marker"].tolist() == tokens.split()


NUMBERS = pd.Series([3, 1, None, 5, 2, 4], dtype="Int64")
DAYS = pd.Timestamp("2024-01-01") + pd.to_timedelta(NUMBERS, "D")
TYPES = {
    "nullable": NUMBERS,
    "unsigned": NUMBERS.astype("UInt64") + 2**63,
    "nullable float": NUMBERS.astype("Float32") / 10,
    "half float": NUMBERS.astype("float16"),
    "arrow": NUMBERS.astype("int16[pyarrow]"),
    "arrow decimal": NUMBERS.astype(pd.ArrowDtype(pa.decimal128(30, 2))),
    "objects": pd.Series([3, 1.5, None, 5, 2, 4], dtype=object),
    "categorical": NUMBERS.astype("category"),
    "sparse": NUMBERS.astype("float64").astype("Sparse[float64]"),
    "nanoseconds": DAYS.iloc[0].as_unit("ns") + pd.to_timedelta(NUMBERS, "ns"),
    "seconds": DAYS.astype("datetime64[s]"),
    "zoned": DAYS.dt.tz_localize("Asia/Tokyo"),
    "dates": pd.Series([None if pd.isna(n) else date(2024, 1, n) for n in NUMBERS]),
    "periods": DAYS.dt.to_period("D"),
    "durations": pd.to_timedelta(NUMBERS, "h") * 10,
    "times of day": pd.Series([None if pd.isna(n) else time(n, 30) for n in NUMBERS]),
}


def test_every_ordered_type_is_cut_alike_and_kept():
    for names in (list(TYPES)[:4], list(TYPES)[4:10], list(TYPES)[10:]):
        frame = pd.DataFrame({name: TYPES[name] for name in names})
        tagged = quartiles.fit(frame, names).tag(frame, bins=True)
        for name in names:
            assert tagged[f"{name}_bin"].tolist() == ["Q2", "Q1", "X", "Q4", "Q1", "Q3"], name
        pd.testing.assert_frame_equal(tagged.iloc[:, : len(names)], frame)


def test_numbers_in_another_byte_order():
    assert markers(pd.DataFrame({"x": np.arange(2, dtype=">f8")}), "x") == ["Q1", "Q4"]


def test_a_fine_decimal_far_down_is_not_rounded():
    frame = pd.DataFrame({"x": [Decimal(1)] * 5001 + [Decimal("1.001")] + [Decimal(1)] * 5001})
    assert markers(frame, "x:half").index("H2") == 5001


def test_categories_go_by_frequency_whatever_their_type():
    plans = pd.Series(["pro", "free", "free", None])
    frame = pd.DataFrame(
        {
            "text": plans,
            "categorical": plans.astype(pd.CategoricalDtype(["unused", "pro", "free"], ordered=True)),
            "codes": pd.Series([7, 9, 9, None], dtype="Int8").astype("category"),
            "flags": pd.Series([True, False, False, None], dtype="boolean"),
            "ranges": pd.cut([1, 9, 9, np.nan], [0, 5, 10]),
        }
    )
    boundaries = quartiles.fit(frame, [f"{name}:category" for name in frame])
    assert boundaries.tag(frame)["marker"].tolist() == ["C2" * 5, "C1" * 5, "C1" * 5, "X" * 5]
    other = pd.DataFrame({"text": ["new"], "categorical": "pro", "codes": 9.0, "flags": True, "ranges": "(0, 5]"})
    assert boundaries.tag(other)["marker"].tolist() == ["C0C2C1C2C2"]


def test_groups_agree_with_exact_fractions_and_rows_keep_their_order(orders):
    before = orders.copy()
    tagged = quartiles.fit(orders, "amount:5", group_by="country").tag(orders)
    pd.testing.assert_frame_equal(tagged.drop(columns="marker"), before)
    pd.testing.assert_frame_equal(orders, before)
    for country, rows in tagged.groupby("country", dropna=False):
        cuts = oracle.quantiles(map(oracle.Fraction, (orders if country == "rare" else rows)["amount"]), 5)
        assert rows["marker"].tolist() == [oracle.token(oracle.Fraction(value), cuts) for value in rows["amount"]]


def test_many_rows_keep_their_order():
    numbers = np.arange(400_000) * 7919 % 400_000
    frame = pd.DataFrame({"x": numbers, "odd": numbers % 2})
    expected = np.where(numbers < 200_000, "H1", "H2").tolist()
    assert markers(frame, "x:half") == markers(frame, "x:half", group_by="odd") == expected


def test_names_are_found_as_people_write_them():
    frame = pd.DataFrame({0: [1, 2], 'A "b", c': [2, 1], "marker": ["old", "old"]}, index=pd.Index([5, 6], name="id"))
    tagged = quartiles.fit(frame, [0, 'a "b", c:half', "id:half:low"]).tag(frame)
    assert tagged["marker"].tolist() == ["Q1H2H1", "Q4H1H2"]
    assert tagged["source_marker"].tolist() == ["old", "old"]


def test_no_rows_and_no_values_can_be_tagged():
    boundaries = quartiles.fit(pd.DataFrame({"x": NUMBERS, "day": DAYS}), "x,day")
    assert boundaries.tag(pd.DataFrame({"x": [None], "day": [None]}))["marker"].tolist() == ["XX"]
    assert boundaries.tag(pd.DataFrame(columns=["x", "day"])).columns.tolist() == ["x", "day", "marker"]


@pytest.mark.parametrize(
    ("frame", "by", "message"),
    [
        (pd.DataFrame({"x": [1]}), "y", "no column 'y'.*'x'"),
        (pd.DataFrame({"x": [1]}), "x:third", "unknown grain"),
        (pd.DataFrame({"x": [1]}), [], "at least one attribute"),
        (pd.DataFrame({"x": ["a"]}), "x", "x:category"),
        (pd.DataFrame({"x": [1, "a"]}), "x", "x:category"),
        (pd.DataFrame({"x": []}), "x", "no rows"),
        (pd.DataFrame([[1, 2]], columns=["x", "x"]), "x", "2 columns called"),
        ({"x": [1]}, "x", "Give a pandas DataFrame"),
    ],
)
def test_bad_input_is_named(frame, by, message):
    with pytest.raises(quartiles.InputError, match=message):
        quartiles.fit(frame, by)


def test_clusters_and_merged_segments_add_up_to_the_tagged_rows(orders):
    boundaries = pickle.loads(pickle.dumps(quartiles.fit(orders, "amount,items:half,country:category")))
    later = orders.assign(amount=orders["amount"].mask(orders["items"] == 1) * 2)
    segments = boundaries.merge(later, 3)
    tagged = boundaries.tag(later, segments=segments)
    assert boundaries.clusters(later)["rows"].to_dict() == tagged["marker"].value_counts().to_dict()
    assert segments["rows"].to_dict() == tagged["segment"].value_counts().to_dict()
    assert 0 < segments.attrs["variance_explained"] < 1


def test_a_pinned_file_gives_the_markers_of_the_warehouse(local, tmp_path):
    """pandas holds decimals and whole numbers with nulls as floats, and dates as times."""
    local.execute(
        """create table orders as select
          (i * i % 97 / 10)::decimal(9, 2) as amount, nullif(i % 11, 0) as items, date '2024-01-01' + i::int as day,
          nullif(i % 3, 0) as shop, (i % 4 / 2)::decimal(3, 2) as rate, date '2024-01-01' + (i % 2)::int as cohort
        from range(300) as numbers(i)"""
    )
    ratio = {"name": "price", "sql": "amount / items", "grain": 3}
    attributes = ["amount:decile", "items", "day:half", "rate:category", ratio]
    local.define("shop", "orders", attributes=attributes, group_by=["shop", "cohort"])
    local.build("shop_boundaries shop_segments")
    Pin.from_frame("shop", local.query("select * from shop_boundaries")).write(tmp_path / "cuts.json")
    stored = local.query_by_column("select * from shop_segments")
    tagged = quartiles.load(tmp_path / "cuts.json").tag(stored)
    assert tagged["marker"].tolist() == stored["marker"].tolist()


def test_an_expression_cannot_read_a_file(tmp_path):
    (tmp_path / "secret.csv").write_text("x\n1\n")
    with pytest.raises(RunError, match="disabled"):
        quartiles.fit(pd.DataFrame({"x": [1]}), [{"name": "y", "sql": f"(select x from '{tmp_path}/secret.csv')"}])


def test_a_notebook_shows_the_bins_and_text_stays_text():
    boundaries = quartiles.fit(pd.DataFrame({"x": range(6), "<b>": "<script>"}), "x,<b>:category")
    assert repr(boundaries) == "Boundaries fitted on 6 rows:\n  x: 1.25, 2.5, 3.75\n  <b>: <script>"
    page = boundaries._repr_html_()
    assert "x in the bottom third (up to 1)" in page and "&lt;script&gt;" in page and "<b>" not in page


def test_the_docstrings_are_true():
    assert doctest.testmod(module, optionflags=doctest.FAIL_FAST) == (0, 4)


def test_the_import_is_light_and_no_step_needs_dbt(tmp_path):
    code = """
import sys, quartiles
assert not {"pandas", "duckdb", "jinja2"} & set(sys.modules)
sys.modules["dbt"] = None
import pandas as pd
frame = pd.DataFrame({"x": range(40), "day": pd.date_range("2024-01-01", periods=40)})
quartiles.fit(frame, "x").tag(frame)
frame.to_csv("rows.csv")
from quartiles.cli.main import main, quartiles as command
command("cluster rows.csv --by x --merge 2".split(), standalone_mode=False)
assert "scipy" not in sys.modules
command("replay rows.csv --by x --time day --report page.html".split(), standalone_mode=False)
sys.argv[1:] = ["run", "shop"]
main()
"""
    (tmp_path / "dbt_project.yml").touch()
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "Install the `dbt` extra" in done.stderr) == (2, True), done.stderr


def test_the_largest_grids_can_be_tagged():
    frame = pd.DataFrame({f"x{number}": [1, 2, None] for number in range(21)})
    by = [f"{name}:{3 if name in ('x19', 'x20') else 2}" for name in frame.columns[2:]]
    assert markers(frame, by) == ["H1" * 17 + "B1" * 2, "H2" * 17 + "B3" * 2, "X" * 19]
