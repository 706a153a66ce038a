"""How each step grows with attributes, groups, slices, batches and the size of the dbt project."""

import resource
from datetime import timedelta

import numpy as np
import pandas as pd

from benchmarks.speed.operators import task_seconds
from benchmarks.speed.running import FIRST_DAY
from benchmarks.speed.timing import timed
from quartiles.analysis.merging import merge_clusters
from quartiles.expectations.checking import run_checks
from quartiles.report.page import render_report

USUAL = {"attributes": 5, "groups": 1, "slices": 0, "batches": 100, "models": 0}
CASES = [
    {},
    *({"attributes": n} for n in (2, 8, 12)),
    *({"groups": n} for n in (100, 10_000)),
    *({"slices": n} for n in (100, 1_000)),
    *({"batches": n} for n in (30, 3_000)),
    {"models": 500},
]


def measure(sandbox, attributes, groups, slices, batches, models, rows):
    """Seconds for each step on `rows` correlated rows, and the gigabytes that the process came to."""
    rng = np.random.default_rng(0)
    values = np.exp(rng.normal(size=(rows, attributes)) + rng.normal(size=(rows, 1)))
    frame = pd.DataFrame(values).add_prefix("x")
    names = list(frame)
    days = pd.to_timedelta(np.arange(rows) * batches // rows, unit="D")
    places = {"shop": rng.integers(groups, size=rows), "city": rng.integers(slices or 1, size=rows)}
    sandbox.load_frame("t", frame.assign(happened=FIRST_DAY + days, **places))
    settings = {"group_by": ["shop"] if groups > 1 else [], "slices": ["city"] if slices else []}
    sandbox.define("s", "t", attributes=names, time="happened", **settings)
    for number in range(models):
        sandbox.write(f"models/others/model_{number}.sql", f"select {number} as number")
    with sandbox.project():
        pass  # dbt saves its parse

    def day(before_the_end):
        return FIRST_DAY + timedelta(days=batches - before_the_end)

    def open_and_close():
        with sandbox.open("s"):
            pass

    seconds = {"open": timed(open_and_close)}
    with sandbox.open("s") as s:
        seconds["first run"] = timed(s.run, day(batches * 2 // 3))
        seconds["catch up"] = timed(s.run, day(2))
        seconds["daily run"] = timed(s.run, day(1))
        seconds["check"] = timed(run_checks, s)
        seconds["merge"] = timed(lambda: merge_clusters(s.tables.grid(), s.tables.clusters(labels=False), 8))
        seconds["report"] = timed(render_report, s)
        seconds["recluster"] = timed(s.build, day(1), recluster=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return seconds | task_seconds(sandbox, day(0)) | {"GB": peak}
