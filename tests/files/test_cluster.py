import csv
import json
import os
import subprocess
import sys
from datetime import UTC, date, datetime
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from quartiles.errors import InputError
from quartiles.files.output import check_targets

#: Columns that other tools bin wrongly: a type, the values, and each one's quartile (0 for missing).
HARD = {
    "ties": (pa.int32(), "0 0 0 0 0 0 0 4 9", "111111144"),
    "unreachable": (pa.int32(), "1 1 1 1 1 2 2 3 12", "111113344"),
    "unsplit": (pa.int32(), "3 7 7 7 7 7 8 9", "11111144"),
    "nan": (pa.float64(), "10 20 30 40 50 nan nan nan", "11234000"),
    "infinite": (pa.float64(), "-inf 2 4 6 inf", "11234"),
    "mostly_infinite": (pa.float64(), "-inf -inf 1 inf inf", "11233"),
    "neighbours": (pa.float64(), "0.1 0.3 0.30000000000000004 0.9", "1234"),
    "last_bit": (pa.float64(), "0.1 0.2 0.3 0.30000000000000004 0.9", "11234"),
    "large": (pa.int64(), " ".join(str(2**53 + n) for n in range(5)), "11234"),
    "negative": (pa.decimal128(9, 2), "-0.04 -0.03 -0.02 -0.01", "1234"),
    "wide": (pa.decimal128(38, 2), " ".join(f"5000000000000000.0{n}" for n in range(1, 5)), "1234"),
    "linear": (pa.int32(), "10 20 30 40 50 60", "112344"),
}


@pytest.mark.parametrize("ending", [".csv", ".parquet"])
def test_hard_columns_are_binned_exactly(command, tmp_path, ending):
    path, out = tmp_path / f"hard{ending}", tmp_path / "out.tsv"
    cells = {name: (values.split() + [None] * 9)[:9] for name, (_, values, _) in HARD.items()}
    if ending == ".csv":
        pd.DataFrame(cells).to_csv(path, index=False)
    else:
        pq.write_table(pa.table({name: pa.array(cells[name]).cast(HARD[name][0]) for name in HARD}), path)
    result = command("cluster", path, "--by", ",".join(HARD), "--out", out, "--json", parse_float=Decimal)

    bins = zip(*(quartiles.ljust(9, "0") for *_, quartiles in HARD.values()), strict=True)
    markers = ["".join("X" if quartile == "0" else f"Q{quartile}" for quartile in row) for row in bins]
    assert pd.read_csv(out, sep="\t")["marker"].tolist() == markers
    boundaries = result["boundaries"]
    assert boundaries["large"] == [2**53 + 1, 2**53 + 2, 2**53 + 3]
    assert boundaries["wide"] == [Decimal(f"5000000000000000.0{digits}") for digits in ("175", "25", "325")]
    assert boundaries["last_bit"] == [Decimal(text) for text in ("0.2", "0.3", "0.30000000000000004")]
    assert boundaries["mostly_infinite"] == [Decimal("-1e999"), 1, Decimal("1e999")]


def test_a_process_minds_no_setting_of_the_user_and_leaves_only_its_output(tmp_path):
    home, temporary, out = (tmp_path / name for name in ("home", "temporary", "tagged.csv"))
    home.mkdir(), temporary.mkdir()
    amount = "{{ 6*7 }} \"x'; --"
    notes = ["=1+1", "-5", "@a", "-1.5e3", "+a b", "two\nlines", "", "{% raw %}"]
    rows = [
        [f"00{n}", str(-n), f"{n + 11}/01/2024", note, "old", "NA" if n < 2 else "{{ 1 }}'"]
        for n, note in enumerate(notes)
    ]
    with (home / "in.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["id", amount, "day", "=note", "Marker", "kind"], *rows])
    (home / "profiles.yml").write_text("not: [yaml")
    theirs = {"DBT_TARGET": "prod", "DBT_PROFILE": "other", "DBT_EMPTY": "true", "DBT_LOG_PATH": str(home / "logs")}
    theirs |= {"DBT_ENGINE_TARGET_PATH": str(home / "target"), "DBT_DEBUG": "true", "DBT_PROJECT_DIR": "absent"}
    by = '"' + amount.replace('"', '""') + ':half",DAY:half,kind:category'
    done = subprocess.run(
        [sys.executable, "-m", "quartiles", "cluster", "in.csv", "--by", by, "--merge", "2", "--out", out, "--json"],
        cwd=home,
        env={**os.environ, **theirs, "HOME": str(home), "TMPDIR": str(temporary), "TZ": "Pacific/Auckland"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["boundaries"] == {amount: [-3.5], "DAY": ["2024-01-14"], "kind": []}
    assert result["levels"] == {"kind": ["{{ 1 }}'"]}
    assert "'NA' in 2 of its rows" in done.stderr
    assert {path.name for path in (*home.iterdir(), *temporary.iterdir())} == {"in.csv", "profiles.yml"}

    with out.open(newline="") as file:
        header, *written = csv.reader(file)
    added = ["marker", "segment", "outlier_score", "outlier_attribute"]
    assert header == ["id", amount, "day", "'=note", "source_Marker", "kind", *added]
    for number in (0, 2, 4):
        rows[number][3] = "'" + rows[number][3]
    assert [row[:6] for row in written] == rows
    assert [row[6] for row in written] == ["H2H1X"] * 2 + ["H2H1C1"] * 2 + ["H1H2C1"] * 4
    assert pd.Series([row[7] for row in written]).value_counts().to_dict() == {
        s["name"]: s["rows"] for s in result["segments"]
    }


def test_groups_of_a_large_parquet_keep_its_order_and_types(command, tmp_path):
    numbers = [n * 7919 % 300_000 for n in range(300_000)]
    table = pa.table(
        {
            "x": pa.array([n + n % 2 * 10**6 for n in numbers], pa.int32()),
            "odd": [bool(n % 2) for n in numbers],
            "price": pa.repeat(pa.scalar(Decimal("1.50"), pa.decimal128(9, 2)), len(numbers)),
            "day": pa.repeat(date(2024, 1, 1), len(numbers)),
            "at": pa.repeat(datetime(2024, 1, 1, tzinfo=UTC), len(numbers)),
            "text": pa.repeat("", len(numbers)),
        }
    )
    path, out = tmp_path / "in.parquet", tmp_path / "out.parquet"
    pq.write_table(table, path)
    options = ["--group-by", "odd", "--profiles", "--suggest-grains", "--out", out, "--json"]
    result = command("cluster", path, "--by", "x:half", *options)

    assert result["group_boundaries"] == {"odd=false": {"x": [149_999]}, "odd=true": {"x": [1_150_000]}}
    assert [(grain["attribute"], grain["grain"]) for grain in result["grains"]] == [("x", "decile")]
    assert [cluster["lift"] for cluster in result["clusters"]] == [1, 1]
    written = pq.read_table(out)
    assert written.select(table.column_names).equals(table)
    assert written["marker"].to_pylist() == ["H1" if n < 150_000 else "H2" for n in numbers]


def test_the_input_is_never_a_target(write, tmp_path):
    path = write("x\n1\n")
    (tmp_path / "soft.csv").symlink_to(path)
    (tmp_path / "hard.csv").hardlink_to(path)
    for name in (path.name, "soft.csv", "hard.csv"):
        for targets in ((tmp_path / name, None), (None, tmp_path / name)):
            with pytest.raises(InputError, match="never overwritten"):
                check_targets(path, *targets)


@pytest.mark.parametrize(("name", "message"), [("out.xlsx", "must end in"), ("absent/out.csv", "does not exist")])
def test_a_target_that_cannot_be_written_is_refused_first(command, tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        command("cluster", tmp_path / "in.csv", "--by", "x", "--out", tmp_path / name)
