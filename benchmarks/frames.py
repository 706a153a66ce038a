"""The speed of data frames and of the commands on files, each beside what it replaces. Run it on an idle machine.

python -m benchmarks.frames fit cluster
python -m benchmarks.frames replay --release ../quartiles-0.1.0
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import quartiles
from quartiles.demo.flights import flights_file

PANDAS_SCRIPT = """
import sys
import pandas as pd
frame = pd.read_csv(sys.argv[1])
tokens = [pd.qcut(frame[name], 4, labels=False, duplicates="drop").astype(str) for name in frame]
print(tokens[0].str.cat(tokens[1:]).value_counts())
"""
FIRST_CALL = """
import time, quartiles
from benchmarks.frames import fit_and_tag, table
frame, start = table(10_000), time.perf_counter()
fit_and_tag(frame)
print(f"10,000 rows, the first call in a process, with its imports: {time.perf_counter() - start:.2f} s")
"""


def table(rows):
    """Five attributes: normal, skewed, uniform, whole numbers with few ties, and counts with many."""
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "a": random.normal(size=rows),
            "b": random.lognormal(size=rows).round(2),
            "c": random.random(rows),
            "d": random.integers(0, 10**6, rows),
            "e": random.poisson(8, rows),
        }
    )


def fit_and_tag(frame):
    return quartiles.fit(frame, list(frame)).tag(frame)


def qcut(frame):
    return [pd.qcut(frame[name], 4, duplicates="drop") for name in frame]


def run(*arguments, **options):
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True, **options)


def cpu_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def side_by_side(title, repeats, **contenders):
    """The best of each one's turns, which alternate. The peer comes last."""
    turns = {name: [] for name in contenders}
    for _ in range(repeats):
        for name, work in contenders.items():
            start = np.array([time.perf_counter(), cpu_seconds()])
            work()
            turns[name].append([time.perf_counter(), cpu_seconds()] - start)
    best = {name: np.min(seconds, axis=0) for name, seconds in turns.items()}
    *ours, (theirs, _) = best.values()
    figures = ", ".join(f"{name} {wall:.2f} s ({cpu:.2f} s of CPU)" for name, (wall, cpu) in best.items())
    ratios = " and ".join(f"{wall / theirs:.2f}" for wall, _ in ours)
    print(f"{title}: {figures}. Ours takes {ratios} times as long.", flush=True)


def fit(given, folder):
    for rows in (10_000, given.rows):
        frame = table(rows)
        side_by_side(f"{rows:,} rows", given.repeats, ours=lambda f=frame: fit_and_tag(f), qcut=lambda f=frame: qcut(f))
    subprocess.run([sys.executable, "-c", FIRST_CALL], check=True)


def cluster(given, folder):
    table(1000).to_csv(path := folder / "rows.csv", index=False)
    side_by_side(
        "cluster on 1,000 rows",
        given.repeats,
        ours=lambda: run("-m", "quartiles", "cluster", path, "--by", "a,b,c,d,e"),
        pandas=lambda: run("-c", PANDAS_SCRIPT, path),
    )


def replay(given, folder):
    """The flights of 2013. The release has no slices, so ours is timed with those that it picks, and with none."""
    pd.read_csv(flights_file()).to_csv(path := folder / "flights.csv", index=False)
    release = {**os.environ, "PYTHONPATH": str(given.release.resolve() / "plugins")}
    for every, warmup in (("day", 28), ("hour", 28 * 24)):
        command = ["-m", "quartiles", "replay", path, "--by", "dep_delay,arr_delay,air_time,distance"]
        command += ["--time", "time_hour", "--every", every, "--warmup", warmup]
        side_by_side(
            f"replay of a year by {every}",
            given.repeats if every == "day" else 1,
            with_slices=lambda c=command: run(*c),
            without=lambda c=command: run(*c, "--slices", ""),
            release=lambda c=command: run(*c, env=release, cwd=folder),
        )


def main():
    works = {work.__name__: work for work in (fit, cluster, replay)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", nargs="+", choices=works)
    parser.add_argument("--rows", type=int, default=10_000_000, help="for fit")
    parser.add_argument("--release", type=Path, help="for replay: a checkout of release 0.1.0")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    if "replay" in given.work and not (given.release and (given.release / "plugins").is_dir()):
        parser.error("replay needs --release, with a checkout of 0.1.0")
    with tempfile.TemporaryDirectory() as folder:
        for work in given.work:
            works[work](given, Path(folder))


if __name__ == "__main__":
    main()
