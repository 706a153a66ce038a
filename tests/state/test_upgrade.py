"""Projects that release 0.1.0 set up and ran. That release is installed from its commit, and makes the databases."""

import json
import os
import shutil
import subprocess
import sys
from datetime import datetime, timedelta
from itertools import count

import pytest

from quartiles import bundled
from quartiles.errors import InputError
from quartiles.pipeline import triage
from quartiles.pipeline.scaffold import install_package
from tests.support.kills import was_killed
from tests.support.shop import day, orders

pytestmark = pytest.mark.slow
RELEASE = "2f53453"
#: Runs commands of the release in one process, and then tells a channel of every alert.
SCRIPT = """
import json, sys
from quartiles.cli.main import quartiles
from quartiles.pipeline.delivery import Outbox
from quartiles.pipeline.segmentation import open_segmentation

for command in json.loads(sys.argv[1]):
    quartiles(command, standalone_mode=False)
with open_segmentation("s") as segmentation:
    outbox = Outbox(segmentation)
    outbox.record("team", outbox.due("team"))
"""
EVENTS, ENTITIES = ("--time", "ordered_at"), ("--key", "id")


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", RELEASE], cwd=bundled.ROOT, capture_output=True, check=True).stdout
    (folder / "source").mkdir()
    subprocess.run(["tar", "-x"], input=archive, cwd=folder / "source", check=True)
    install = ["pip", "install", "--quiet", "--no-deps", "--python", sys.executable, "--target", folder / "site"]
    subprocess.run([sys.executable, "-m", "uv", *install, folder / "source"], check=True)

    def run(shop, *commands):
        environment = os.environ | {"PYTHONPATH": str(folder / "site")}
        command = [sys.executable, "-c", SCRIPT, json.dumps(commands)]
        return subprocess.run(command, cwd=shop.dir, env=environment, capture_output=True, text=True, check=False)

    return run


def released_project(release, shop, kind, *commands):
    shutil.rmtree(shop.dir / "dbt_packages")
    (shop.dir / "packages.yml").unlink()
    shop.source("orders")
    done = release(shop, ["init", "s", "--model", "raw.orders", "--by", "amount,items", *kind], *commands)
    assert done.returncode == 0, done.stderr


def run_as_of(time, *options):
    return ["run", "s", "--as-of", time.isoformat(), *options]


def replace_macros(shop):
    shutil.rmtree(shop.dir / "dbt_packages")
    install_package(shop.dir)


def stored(shop, table):
    """The table's rows, and a function that reads the same columns again."""
    select = f"select {', '.join(shop.columns(table))} from {table}"
    return set(shop.sql(select)), lambda: shop.sql(select)


def open_alerts(shop):
    return shop.sql("select alert_id from s_alerts where status in ('opened', 'ongoing') and severity <> 'info'")


def test_an_event_table_opens_whole_and_its_alert_stays_open_until_the_data_is_mended(release, shop):
    broken = "update orders set amount = amount * 100 where ordered_at >= '2024-02-04'"
    shop.sql(f"create table orders as {orders(1, 40, rows=100)}; {broken}")
    mute = ["alerts", "s", "--mute", "Q1Q1", "--until", "2024-06-01"]
    released_project(
        release, shop, EVENTS, run_as_of(day(25)), run_as_of(day(30), "--recluster"), run_as_of(day(36)), mute
    )
    shop.sql("create view mine as select * from s_segments; create view my_clusters as select * from s_clusters")
    shop.sql("delete from orders where id < 2000")
    before = {table: stored(shop, table) for table in ("s_boundaries", "s_boundary_history", "s_journal")}
    alerts, markers = open_alerts(shop), shop.markers()
    assert alerts

    with pytest.raises(InputError, match=r"has the dbt package quartiles 0\.1\.0.*init --upgrade"):
        shop.run(day(37))
    replace_macros(shop)
    assert "Upgrade the Python package" in release(shop, run_as_of(day(37))).stderr

    with shop.open("s") as segmentation:
        assert [mute.pattern for mute in triage.mutes(segmentation)] == ["Q1Q1"]
    assert shop.run(day(37)).version == 2
    assert any("kept in the table s_segments_0_1_0" in note for note in shop.notes)
    assert shop.one("select count(*) from s_segments_0_1_0") == 3500
    for table, (rows, read_again) in before.items():
        assert rows <= set(read_again()), table
    assert set(alerts) <= set(open_alerts(shop))
    assert all(markers.get(key, marker) == marker for key, marker in shop.markers().items())
    assert shop.sizes() == {shop.one("select count(*) from mine"), shop.one("select sum(row_count) from my_clusters")}

    shop.sql(broken.replace("*", "/"))
    shop.run(day(41))
    assert not set(alerts) & set(open_alerts(shop))


def test_an_entity_table_keeps_its_moves_and_its_fingerprint(release, shop):
    shop.sql(f"create table orders as {orders(1, 10)}")
    released_project(release, shop, ENTITIES, run_as_of(day(11)))
    shop.sql("update orders set amount = amount * 2 where id % 3 = 0")
    assert release(shop, run_as_of(day(12), "--recluster")).returncode == 0
    before = {table: stored(shop, table) for table in ("s_boundaries", "s_moves", "s_counts", "s_journal")}
    replace_macros(shop)

    assert not shop.build(day(13), "--full-refresh")
    assert shop.run(day(13), recluster=True).version == 2, "the same cuts add no version"
    for table, (rows, read_again) in before.items():
        assert rows <= set(read_again()), table
    assert shop.one("select count(*) from s_moves") == len(before["s_moves"][0]), "nobody moved"
    assert shop.one("select min(first_batch) from s_clusters") == day(12)
    assert "s_segments_0_1_0" not in shop.relations()
    assert shop.sql("select status, version, batch from s_alerts") == [("ongoing", 1, day(13))], "on its own thresholds"


def test_stored_moves_get_the_names_of_their_segments(release, shop):
    shop.sql(f"create table orders as {orders(1, 10)}")
    released_project(release, shop, ENTITIES, run_as_of(day(11)))
    shop.write("macros/names.sql", "{% macro s_named_segments() %}{{ return({'big': 'Q4F'}) }}{% endmacro %}")
    shop.sql("update orders set amount = amount / 2 where id % 3 = 0")
    assert release(shop, run_as_of(day(12))).returncode == 0
    rows = shop.one("select count(*) from s_moves")
    replace_macros(shop)

    shop.run(day(13))
    assert shop.one("select count(*) from s_moves") == rows
    for prefix in ("from_", ""):
        names = shop.sql(f"select distinct {prefix}marker like 'Q4%', {prefix}segment from s_moves")
        assert set(names) == {(None, None), (True, "big"), (False, "other")}


def with_old_faults(release, shop):
    """A mistyped year, and the rows that two runs at once would have stored twice."""
    shop.sql(f"create table orders as {orders(1, 30)}")
    next_month = datetime.now().replace(microsecond=0) + timedelta(days=30)
    released_project(release, shop, EVENTS, run_as_of(day(20)), run_as_of(next_month, "--recluster"))
    for table in ("s_boundaries", "s_boundary_history", "s_journal"):
        shop.sql(f"insert into {table} select * from {table}")
    replace_macros(shop)


def assert_repaired(shop):
    assert shop.sql("select version, count(*) from s_boundaries group by 1 order by 1") == [(1, 10), (2, 10)]
    assert shop.sql("select version from s_boundary_history order by 1") == [(1,), (2,)]
    assert shop.one("select max(in_force_from) from s_boundaries") <= datetime.now()
    judged = shop.sql("select batch from s_journal where entry = 'judged' order by 1")
    assert judged == [(day(number),) for number in range(20, 31)]
    assert not [name for name in shop.relations() if "__" in name or name.endswith("0_1_0")]


def test_what_the_old_faults_left_is_repaired(release, shop):
    with_old_faults(release, shop)
    shop.run(day(31))
    assert_repaired(shop)
    shop.sql(f"insert into orders {orders(31, 31, factor=100)}")
    shop.run(day(32))
    assert open_alerts(shop)


def test_the_migration_survives_a_kill(release, duck):
    """The kills follow one another, so each run starts from what a killed migration left."""
    with_old_faults(release, duck)
    for commit in count(1, 3):
        if not was_killed(duck, day(31), commit):
            break
    assert commit > 7
    assert_repaired(duck)
