"""Writes that overlap, on the engines that take several at once."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest


def test_two_writes_of_one_version_leave_one(sandbox):
    engine = sandbox.output["type"]
    if engine not in ("postgres", "trino"):
        pytest.skip("Two sessions cannot write to this engine at once.")
    sandbox.define("s", "t", attributes=["x"])
    with sandbox.open("s") as s, ThreadPoolExecutor(2) as threads:
        sandbox.create(s.project, "t", {"x": "integer"}, [(n,) for n in range(40)])
        s.build(datetime(2024, 1, 1), only=["boundaries"])
        others = [name for name in s.project.macro("_boundaries_table")["columns"] if name != "version"]
        for version in range(2, 6):
            copy = (
                f"select {version} as version, {', '.join(others)} from {sandbox.schema}.s_boundaries where version = 1"
            )
            list(threads.map(s.tables.append, ["boundaries"] * 2, [copy] * 2))

        stored = sandbox.rows(s.project, "s_boundaries", "version, token")
        assert stored == [(version, token) for version in range(1, 6) for token in ("Q1", "Q2", "Q3", "Q4", "X")]
        if engine == "trino":
            undone = sandbox.rows(s.project, '"s_boundaries$snapshots"', "operation", "operation <> 'append'")
            assert undone, "Trino has no lock, so some writes were stored twice and then undone"
