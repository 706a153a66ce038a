"""The monitor's benchmark counts in numpy. Its figures hold for the product only while the macros count alike."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from benchmarks.alerts import counting

GRAINS = {"a": 4, "b": 10, "c": 10, "d": 10, "kind": "category"}


def test_the_macros_count_as_the_benchmark_does(sandbox):
    random = np.random.default_rng(0)
    batches = {}
    for day, rows in enumerate([301, 300, 0, 4000, 50]):
        frame = pd.DataFrame(random.standard_cauchy((rows, 4)), columns=list("abcd"))
        frame["a"] = frame["a"].round().mask(random.random(rows) < 0.05)
        batches[datetime(2020, 1, 1) + timedelta(days=day)] = frame.assign(
            kind=random.choice(list("xxxyyz" + "w" * day), rows)
        )
    fitted = pd.concat(list(batches.values())[:2])
    sandbox.load_frame("t", pd.concat(frame.assign(happened=day) for day, frame in batches.items() if len(frame)))
    sandbox.define("s", "t", attributes=[f"{name}:{grain}" for name, grain in GRAINS.items()], time="happened")
    with sandbox.open("s") as s:
        s.build(datetime(2020, 1, 3))
        s.build(datetime(2020, 1, 6))
        grid = s.tables.grid()
        counts = s.tables.counts(grid, s.tables.entries())

    reference_grid = counting.fit(fitted, GRAINS)
    reference = counting.count(reference_grid, batches)
    assert [a.band_rows for a in grid.attributes] == [a.band_rows for a in reference_grid.attributes]
    assert counts.batches == reference.batches
    assert counts.unlisted_limit.any(), "one batch has more clusters than are listed"
    assert counts.fenced_rows.any()
    for name in ("rows", "unlisted_limit", "fenced_rows"):
        np.testing.assert_array_equal(getattr(counts, name), getattr(reference, name))
    for pair, table in reference.pairs.items():
        np.testing.assert_array_equal(counts.pairs[pair], table)
    for name in ("markers", "discoveries"):
        ours, theirs = (sorted(getattr(own, name).itertuples(index=False)) for own in (counts, reference))
        assert ours == theirs
