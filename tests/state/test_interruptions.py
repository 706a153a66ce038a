"""Runs that are killed, and runs that overlap."""

import shutil
import time
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from tests.support.kills import start_run, was_killed
from tests.support.shop import ENTITIES, EVENTS, day, orders

pytestmark = pytest.mark.slow


def outcome(shop):
    """Every relation with its rows. What a build notes of itself depends on how many there were."""
    contents = {name: shop.contents(name) for name in shop.relations()}
    return contents | {"s_journal": [row for row in contents["s_journal"] if "'built'" not in row]}


@pytest.mark.parametrize("kind", [EVENTS, ENTITIES], ids=["events", "entities"])
def test_a_run_killed_at_any_commit_is_mended_by_the_next(duck, kind):
    # With several threads, the last bit of a sum of floats differs between any two runs.
    duck.edit("profiles.yml", "    prod:\n", "    prod:\n      settings: {threads: 1}\n")
    duck.start(kind).sql(f"insert into orders {orders(21, 22, factor=100)}")
    saved = shutil.copy(duck.database, duck.dir / "saved")
    assert duck.run(day(23), recluster=True).version == 2
    whole = outcome(duck)
    for commit in count():
        Path(f"{duck.database}.wal").unlink(missing_ok=True)
        shutil.copy(saved, duck.database)
        if not was_killed(duck, day(23), commit, recluster=True):
            break
        duck.run(day(23), recluster=True)
        assert outcome(duck) == whole, commit
    assert commit > 8


def test_two_runs_on_one_duckdb_file_take_turns(duck):
    duck.start().sql(f"insert into orders {orders(21, 21, factor=100)}")
    runs = [start_run(duck, day(22)) for _ in range(2)]
    for run in runs:
        run.join()
    assert [run.exitcode for run in runs] == [0, 0]
    assert duck.one("select count(*) from s_journal where entry = 'judged'") == 1
    assert duck.one("select count(*) from s_alerts") == 1


@pytest.mark.parametrize("table", ["s_boundaries", "s_boundary_history", "s_counts", "s_journal"])
def test_two_runs_that_reach_one_write_together_store_it_once(pg, table):
    pg.start().sql(f"insert into orders {orders(21, 21)}")
    pg.define("s", "orders", **EVENTS | {"attributes": ["amount", "items:half"]})
    with closing(pg.connect()) as holder:
        holder.cursor().execute(f"begin; lock table {table} in share mode")
        runs, deadline = [start_run(pg, day(22)) for _ in range(2)], time.monotonic() + 120
        while pg.one("select count(*) from pg_stat_activity where wait_event_type = 'Lock'") < 2:
            assert time.monotonic() < deadline
            time.sleep(0.1)
    for run in runs:
        run.join()
    assert [run.exitcode for run in runs] == [0, 0]
    assert len(set(pg.contents(table))) == len(pg.contents(table))
    assert pg.sql("select version from s_boundary_history order by 1") == [(1,), (2,)]
    assert pg.one("select count(*) from s_journal where entry = 'judged'") == 1
