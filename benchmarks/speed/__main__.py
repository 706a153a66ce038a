"""The figures of docs/engines.md, printed as its tables. Run it on an idle machine.

`targets` is every figure that has a target. With `--quick` it leaves out 100M rows, and takes a few minutes.
"""

import argparse
import gc
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

from benchmarks.speed import fitting, running, tables
from benchmarks.speed.timing import new_sandbox, print_row
from tests.support.engines import ENGINES

MILLION = 1_000_000


def targets(given):
    """`--scale` shrinks every table, to try the benchmark itself."""
    million, repeats = int(MILLION * given.scale), given.repeats
    running.statements()
    running.ten_against_one(repeats)
    running.long_history(million, (10 if given.quick else 100) * million)
    fitting.fit_groups(10 * million, repeats)
    fitting.fit_and_tag(20 * million, repeats)
    if not given.quick:
        fitting.fit_and_tag(100 * million, repeats)


def scale(given):
    from benchmarks.speed import scaling

    for number in given.cases or range(len(scaling.CASES)):
        case = scaling.USUAL | scaling.CASES[number] | {"rows": int(MILLION * given.scale)}
        with new_sandbox() as sandbox, ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            figures = pool.submit(scaling.measure, sandbox, **case).result()
        print_row(scaling.CASES[number] or "usual", *(f"{step} {figure:.1f}" for step, figure in figures.items()))


WORKS = {
    "targets": targets,
    "statements": lambda given: running.statements(),
    "ten": lambda given: running.ten_against_one(given.repeats),
    "history": lambda given: running.long_history(int(MILLION * given.scale), given.rows),
    "fit": lambda given: fitting.fit(given.engine, given.rows, given.shapes, given.repeats),
    "groups": lambda given: fitting.fit_groups(given.rows, given.repeats),
    "tag": lambda given: fitting.fit_and_tag(given.rows, given.repeats, slow_peers=given.rows <= 20 * MILLION),
    "memory": lambda given: fitting.memory(given.rows),
    "commands": lambda given: running.commands(given.repeats),
    "scaling": scale,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=WORKS)
    parser.add_argument("--quick", action="store_true", help="for targets")
    parser.add_argument("--scale", type=float, default=1, help="for targets, history and scaling")
    parser.add_argument("--rows", type=int, default=10 * MILLION)
    parser.add_argument("--engine", choices=ENGINES, default="duckdb", help="for fit")
    parser.add_argument("--shapes", nargs="+", choices=tables.SHAPES, default=["mixed"], help="for fit")
    parser.add_argument("--cases", nargs="+", type=int, help="for scaling: which, from 0")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    gc.set_threshold(500_000)  # as the command does
    WORKS[given.work](given)


if __name__ == "__main__":
    main()
