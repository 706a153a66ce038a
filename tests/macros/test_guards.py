"""A wrong definition fails early, and names the cause and the remedy."""

from datetime import date

import pytest

from quartiles.errors import InputError


@pytest.fixture
def check(local):
    local.execute("create table t as select 1706659200 as amount, 2 as items, '31/01/2024' as plan, true as paid")

    def check(**settings):
        given = {"name": "s", "relation": local.relation("t"), "attributes": ["amount"]}
        return local.macro("_with_columns", definition=local.macro("_definition", given=given | settings))

    return check


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"attributes": ["amont"]}, "'amont' is not a column of t. Use one of: amount, items, plan"),
        ({"attributes": ["plan"]}, "'plan' has the type .* Mark it as a category"),
        ({"attributes": ["amount:quintile"]}, "'amount' has the unknown grain 'quintile'. Use half"),
        ({"attributes": ["amount:11"]}, "unknown grain '11'"),
        ({"attributes": ["amount:1"]}, "unknown grain '1'"),
        ({"attributes": ["amount", "Amount:half"]}, "'Amount' is given twice"),
        ({"attributes": [f"a{n}" for n in range(13)]}, "'a12' the grid has 67,108,864 cells, over the limit"),
        ({"attributes": []}, "must be a list of columns"),
        ({"attributes": "amount"}, "must be a list of columns"),
        ({"attributes": [{"column": "plan", "grain": "category", "max_levels": 51}]}, "from 1 to 50"),
        ({"time": "paid"}, "time column 'paid' has the type boolean"),
        ({"time": "plan"}, "'plan' has the type varchar and values such as 31/01/2024"),
        ({"time": "amount"}, "'amount' has the type integer and values such as 1706659200"),
        ({"time": {"sql": "now()"}}, "'time' needs either a 'column', or a 'name' with the 'sql'"),
        ({"attributes": [{"name": "half"}]}, "ttribute 1 needs either a 'column', or a 'name' with the 'sql'"),
        ({"attributes": [{"name": "up", "sql": "upper(plan)"}]}, "'up' has the type varchar"),
        ({"attributes": [{"column": "amount", "low_is_good": "false"}]}, "'low_is_good' is 'false'"),
        ({"lookback": 10**9}, "ookback is 1000000000. Give a whole number from 0 to 365,000"),
        ({"fit_batches": 20_000, "every": "month"}, "it_batches is 20000"),
        ({"delay_minutes": 10**12}, "elay_minutes is 1000000000000"),
        ({"min_group_rows": 10**30}, "in_group_rows is 1000"),
        ({"bins": "no"}, "'bins' is 'no'"),
        ({"time_zone": "Europe/Berln"}, "'time_zone' is Europe/Berln"),
        ({"time_zone": 2}, "'time_zone' is 2"),
        ({"week_start": "sun"}, "'week_start' is sun. Use monday"),
        ({"holidays": "Germany"}, "'holidays' holds GERMANY"),
        ({"holidays": ["US", "2023-02-29"]}, "'holidays' holds 2023-02-29"),
        ({"slices": ["plan", "Plan"]}, "slice 'Plan' is given twice"),
        ({"slices": "store"}, "slice 'store' is not a column"),
        ({"key": ["plan", 2]}, "'key' holds 2"),
        ({"key": ["plan", "store"]}, "key 'store' is not a column"),
        ({"segments": {"big": {"amont": "Q4"}}}, "'amont', which is not an attribute. Use one of: amount"),
        ({"segments": {"big": {"amount": "Q3Q4"}}}, "gives 'amount' the tokens Q3Q4"),
        ({"segments": {"big": {"amount": "D1"}}}, "D1 does not suit 'amount'"),
        ({"time": "x", "every": "year"}, "Use hour, day, week or month"),
        ({"group_by": "country"}, "group column 'country' is not a column"),
        ({"lookback": -1}, "ookback is -1"),
        ({"loopback": 3}, "unknown key 'loopback'"),
        ({"name": "Order Size"}, "needs a 'name'"),
        ({"segments": {"big": "Q4F"}}, "'Q4F' has 2 tokens, but needs one for each attribute: amount"),
        ({"segments": {"big": "Q5"}}, "Q5 does not suit 'amount'"),
        ({"segments": {"big": "top"}}, "'top' is not made of tokens"),
        ({"monitor": {"watch": [{"pattern": "Q4"}]}}, "max_share"),
        ({"monitor": {"false_alarm_rate": 5}}, "between 0 and 1"),
        ({"monitor": {"by_group": True}}, "needs a 'group_by'"),
    ],
)
def test_a_wrong_definition_is_refused(check, settings, words):
    with pytest.raises(InputError, match=words):
        check(**settings)


def test_a_column_is_found_in_any_letter_case(check):
    assert check(attributes=["AMOUNT"])["attributes"][0]["quoted"] == '"amount"'


def test_settings_come_out_in_one_spelling(check):
    checked = check(
        attributes=["amount", "items"],
        segments={"big": {"Items": "H2"}, "rest": {}},
        monitor={"watch": [{"pattern": {"amount": "Q1"}, "max_rows": 0}]},
        holidays=["de-by", date(2024, 2, 29)],
        week_start="Sunday",
        key=["plan"],
    )
    assert checked["segments"] == {"big": "FH2", "rest": "FF"}
    assert checked["monitor"]["watch"] == [{"pattern": "Q1F", "max_rows": 0}]
    assert (checked["holidays"], checked["week_start"], checked["key"]) == (["DE-BY", "2024-02-29"], "sunday", "plan")
    assert (checked["is_monitored"], check(monitor=False)["is_monitored"]) == (True, False)
