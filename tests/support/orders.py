"""Seeded tables with a known shape, for the checks and the report."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd


def day(number):
    return datetime(2024, 1, 1) + timedelta(days=number)


def orders(days, rows=200, seed=0):
    """`amount` follows `items` so closely that no row has one in Q1 and the other in Q4. `wait` is independent."""
    random = np.random.default_rng(seed)
    items = random.uniform(0, 100, days * rows)
    return pd.DataFrame(
        {
            "id": np.arange(days * rows),
            "day": np.repeat([day(number) for number in range(days)], rows),
            "items": items,
            "amount": items + random.uniform(-10, 10, len(items)),
            "wait": random.uniform(0, 100, len(items)),
        }
    )


def with_bad_join(frame, where, rows):
    """The first `rows` rows of `where` get few items and a large amount, each of which is usual by itself."""
    frame = frame.copy()
    frame.loc[frame.index[where][:rows], ["items", "amount"]] = (10.0, 90.0)
    return frame
