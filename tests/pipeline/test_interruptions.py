"""Runs that are killed, and runs that collide."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import pandas as pd
import pytest


def load(sandbox, days):
    """Whole numbers, so that sums do not depend on the order of addition. The last day is far out."""
    rows = [
        (datetime(2020, 1, 1) + timedelta(days=day), day * 40 + n, n + 100 * (day == days - 1))
        for day in range(days)
        for n in range(40)
    ]
    sandbox.load_frame("t", pd.DataFrame(rows, columns=["happened", "id", "amount"]))


@pytest.mark.parametrize("kind", [{"time": "happened"}, {"key": "id"}], ids=["events", "entities"])
def test_a_killed_run_is_mended_by_the_next(sandbox, kind):
    sandbox.define("s", "t", attributes=["amount"], **kind)
    load(sandbox, 10)
    with sandbox.open("s") as s:
        s.run(datetime(2020, 1, 10))
    load(sandbox, 12)
    command = [sys.executable, Path(__file__).with_name("killable_run.py"), sandbox.dir, "s", "2020-01-13", "0"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    whole, *killed = json.loads(done.stdout)
    assert len({row.split(",")[0] for row in whole["tables"]["s_boundaries"]}) == 2, "the run reclusters"
    assert killed[0]["struck"] >= 14
    for trial in killed:
        assert trial["tables"] == whole["tables"]


def test_one_batch_run_twice_at_once_then_retried_counts_once(sandbox):
    sandbox.define("s", "t", attributes=["amount"], time="happened")
    load(sandbox, 12)
    with sandbox.open("s") as s:
        s.run(datetime(2020, 1, 12))
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: sandbox.cli("run", "s", "--as-of", "2020-01-13", "--json"), range(2)))
    runs.append(sandbox.cli("run", "s", "--as-of", "2020-01-13", "--json"))
    assert [run.returncode for run in runs] == [0, 0, 0], [run.stderr for run in runs]
    assert sorted(len(json.loads(run.stdout)["batches"]) for run in runs) == [0, 0, 1]
    with sandbox.open("s") as s:
        (verdict,) = s.journal.verdicts()
        assert (verdict.rows, len(verdict.alerts)) == (40, 1)
        assert len(sandbox.rows(s.project, "s_alerts")) == 1
        assert len(sandbox.rows(s.project, "s_segments")) == 480
