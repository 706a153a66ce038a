"""Measure the monitor at its defaults, and print the tables of docs/monitor.md."""

import argparse
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.alerts import tables
from benchmarks.alerts.deploys import after_bad_deploys
from benchmarks.alerts.peers import Mahalanobis, ZScores
from benchmarks.alerts.summaries import Summarizer
from benchmarks.alerts.trials import Trials
from quartiles.core.history import History
from quartiles.core.policy import Policy
from quartiles.monitor.constants import DEFAULTS
from quartiles.monitor.detectors import DETECTORS
from quartiles.monitor.judge import judge

PEERS = [ZScores.name, Mahalanobis.name]
#: Each setting switches one rule off.
WITHOUT: dict[str, dict[str, Any]] = {
    "counting identical rows once": {"coarse_share": 1.1},
    "the discount on rows that move together": {"correlation_power": np.inf, "mismatch_power": np.inf},
    "trimming the fullest unlikely combination": {"clump_rows": 10**9},
    "first rows being news": {"habit_batches": 0},
    "separate tails": dict.fromkeys(["light_tails", "heavy_tails", "wild_tails"], DEFAULTS.medium_tails),
}
#: The constants that decide most, each with a value on either side of its own.
ALTERNATIVES = {
    "family_part": (0.1, 0.3),
    "medium_tails": (6.0, 12.0),
    "heavy_tails": (4.5, 7.0),
    "correlation_power": (1.0, 2.0),
}
#: In choosing constants, a point of noise costs as much as this many points of faults caught.
NOISE_COST = 3


def show(title: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(head)} |\n{'|---' * len(head)}|")
    for row in rows:
        print(
            f"| {' | '.join(f'{100 * cell:.1f}' if isinstance(cell, float) else str(cell) for cell in row)} |",
            flush=True,
        )


@cache
def six(folder: Path, seed: int, batches: int = 30) -> list[Trials]:
    return [Trials.of(table, batches, seed) for table in tables.six_tables(folder)]


def measure(all_trials: Sequence[Trials], **options: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each trial; and by table, the `noise` and the share of faults `caught`."""
    runs = [trials.run(**options) for trials in all_trials]
    broken = pd.concat([own for own, _ in runs], ignore_index=True)
    by_table = broken.groupby("table", sort=False)[["caught", *PEERS]].mean()
    return broken, by_table.assign(noise=[np.mean([bool(found) for found in opened.values()]) for _, opened in runs])


def compare(all_trials: Sequence[Trials]) -> pd.DataFrame:
    broken, by_table = measure(all_trials)
    for peer in PEERS:
        by_table[f"{peer} noise"] = [trials.peer_noise[peer] for trials in all_trials]
    by_table.loc["Mean"] = by_table.mean()
    columns = ["noise", "caught", *(name for peer in PEERS for name in (f"{peer} noise", peer))]
    show("Percentages, by table:", ["Table", *columns], by_table[columns].itertuples())
    return broken


def protocol(options: argparse.Namespace) -> None:
    broken = compare(six(options.data, options.seed))
    by_fault = broken.groupby("fault", sort=False)[["caught", *PEERS]].mean()
    show("Caught, by fault:", ["Fault", "Monitor", *PEERS], by_fault.itertuples())
    caught = broken[broken["caught"]]
    named = [[dict([own.where]) for own in found if own.where] for found in caught["opened"]]
    cases = list(zip(caught["where"], named, strict=True))
    print(
        f"\nThe right slice is named for {np.mean([own in found for own, found in cases if own]):.1%} of slice faults."
    )
    print(f"A slice is named for {np.mean([bool(found) for own, found in cases if not own]):.1%} of the other faults.")
    print(f"{np.mean(caught['opened'].map(len) == 1):.1%} of caught faults open exactly one alert.")


def deploys(options: argparse.Namespace) -> None:
    rows = [[table.name, *after_bad_deploys(table)] for table in tables.six_tables(options.data)]
    show("Caught, where a fault is in:", ["Table", "One batch", "All of the history"], rows)


def rates(options: argparse.Namespace) -> None:
    untouched = [replace(trials, broken=trials.broken[:0]) for trials in six(options.data, options.seed)]

    def noise(rate: float) -> Iterable[float]:
        for trials in untouched:
            _, opened = trials.run(replace(trials.policy, false_alarm_rate=rate))
            yield float(np.mean([bool(found) for found in opened.values()]))

    rows = ([rate, *(shares := list(noise(rate))), float(np.mean(shares))] for rate in (0.001, 0.01, 0.05))
    show("Noise, by false alarm rate:", ["Rate", *(trials.name for trials in untouched), "Mean"], rows)


def flights(options: argparse.Namespace) -> None:
    table = tables.flights()
    trials = Trials.of(table, batches=337, seed=options.seed)
    broken, opened = trials.run()
    by_fault = broken.groupby("fault", sort=False)[["caught", *PEERS]].mean()
    noise = ["Untouched", float(np.mean([bool(found) for found in opened.values()])), *trials.peer_noise.values()]
    show("Flights:", ["Batches", "Monitor", *PEERS], [noise, *by_fault.itertuples()])
    verdicts = judge(History.of(trials.record, trials.start), trials.policy)
    days = [v.batch.date().isoformat() for v in verdicts if any(a.is_open and a.severity != "info" for a in v.alerts)]
    print(f"\n{len(table.incidents.keys() & days)} of the 3 storms are among the {len(days)} days with an open alert.")


def others(options: argparse.Namespace) -> None:
    compare([Trials.of(table, seed=options.seed) for table in (tables.retail(options.data), tables.weather("day"))])


def groups(options: argparse.Namespace) -> None:
    table = tables.retail(options.data)
    fitted = pd.concat(list(table.batches.values())[: table.warm_up])
    records = Summarizer(fitted, table.attributes, group_by="Country", monitor={"by_group": True}).records(
        table.batches
    )
    histories = {group: History.of(record, table.warm_up) for group, record in records.items()}
    verdicts = judge(histories.pop("all"), Policy("day", by_group=True), groups=histories)
    noise = np.mean([any(a.status == "opened" and a.severity != "info" for a in v.alerts) for v in verdicts])
    print(f"\nWith by_group on the {len(histories)} countries of the retail table, the noise is {noise:.1%}.")


def ablation(options: argparse.Namespace) -> None:
    all_trials = six(options.data, options.seed, 10)
    cases: dict[str, dict[str, Any]] = {"nothing": {}}
    # The other findings are worded with the help of the volume, so that one stays.
    cases |= {own.__name__: {"detectors": [other for other in DETECTORS if other is not own]} for own in DETECTORS[1:]}
    cases |= {name: {"constants": replace(DEFAULTS, **changes)} for name, changes in WITHOUT.items()}
    rows = ([name, *measure(all_trials, **case)[1][["noise", "caught"]].mean()] for name, case in cases.items())
    show("On ten batches a table, without:", ["Left out", "Noise", "Caught"], rows)


def constants(options: argparse.Namespace) -> None:
    """Choose each constant on five tables, and measure the choices together on the sixth."""
    all_trials = six(options.data, options.seed, 10)

    def merit(**changes: float) -> pd.Series:
        _, by_table = measure(all_trials, constants=replace(DEFAULTS, **changes))
        return by_table["caught"] - NOISE_COST * by_table["noise"]

    default = merit()
    merits = {
        name: pd.DataFrame({getattr(DEFAULTS, name): default} | {value: merit(**{name: value}) for value in values})
        for name, values in ALTERNATIVES.items()
    }
    rows = {}
    for trials in all_trials:
        chosen = {name: float(own.drop(trials.name).mean().idxmax()) for name, own in merits.items()}
        _, by_table = measure([trials], constants=replace(DEFAULTS, **chosen))
        rows[trials.name] = [*by_table[["noise", "caught"]].iloc[0], *(f"{value:g}" for value in chosen.values())]
    means = ["Mean", *np.mean([row[:2] for row in rows.values()], axis=0), *[""] * len(merits)]
    by_table = [[name, *row] for name, row in rows.items()]
    show("Each table left out, on ten batches a table:", ["Table", "Noise", "Caught", *merits], [*by_table, means])


def cost(_: argparse.Namespace) -> None:
    def row(table: tables.Table) -> list[object]:
        fitted = pd.concat(list(table.batches.values())[: table.warm_up])
        record = Summarizer(fitted, table.attributes, slices=list(table.slices)).record(table.batches)
        began = time.process_time()
        verdicts = judge(History.of(record, table.warm_up), Policy(table.every))
        seconds = time.process_time() - began
        noise = np.mean([any(a.status == "opened" and a.severity != "info" for a in v.alerts) for v in verdicts])
        return [table.name, ", ".join(table.slices), f"{len(verdicts):,}", f"{seconds:.1f} s", float(noise)]

    series = (tables.flights(), tables.flights(["carrier", "origin"]), replace(tables.weather("hour"), slices=()))
    show("Judging a year:", ["Table", "Slices", "Batches", "CPU", "Noise"], map(row, series))


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    part.__name__: part for part in (protocol, deploys, rates, flights, others, groups, ablation, constants, cost)
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.alerts", description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="run this part; may be repeated")
    parser.add_argument("--seed", type=int, default=1, help="each seed breaks other batches; constants were set on 0")
    parser.add_argument("--data", type=Path, default=tables.DATA, help="the folder of the public data")
    options = parser.parse_args()
    for name in options.only or PARTS:
        PARTS[name](options)


if __name__ == "__main__":
    main()
