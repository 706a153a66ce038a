"""`init` and `pin`, as a user calls them."""

import shutil
from datetime import datetime

import pytest
from click.testing import CliRunner

import quartiles
from quartiles.cli.main import quartiles as commands
from quartiles.errors import InputError
from quartiles.pipeline.scaffold import node_files
from tests.support.orders import orders

pytestmark = pytest.mark.slow


@pytest.fixture
def shop(sandbox, monkeypatch):
    monkeypatch.chdir(sandbox.dir)
    sandbox.load_frame("orders", orders(12, rows=50).assign(store=["north", "south"] * 300))
    sandbox.source("orders")
    return sandbox


def command(*words):
    result = CliRunner().invoke(commands, list(words), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def test_init_chooses_the_columns_and_holds_one_copy_of_the_package(shop):
    shutil.rmtree(shop.dir / "dbt_packages")
    (shop.dir / "packages.yml").unlink()
    printed = command("init", "s", "--model", "raw.orders", "--time-zone", "Europe/Berlin", "--only", "monitor")
    for words in ("Time: day,", "Attributes: items, amount, wait,", "id (an id or a code)", "Slices: store,"):
        assert words in printed
    assert "Version 1" in command("run", "s", "--as-of", "2024-01-10")
    assert not (shop.dir / "models/s/s_segments.sql").exists()

    vendored = shop.dir / "vendor/quartiles"
    assert (shop.dir / "dbt_packages/quartiles").resolve() == vendored.resolve()
    (vendored / "macros/tag.sql").rename(vendored / "macros/of_an_older_release.sql")
    command("init", "--upgrade")
    assert {path.name for path in (vendored / "macros").glob("*.sql")} == {"tag.sql", "apply.sql"}


def test_init_cannot_choose_from_a_model_that_is_not_built(shop):
    shop.write("models/later.sql", "select 1 as amount")
    with pytest.raises(InputError, match="Build it first, or name the attributes with --by"):
        command("init", "s", "--model", "later")
    assert not (shop.dir / "macros/s.sql").exists()


@pytest.mark.parametrize("kind", [{"key": "id"}, {"key": "id", "time": "day", "every": "week", "week_start": "sunday"}])
def test_init_writes_at_most_70_lines(sandbox, kind):
    settings = {"attributes": ["a"], "group_by": ["g"], "slices": ["s"], "time_zone": "UTC", "holidays": ["US"], **kind}
    files = node_files(sandbox.dir, "order_size", "ref('t')", settings)
    lines_of_packages_yml = 2
    assert sum(text.count("\n") for text in files.values()) + lines_of_packages_yml <= 70


def test_a_pin_is_reviewed_like_code_and_tags_alike_in_pandas(shop):
    command("init", "s", "--model", "raw.orders", "--by", "amount,items:half", "--key", "id", "--only", "segments")
    command("run", "s", "--as-of", "2024-02-01")
    command("pin", "s")
    pinned, proposed = shop.dir / "macros/s_pinned.json", shop.dir / "macros/s_proposed.json"
    reviewed, drifted = pinned.read_text(), orders(12, rows=50).assign(amount=lambda frame: frame["amount"] * 2)
    shop.load_frame("orders", drifted)

    def markers(day, recluster=False):
        with shop.open("s") as s:
            run = s.run(datetime(2024, 2, day), recluster=recluster)
            return run, list(s.project.query("select marker from s_segments order by id")["marker"])

    run, tagged = markers(2, recluster=True)
    assert (run.version, pinned.read_text(), str(proposed) in run.not_reclustered) == (1, reviewed, True)
    assert tagged == list(quartiles.load(pinned).tag(drifted)["marker"])

    proposed.replace(pinned)
    with pytest.raises(InputError, match="does not hold the boundaries of s_pinned"):
        markers(3)
    command("pin", "s", "--from", str(pinned))
    run, tagged = markers(3)
    assert (run.version, tagged) == (2, list(quartiles.fit(drifted, by="amount,items:half").tag(drifted)["marker"]))

    shop.define("s", "orders", attributes=["amount", "wait"], key="id", monitor=False)
    with pytest.raises(InputError, match="pin s --recluster"):
        markers(4)
    with pytest.raises(InputError, match="cut amount:quartile,items:half"):
        command("pin", "s")
    quartiles.fit(drifted, by="amount,wait").save(shop.dir / "cuts.json")
    command("pin", "s", "--from", "cuts.json")
    assert markers(4)[1] == list(quartiles.load(pinned).tag(drifted)["marker"])
    command("pin", "s", "--recluster")
    assert quartiles.load(pinned).tag(drifted)["marker"].str[:2].value_counts().tolist() == [150] * 4
