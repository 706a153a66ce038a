"""A wrong definition fails early, and names the cause and the remedy."""

import pytest

from quartiles.errors import InputError
from tests.support.sandbox import Sandbox


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    sandbox = Sandbox(tmp_path_factory.mktemp("guards"))
    sandbox.define("s", "t", attributes=["amount"])
    with sandbox.open("s") as s:
        sandbox.create(s.project, "t", {"amount": "integer", "items": "integer", "plan": "varchar"})

        def check(**settings):
            definition = s.project.macro("_definition", given=s.definition.given | settings)
            return s.project.macro("_with_columns", definition=definition)

        yield check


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
        ({"time": "plan"}, "time column 'plan' has the type"),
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
