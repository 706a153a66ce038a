import json

import pytest

from quartiles.core.pins import Pin, read_pin
from quartiles.errors import InputError


@pytest.fixture
def pin(local):
    local.execute(
        "create table orders as select i * i as amount, i / 7 as 比率, 'it''s ' || i % 2 as plan, i % 2 as shop "
        "from range(50) as numbers(i)"
    )
    local.define("shop", "orders", attributes=["amount", "比率:half", "plan:category"], group_by=["shop"])
    local.build("shop_boundaries")
    return Pin.from_frame("shop", local.query("select * from shop_boundaries"))


def test_a_file_gives_back_every_column_of_every_row(pin, tmp_path):
    pin.write(tmp_path / "cuts.json")
    assert read_pin(tmp_path / "cuts.json") == pin


def test_each_bin_has_a_line_that_can_be_read(pin):
    lines = [line.strip(" ,") for line in pin.text().splitlines() if '"token"' in line]
    assert len(lines) == len(pin.rows)
    assert json.loads(lines[0]) == {
        "token": "Q1",
        "boundary": "150.25",
        "fit_rows": 13,
        "label": "amount in the bottom quarter (up to 150)",
    }
    assert "比率 in the bottom half" in lines[5]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"150.25"', '"200"', "changed after it was written"),
        ('{\n  "format": 2', '{\n  "format": 3', "later release"),
        ('"details"', '"notes"', "damaged"),
        ('"cuts": [', '<<<<<<< HEAD\n"cuts": [', "damaged"),
        ('["150"', '["200"', "changed after it was written"),
    ],
)
def test_a_file_that_was_tampered_with_is_refused(pin, tmp_path, old, new, message):
    (tmp_path / "cuts.json").write_text(pin.text().replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_pin(tmp_path / "cuts.json")


def test_a_cut_can_hold_no_sql(pin, tmp_path):
    pin.rows[0]["upper_value"] = "150' as int) or cast('1"
    pin.write(tmp_path / "cuts.json")
    with pytest.raises(InputError, match=r"damaged.*upper_value"):
        read_pin(tmp_path / "cuts.json")
