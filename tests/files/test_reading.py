import gzip
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import duckdb
import openpyxl
import pytest

from quartiles.errors import InputError
from quartiles.files.settings import ReadSettings

ROLES = {"day": "time", "amount": "ordered", "plan": "text"}
CLEAN = "id,day,amount,plan\n007,2024-01-02,1250.5,pro\n#8,2024-01-14,-3,café\n9,2024-02-05,,pro\n"
ROWS = [
    (date(2024, 1, 2), Decimal("1250.5"), "pro"),
    (date(2024, 1, 14), -3, "café"),
    (date(2024, 2, 5), None, "pro"),
]
SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "byte-order mark": "\ufeff" + CLEAN.replace("id", '"id"'),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.strip(),
    "empty rows": "\n" + CLEAN.replace("pro\n", "pro\n\n  \n,,,\n"),
    "title": "Orders, by day, with tax, in euros, 2024\n\n" + CLEAN.replace(",", ";"),
    "title from a spreadsheet": "Amount,,,\n,,,\n" + CLEAN,
    "title wider than the table": "a,b,c,d,e,f\n" + CLEAN,
    "title and mixed line ends": "a,b,c,d,e,f\r\nOrders\n" + CLEAN + " \n,,,,,\n",
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "header's case and spaces": CLEAN.replace("day,amount,plan", " Day,AMOUNT ,Plan\u00a0"),
    "spaces around cells": CLEAN.replace(",", " , "),
    "separator after each row": CLEAN.replace("\n", ",\n"),
    "quotes": "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.splitlines()),
    "line break in a cell": CLEAN.replace("007", '"0\n07"'),
    "notes below": CLEAN + '\nPrices are provisional.\n1,"Without tax."\nUpdated:,2024-03-01\n',
    "notes from a spreadsheet": CLEAN + ",,,\nAll figures are estimates,,,\n",
    "a source right below": CLEAN + "Source: the shop,,,\n",
    "a count from psql": CLEAN + "(3 rows)\n",
    "a code fence": f"```csv\n{CLEAN}```\n",
    "short rows": CLEAN.replace("plan", "plan,comment,more"),
    "NA": CLEAN.replace(",,", ",NA,"),
    "exponents": CLEAN.replace("1250.5", "1.250500E+03"),
    "accent as its own character": CLEAN.replace("é", "e\u0301"),
    "a NUL after a text": CLEAN.replace("é", "é\0"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, way):
    assert read(SAVED[way], ROLES)[0] == ROWS


@pytest.mark.parametrize("name", ["o[1].csv", "it's *.CSV", "plan=free/a.txt", "{{ 注文 }}.csv"])
def test_a_path_is_no_pattern(read, write, name):
    write("day,amount,plan\n2020-01-01,1,other\n", "o1.csv")
    write("day,amount,plan\n2020-01-01,1,other\n", "it's here.CSV")
    assert read(CLEAN, ROLES, name) == (ROWS, ())


def test_a_gzipped_file(read):
    assert read(gzip.compress(CLEAN.encode()), ROLES, "orders.csv.gz")[0] == ROWS


def test_what_is_skipped_or_taken_for_missing_is_told(read):
    rows, notes = read("Sales\nregion,x\nNA,1\n,\nEU,2\n", {"region": "text"})
    assert rows == [(None,), ("EU",)]
    for note, words in zip(
        notes, ["header, which were skipped: 1", "Empty rows, which were skipped: 1", "'NA' in 1"], strict=True
    ):
        assert words in note
    assert read("region,x\nNA,1\n", {"region": "text"}, missing=()) == ([("NA",)], ())


def test_in_a_lone_column_an_empty_line_is_a_missing_value(read):
    assert read('Title\n\nx\n1\n\n""\n2\n', {"x": "ordered"})[0] == [(1,), (None,), (None,), (2,)]


def test_names_stay_text_and_the_exact_spelling_wins(read):
    assert read('"a""; --",x,X,,row_number\n1,2,3,4,5\n', dict.fromkeys(['a"; --', "X", "row_number"], "ordered"))[
        0
    ] == [(1, 3, 5)]


def test_quoted_cells_that_another_separator_would_garble(read):
    assert read('id;t\n0;""","\n1;"éé\n\n\n"\n', {"id": "ordered"})[0] == [(0,), (1,)]


def test_a_wide_file(read):
    text = ",".join(f"c{n}" for n in range(300)) + "\n" + ",".join(map(str, range(300)))
    assert read(text, {"c299": "ordered"})[0] == [(299,)]


@pytest.mark.parametrize("encoding", ["cp1252", "latin-1", "utf-16"])
def test_another_encoding_is_asked_for_and_then_read(read, encoding):
    content = CLEAN.replace("007", "€" if encoding == "cp1252" else "7").encode(encoding)
    with pytest.raises(InputError, match="--encoding"):
        read(content, ROLES)
    assert read(content, ROLES, encoding=encoding)[0] == ROWS


def test_another_separator(read):
    assert read(CLEAN.replace(",", "~"), ROLES, separator="~")[0] == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("day,amount,plan\n,,\n", "has no rows"),
        (CLEAN.replace("amount", "total"), "no column 'amount'.*'id', 'day', 'total', 'plan'"),
        (CLEAN.replace("id,", "plan,"), "2 columns called 'plan'"),
        (CLEAN + "10,2024-03-01,pro\n", "'pro' in row 4.*not a number"),
        (CLEAN + "10,2024-03-01,1,200,pro\n", "line 5.*has more cells"),
        ("a,b,c,d,e,f\n" + CLEAN + "10,2024-03-01,1,200,pro\n", "line 6.*has more cells"),
        (CLEAN.replace("café", '"café'), "line 3.*quote that is never closed"),
        (CLEAN.replace("café", '"café').replace("\n", "\r\n", 1), "line 3.*quote that is never closed"),
        (CLEAN + "Total,,1247.5\n\nSource: the shop\n", "is a total of the rows above"),
        (CLEAN + "Total,,1247.5,\n", "is a total of the rows above"),
        ("day,amount,plan" + ",x" * 2000 + "\n", "over 2,000 columns"),
    ],
    ids=lambda value: value[:24],
)
def test_a_broken_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, ROLES)


@pytest.mark.parametrize(
    "head", ['x\n1\n"2', 'x,y\n1,1\n"2,2', 'x,\n1,\n2,"a', 'a,b,c\nx,y\n1,1\n2,2,"a', 'x,y\n1,1\n2,2,"a']
)
def test_an_open_quote_never_swallows_the_rest(read, head):
    row = "3" if head.startswith("x\n") else "3,3"
    with pytest.raises(InputError, match="quote"):
        read(f"{head}\n{row}\n{row}\n", {"x": "ordered"})


def test_a_last_row_that_only_happens_to_be_the_sum_is_data(read):
    assert read("name,x\na,1\nb,2\nc,3\n", {"x": "ordered"})[0] == [(1,), (2,), (3,)]


@pytest.mark.parametrize(
    ("name", "message"), [("a.xlsx", "Cannot read a.xlsx"), ("a.parquet", "Cannot read a.parquet")]
)
def test_another_kind_of_file_is_refused(read, name, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN, ROLES, name)


def test_parquet_keeps_its_types_and_its_text_is_read_as_in_a_csv(read, write, tmp_path):
    path = tmp_path / "orders.parquet"
    options = "types = {'day': 'varchar', 'amount': 'decimal(9, 1)'}, comment = ''"
    duckdb.execute(f"copy (from read_csv('{write(CLEAN)}', {options})) to '{path}'")
    assert read(path, {"DAY": "time", "amount": "ordered", "plan": "text"})[0] == ROWS


@pytest.mark.parametrize(
    "settings", [{"encoding": "klingon"}, {"encoding": "hex"}, {"separator": ""}, {"thousands": "."}]
)
def test_senseless_settings_are_refused(settings):
    with pytest.raises(InputError):
        ReadSettings(**settings)


def test_short_rows_and_notes_are_counted(read):
    rows, notes = read("name,x,y\na,1,2\nb\nc,3\n\nNotes\n1,Rounded down\n", {"x": "ordered", "y": "ordered"})
    assert rows == [(1, 2), (None, None), (3, None)]
    assert "missing: 2." in notes[1] and "notes below the table, which were skipped: 2." in notes[2]


@pytest.mark.parametrize(
    "rows",
    [
        "Oslo,1\nNew York,\n",
        "Oslo,1\nNew York\n",
        "Oslo,1\n\nRome,2\n\nNew York,\n",
        "Oslo,1\n\nNew York,\nRome,2\n",
        "Oslo,1\nSource,\nRome,2\n",
        "Oslo,1\nSource,2\n",
    ],
)
def test_a_last_row_with_missing_values_is_no_note(read, rows):
    assert read("city,x\n" + rows, {"city": "text"})[0] == [(row.split(",")[0],) for row in rows.split("\n") if row]


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for name, factor in (("2024", 1), ("2025", 2)):
        sheet = book.create_sheet(name)
        for row in (
            ["Orders"],
            [],
            [None, "id", "day", "amount", "wait", "opens"],
            [None, "007", datetime(2024, 1, 2, 9, 30), 0.1 * factor, timedelta(hours=26), time(9, 30)],
            [None, 8, date(2024, 1, 3), 1e15, timedelta(seconds=5), None],
            [],
            [None, "Exported by hand"],
        ):
            sheet.append(row)
    book.save(tmp_path / "orders.xlsx")
    return tmp_path / "orders.xlsx"


def test_a_workbook_is_read_from_the_sheet_that_has_the_columns(read, workbook):
    roles = {"id": "text", "day": "time"} | dict.fromkeys(["amount", "wait", "opens"], "ordered")
    rows, notes = read(workbook, roles)
    assert rows == [
        ("007", datetime(2024, 1, 2, 9, 30), Decimal("0.1"), timedelta(hours=26), timedelta(hours=9.5)),
        ("8", datetime(2024, 1, 3), 10**15, timedelta(seconds=5), None),
    ]
    assert any("sheet '2024'" in note for note in notes)


def test_a_sheet_can_be_named(read, workbook):
    assert read(workbook, {"amount": "ordered"}, sheet="2025")[0][0] == (Decimal("0.2"),)
    with pytest.raises(InputError, match=r"no sheet '2026'.*2024, 2025"):
        read(workbook, {"amount": "ordered"}, sheet="2026")
