"""The tutorial, followed from an empty folder."""

import json
import shutil

import duckdb
import pytest

from tests.docs.reader import assert_shown, follow
from tests.support.manual import code_blocks


@pytest.mark.slow
def test_the_tutorial_leads_from_an_empty_folder_to_a_resolved_alert(sandbox, monkeypatch):
    shutil.rmtree(sandbox.dir)
    sandbox.dir.mkdir()
    monkeypatch.chdir(sandbox.dir)
    printed = "".join(follow("tutorial.md", sandbox))

    # These pages show the tutorial's alert too.
    for page in ("../README.md", "guides/answer-an-alert.md"):
        [block] = [block for language, block in code_blocks(page) if language == "text"]
        assert_shown(block, printed)
    assert "Leeds" in (sandbox.dir / "order_size.html").read_text(encoding="utf-8")
    alerts = json.loads(sandbox.cli("alerts", "order_size", "--all", "--json").stdout)["alerts"]
    assert [(alert["status"], alert["where"]) for alert in alerts] == [("resolved", {"store": "Leeds"})] * 2

    [removal] = [block for language, block in code_blocks("guides/remove.md") if language == "sql"]
    with duckdb.connect(sandbox.dir / "shop.duckdb") as warehouse:
        warehouse.execute(removal)
        assert warehouse.execute("show tables").fetchall() == [("orders",), ("raw_orders",)]
