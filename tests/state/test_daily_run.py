"""A run leaves the nodes alone that nothing has changed, and only those."""

import re

from dbt.adapters.base.impl import DEFAULT_BASE_BEHAVIOR_FLAGS

from tests.support.shop import EVENTS, day, orders


def statements_of_a_run(shop, as_of):
    """From dbt's own log, without those that begin and end transactions."""
    log = shop.dir / "logs" / "dbt.log"
    start = log.stat().st_size
    shop.run(as_of)
    return re.findall(r"\]: On ([\w.]+): (?!BEGIN|COMMIT|ROLLBACK|Close)", log.read_bytes()[start:].decode())


def test_a_daily_run_sends_at_most_twenty_statements_when_the_record_is_longer_than_it_reads(shop):
    shop.start().sql(f"insert into orders {orders(21, 240)}")
    shop.run(day(240))
    sent = statements_of_a_run(shop, day(241))
    assert 10 <= len(sent) <= 20, sent
    assert shop.one("select count(*) from s_journal where entry = 'judged'") == 220


def test_a_run_mends_what_changed_behind_its_back(duck):
    duck.start(EVENTS | {"segments": {"mine": "FF"}})
    duck.edit("macros/s.sql", "mine", "theirs")
    assert not duck.build(day(21), "--select", "s_segments")
    duck.edit("macros/s.sql", "theirs", "mine")
    duck.run(day(21))
    assert duck.sql("select distinct segment from s_segments") == [("mine",)]

    duck.sql("drop table s_boundary_history")
    duck.run(day(21))
    assert duck.sql("select version from s_boundary_history") == [(1,)]

    duck.sql("alter table orders add column marker varchar default 'own'")
    duck.run(day(21))
    assert duck.sql("select distinct source_marker from s_segments") == [("own",)]


def test_dbts_commands_leave_no_work_behind_for_later_ones(sandbox):
    sandbox.write("models/one.sql", "select 1 as one")
    with sandbox.project() as project:
        flags = len(DEFAULT_BASE_BEHAVIOR_FLAGS)
        project.build("one")
        assert len(DEFAULT_BASE_BEHAVIOR_FLAGS) == flags
