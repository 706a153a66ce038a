from datetime import date, datetime, timedelta
from decimal import Decimal
from math import inf

import pytest

from quartiles.errors import InputError


@pytest.fixture
def column(read):
    def column(cells, role="ordered", **settings):
        text = "id;x\n" + "".join(f"{number};{cell}\n" for number, cell in enumerate(cells))
        return [value for (value,) in read(text, {"x": role}, **settings)[0]]

    return column


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["007", "-2", "+3", "12.0", "1e3"], int),
        (["9007199254740993", "1"], int),
        (["123456789012345678901234567890", "1"], Decimal),
        (["5000000000000000.01", "6000000000000000.02"], Decimal),
        (["9007199254740993", "0.5", "1.25e-3"], Decimal),
        (["0.1", "0.30000000000000004"], float),
        (["-inf", "2.5", "Infinity"], float),
        (["1e-300", "1e300"], float),
    ],
)
def test_numbers_keep_every_digit(column, cells, kind):
    values = column(cells)
    assert values == [float(cell) if kind is float else Decimal(cell) for cell in cells]
    assert {type(value) for value in values} == {kind}


def test_numbers_that_no_type_keeps_apart_are_refused(column):
    with pytest.raises(InputError, match="long numbers"):
        column(["9007199254740992", "9007199254740993", "inf"])


def test_missing_values(column):
    assert column(["", " ", "NA", "#N/A", "nan", "1"]) == [None] * 5 + [1]
    assert column(["", "NA"]) == [None, None]
    assert column(["?", "-999", "inf"], missing=("?", "-999")) == [None, None, inf]


def test_a_fraction_far_down_is_not_rounded(column):
    assert column(["1"] * 50_000 + ["1.5"])[-1] == 1.5


@pytest.mark.parametrize("stray", ["twelve", "#DIV/0!", "12 kg", "0x10", "1_000", "2024-01-02"])
def test_a_stray_word_far_down_is_named(column, stray):
    with pytest.raises(InputError, match=f"column 'x' holds '{stray}' in row 50,001"):
        column(["1"] * 50_000 + [stray, "2"])


def test_words_need_the_grain_category(column):
    with pytest.raises(InputError, match="x:category"):
        column(["pro", "free"])
    assert column(["007", "7"], "text") == ["007", "7"]


@pytest.mark.parametrize(
    ("cells", "settings"),
    [
        (["1234,5", "-2"], {"decimal": ","}),
        (["1.234,5", "-2"], {"decimal": ",", "thousands": "."}),
        (["1\u00a0234,5", "-2"], {"decimal": ",", "thousands": " "}),
        (["1,234.5", "-2"], {"thousands": ","}),
    ],
)
def test_other_marks_in_numbers_are_asked_for_and_then_read(column, cells, settings):
    with pytest.raises(InputError, match=r"--decimal.*--thousands"):
        column(cells)
    assert column(cells, **settings) == [1234.5, -2]


@pytest.mark.parametrize(("cell", "settings"), [("1,5", {"thousands": ","}), ("1.234", {"decimal": ","})])
def test_a_mark_out_of_place_is_refused(column, cell, settings):
    with pytest.raises(InputError, match=cell):
        column([cell, "2"], **settings)


def test_decimal_commas_in_a_lone_column(read):
    with pytest.raises(InputError, match="--decimal"):
        read("x\n1,5\n2\n", {"x": "ordered"})
    assert read("x\n1,5\n2\n", {"x": "ordered"}, decimal=",")[0] == [(1.5,), (2,)]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-05-02", "2024-01-31"],
        ["2024/05/02", "2024/1/31"],
        ["02/05/2024", "31/01/2024"],
        ["5/2/2024", "1/31/2024"],
        ["5/2/24", "1/31/24"],
        ["02.05.2024", "31.01.2024"],
        ["2 May 2024", "31 January 2024"],
        ["02-May-24", "31-Jan-24"],
        ["May 2, 2024", "Jan 31, 2024"],
        ["20240502", "20240131"],
        ["2024-05-02 00:00:00", "31/1/2024"],
    ],
)
def test_spellings_of_dates(column, cells):
    role = "time" if cells[0].isdigit() else "ordered"  # As an attribute, a date key is a number.
    assert column([*cells, ""], role) == [date(2024, 5, 2), date(2024, 1, 31), None]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31T13:30",
        "2024-01-31 13:30:00Z",
        "2024-02-01T00:30:00+11:00",
        "2024-01-31 08:30:00 -0500",
        "2024-01-31 1:30 PM",
        "1/31/2024 1:30:00 PM",
        "31.01.2024 13:30",
    ],
)
@pytest.mark.parametrize("role", ["time", "ordered"])
def test_times_are_in_utc(column, cell, role):
    assert column([cell, "2024-01-01 06:00"], role) == [datetime(2024, 1, 31, 13, 30), datetime(2024, 1, 1, 6)]


@pytest.mark.parametrize(
    ("cell", "date_format", "expected"),
    [
        ("01/02/2024", "day-first", date(2024, 2, 1)),
        ("01/02/2024", "month-first", date(2024, 1, 2)),
        ("24-01-31", "year-first", date(2024, 1, 31)),
        ("1706707800.25", "unix", datetime(2024, 1, 31, 13, 30, 0, 250_000)),
        ("99999999999", "unix", datetime(5138, 11, 16, 9, 46, 39)),
        ("2024 day 32", "%Y day %j", date(2024, 2, 1)),
        ("1.2.2024 9h +0100", "%d.%m.%Y %Hh %z", datetime(2024, 2, 1, 8)),
    ],
)
def test_an_open_order_is_asked_for_and_then_read(column, cell, date_format, expected):
    with pytest.raises(InputError, match="--date-format"):
        column([cell], "time")
    assert column([cell], "time", date_format=date_format) == [expected]


@pytest.mark.parametrize("stray", ["soon", "epoch", "2024-02-30", "1/31/2024", "45293"])
def test_a_stray_date_is_named(column, stray):
    with pytest.raises(InputError, match=f"'{stray}' in row 3"):
        column(["30/01/2024", "31/01/2024", stray], "time")


def test_a_format_that_is_none(column):
    with pytest.raises(InputError, match="--date-format %Q"):
        column(["1"], "time", date_format="%Q")


@pytest.mark.parametrize(
    ("cells", "settings"),
    [
        (["$1,040.50", "-$2"], {"thousands": ","}),
        (["$1,040.50", "($2.00)"], {"thousands": ","}),
        (["US$ 1040.5", "US$-2"], {}),
        (["EUR 1040.5", "EUR -2"], {}),
        (["1.040,50\u00a0€", "-2 €"], {"decimal": ",", "thousands": "."}),
        (["1040.5%", "\u22122 %"], {}),
        (["1040.5 km/h", "-2km/h"], {}),
        (["1040.5 min", "-2 min"], {}),
        (["1040.5", "(2)"], {}),
    ],
)
def test_a_unit_that_the_whole_column_shares(column, cells, settings):
    assert column([*cells, "NA"], **settings) == [1040.5, -2, None]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["$1", "$2", "€3"], "'€3' in row 3.*the unit '[$]'"),
        (["1 kg", "2 kg", "300 g"], "'300 g' in row 3.*the unit 'kg'"),
        (["5%", "6%", "0.07"], "'0.07' in row 3.*the unit '%'"),
        (["$1K", "$2K", "$3M"], "'[$]3M' in row 3"),
        (["$1", "$2", "free"], "'free' in row 3.*not a number"),
        (["$1", "$1,040.00"], "--thousands"),
        (["A1", "A2"], "x:category"),
        (["59:30", "1:02:03"], "could be hours and minutes"),
        (["1:00:00", "2:00:00", "3:00:00 or so"], "row 3.*not a duration"),
        (["1h", "90s", "5"], "'5' in row 3"),
    ],
)
def test_mixed_units_are_refused_by_name(column, cells, message):
    with pytest.raises(InputError, match=message):
        column(cells)


@pytest.mark.parametrize(
    ("cells", "minutes"),
    [
        (["1:30:00", "26:00:30", "-0:05:00"], [90, 1560.5, -5]),
        (["01:30", "23:59"], [90, 1439]),
        (["1h 30m", "90s", "2 min"], [90, 1.5, 2]),
        (["0 days 01:30:00", "1 day, 2:00:00", "-1 days +23:00:00"], [90, 1560, -60]),
        (["PT1H30M", "P1DT2H", "PT30S"], [90, 1560, 0.5]),
        (["1:30 AM", "12:15 AM", "1:30:30 PM"], [90, 15, 810.5]),
    ],
)
def test_durations_and_times_of_day(column, cells, minutes):
    assert column(cells) == [timedelta(minutes=each) for each in minutes]
