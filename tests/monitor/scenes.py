"""Small made-up tables, summarized by the package's SQL, and ways to judge them."""

from datetime import datetime, timedelta
from functools import cache

import numpy as np
import pandas as pd

from benchmarks.alerts.summaries import Summarizer
from quartiles.core.history import History
from quartiles.core.policy import Policy
from quartiles.monitor.judge import judge

DAILY, ENTITY = Policy("day"), Policy()
ATTRIBUTES = ("amount", "fee", "weight")
STORES = {"Leeds": 0.4, "York": 0.3, "Hull": 0.2, "Bath": 0.1}


def day(number):
    """Day 0 is Monday, 1 January 2024."""
    return datetime(2024, 1, 1) + timedelta(days=number)


def orders(random, rows):
    """`fee` is about a tenth of `amount`. `weight` has nothing to do with either."""
    amount = random.lognormal(3, 0.6, rows)
    return pd.DataFrame(
        {
            "amount": amount,
            "fee": amount * random.lognormal(-2.3, 0.1, rows),
            "weight": random.lognormal(5, 0.3, rows),
            "store": pd.array(random.choice(list(STORES), rows, p=list(STORES.values())), dtype="str"),
        }
    )


def steady(batches, rows=200, seed=0):
    """`rows` is the mean size, or a function that gives it for a batch's number."""
    random = np.random.default_rng(seed)
    return [orders(random, random.poisson(rows(number) if callable(rows) else rows)) for number in range(batches)]


def broken(frames, fault, numbers):
    return [fault.apply(own, np.random.default_rng(n)) if n in numbers else own for n, own in enumerate(frames)]


@cache
def summarizer():
    return Summarizer(orders(np.random.default_rng(99), 5000), ATTRIBUTES, slices=["store"])


def record_of(frames, starts=None, using=None):
    return (using or summarizer()).record(list(zip(starts or map(day, range(len(frames))), frames, strict=True)))


def events(record, policy=DAILY, start=28, *, drift=False):
    verdicts = judge(History.of(record, start), policy)
    return [alert for verdict in verdicts for alert in verdict.alerts if drift or alert.kind != "boundary_drift"]


def replay(frames, policy=DAILY, start=28, **options):
    return events(record_of(frames), policy, start, **options)


def story(alerts):
    """What a person would be told: each day's number and status."""
    return [((alert.batch - day(0)).days, alert.status) for alert in alerts if alert.status != "ongoing"]


def opened(alerts):
    return [number for number, status in story(alerts) if status == "opened"]
