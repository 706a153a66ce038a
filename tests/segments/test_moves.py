"""An entity's history by name, through the edits that a team makes to its definition."""

from datetime import datetime

import pytest

from quartiles.errors import InputError
from quartiles.pipeline.segmentation import Segmentation

NAMES = {"big": {"spend": "Q4"}, "small": {"spend": "H1"}}


@pytest.fixture
def customers(local):
    local.execute("create table t as select n as id, n as spend, n % 5 as visits from range(1, 41) as numbers(n)")
    return local


def build(local, day, recluster=False, **settings):
    local.define("s", "t", **{"attributes": ["spend"], "key": "id", "segments": NAMES} | settings)
    Segmentation(local, "s").build(datetime(2024, 1, day), recluster=recluster)


def rows(local, query):
    return sorted(local.database.execute(query).fetchall(), key=repr)


def flows(local, day):
    query = f"select cause, from_segment, segment, sum(row_count) from s_flows where day(batch) = {day} group by all"
    return rows(local, query)


def members(local, at):
    membership = local.macro("membership", moves=local.relation("s_moves"), at=at)
    return rows(local, f"select entity_key, marker, segment, version from ({membership})")


def tagged(local):
    return rows(local, "select cast(id as varchar), marker, segment, version from s_segments")


def test_moves_flows_and_membership_carry_names(customers):
    build(customers, 1)
    before = tagged(customers)
    customers.execute("update t set spend = 1 where id = 40; update t set spend = null where id = 25")
    customers.execute("delete from t where id = 1; insert into t values (41, 99, 0)")
    build(customers, 3)
    build(customers, 3)
    assert flows(customers, 3) == [
        ("arrived", None, "big", 1),
        ("data", "big", "small", 1),
        ("data", "other", "incomplete", 1),
        ("left", "small", None, 1),
    ]
    assert members(customers, "2024-01-03T00:30+01:00") == before
    assert members(customers, "2024-01-03") == tagged(customers)


def test_a_recluster_is_told_apart_from_the_data_and_an_earlier_as_of_records_nothing(customers):
    build(customers, 1)
    customers.execute("update t set spend = spend + 100")
    build(customers, 3, recluster=True)
    moves = rows(customers, "select move_number, version, cause, segment from s_moves where entity_key = '1'")
    assert moves == [(1, 1, "arrived", "small"), (2, 1, "data", "big"), (3, 2, "recluster", "small")]
    stored = rows(customers, "from s_moves")
    customers.execute("update t set spend = 0")
    build(customers, 2)
    assert rows(customers, "from s_moves") == stored


def test_a_build_that_another_has_overtaken_adds_nothing(customers):
    build(customers, 1)
    customers.execute("update t set spend = spend + 100")
    segmentation = Segmentation(customers, "s")
    segmentation.build(datetime(2024, 1, 2), recluster=True, only=["boundaries"])
    statements = []
    execute = customers.execute
    customers.execute = lambda sql: statements.append(sql) or execute(sql)
    segmentation.build(datetime(2024, 1, 2), only=["moves"])
    stored = rows(customers, "from s_moves")
    execute(statements[-1])
    assert "insert into" in statements[-1]
    assert rows(customers, "from s_moves") == stored


def test_adding_an_attribute_moves_nobody(customers):
    build(customers, 1)
    build(customers, 2, attributes=["visits:half", "spend"])
    assert flows(customers, 2) == []
    assert members(customers, "2024-01-02") == tagged(customers)
    customers.execute("update t set visits = 9 where id = 40")
    build(customers, 3, attributes=["visits:half", "spend"])
    assert flows(customers, 3) == [("data", "big", "big", 1)]


def test_names_reach_the_moves_that_were_stored_without_them_if_their_attributes_are_the_same(customers):
    build(customers, 1, attributes=["visits"], segments={})
    build(customers, 2, segments={})
    customers.execute("update t set spend = 1 where id = 39")
    build(customers, 3, segments={})
    build(customers, 4)
    moves = rows(customers, "select day(batch), from_segment, segment from s_moves where entity_key = '39'")
    assert moves == [(1, None, None), (3, "big", "small")]
    assert members(customers, "2024-01-04") == tagged(customers)
    assert rows(customers, "select distinct from_segment from s_moves where day(batch) = 2") == [(None,)]
    assert flows(customers, 4) == []


def test_a_renamed_segment_keeps_its_old_name_in_the_past(customers):
    build(customers, 1)
    before = tagged(customers)
    build(customers, 2, segments={"best": {"spend": "Q4"}, "small": {"spend": "H1"}})
    assert flows(customers, 2) == [("redefined", "big", "best", 10)]
    assert (members(customers, "2024-01-01"), members(customers, "2024-01-02")) == (before, tagged(customers))


def test_a_key_of_several_columns(local):
    local.execute("create table t as from values ('a|b', 'c', 1), ('a', 'b|c', 2) as given(shop, id, spend)")
    build(local, 1, key=["shop", "id"])
    assert [key for key, *_ in members(local, "2024-01-01")] == ["a%7Cb|c", "a|b%7Cc"]
    local.execute("insert into t values ('a', null, 3)")
    with pytest.raises(InputError, match="'shop, id' is null or repeated in 1 of 3 rows"):
        build(local, 2, key=["shop", "id"])
