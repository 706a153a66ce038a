"""Measure the monitor at its defaults, and print the tables of docs/monitor.md."""

import argparse
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.alerts import counting, datasets, faults, synthetic
from benchmarks.alerts.datasets import Series
from benchmarks.alerts.faults import Fault
from benchmarks.alerts.replay import Replay, is_alerting, live
from quartiles.core.policy import Policy
from quartiles.monitor.judge import history_length, judge

STORMS = {"2013-02-08", "2013-02-09", "2013-03-08"}
FLIGHT_FAULTS = [
    faults.bad_join("air_time", 0.02),
    faults.bad_join("air_time", 0.05),
    faults.bad_join("arr_delay", 0.1),
    faults.unit_bug("distance", 0.1, 1.609),
]
OTHER_FLIGHT_FAULTS = [
    faults.nulls("distance", 0.02),
    faults.default_value("air_time", 0.03, 0),
    faults.swapped("dep_delay", "arr_delay", 0.5),
    faults.lost_top("distance", 0.1),
    faults.loaded_twice(),
]
RETAIL_FAULTS = [
    faults.bad_join("Amount", 0.1),
    faults.unit_bug("UnitPrice", 0.1, 100),
    faults.nulls("Quantity", 0.02),
    faults.default_value("UnitPrice", 0.1, 0),
]
WEATHER_FAULTS = [
    faults.bad_join("dewp", 1),
    faults.unit_bug("pressure", 1, 0.1),
    faults.nulls("temp", 0.4),
    faults.swapped("temp", "dewp", 1),
]
ORDER_FAULTS = [
    faults.bad_join("b", 0.05),
    faults.unit_bug("c", 0.05, 100),
    faults.nulls("a", 0.01),
    faults.lost_top("c", 0.1),
]


def table(title: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(head)} |\n{'|---' * len(head)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def share(hits: Sequence[object]) -> str:
    return f"{np.mean([bool(hit) for hit in hits]):.1%}" if len(hits) else ""


def report(series: Series, tried: Sequence[Fault], seeds: int) -> Replay:
    replay = Replay(series)
    replay.run_peers()
    peers = [peer.name for peer in replay.peers]
    alerting = [is_alerting(verdict) for verdict in replay.verdicts]
    opened = [alert.kind for alert in replay.events if alert.status == "opened"]
    print(f"\n## {series.name}\n\n{sum(alerting)} of {len(alerting)} untouched batches alert; ", end="")
    print(f"{opened.count('boundary_drift')} drift and {opened.count('volume')} volume alerts open; ", end="")
    print(f"judged in {replay.seconds:.1f} s of CPU.")
    if series.name.startswith("flights"):
        days = [verdict.batch.date().isoformat() for verdict in replay.verdicts if is_alerting(verdict)]
        print(f"{len(STORMS & set(days))} of the 3 storm days are among them: {', '.join(days)}.")

    def rows() -> Iterable[Sequence[object]]:
        yield ["Untouched", share(alerting), "", "", *map(share, replay.flags)]
        for fault in tried:
            found = replay.on_clean_history(fault, seeds)
            by_peer = [share(hits) for hits in zip(*found.peers, strict=True)]
            yield [fault.name, share(found.caught), share(found.named), f"{np.median(found.alerts):g}", *by_peer]

    table("With the history clean:", ["Batches", "Alerting", "Names the attribute", "Median alerts", *peers], rows())
    return replay


def flights(options: argparse.Namespace) -> None:
    replay = report(datasets.flights(), FLIGHT_FAULTS + OTHER_FLIGHT_FAULTS, options.seeds)
    rows = (
        [fault.name, *(share(replay.on_faulty_history(fault, options.seeds, step)) for step in (12, 4))]
        for fault in FLIGHT_FAULTS
    )
    table("With earlier faults left in the history:", ["Fault", "Every 12th day", "Every 4th day"], rows)
    report(datasets.flights(cancelled=True), FLIGHT_FAULTS, options.seeds)


def others(options: argparse.Namespace) -> None:
    report(datasets.retail(options.data), RETAIL_FAULTS, options.seeds)
    report(datasets.weather("day"), WEATHER_FAULTS, options.seeds)
    report(datasets.weather("hour"), WEATHER_FAULTS[1:], options.seeds)


def made_up(options: argparse.Namespace) -> None:
    for series in (synthetic.seasonal, synthetic.trending, synthetic.clumped):
        report(series(), ORDER_FAULTS, options.seeds)


def stationary(options: argparse.Namespace) -> None:
    def alerting(rows: int, attributes: int) -> str:
        series = (synthetic.stationary(rows, attributes, 178, seed) for seed in range(options.seeds))
        return share([live(v) for grid, counts in series for v in judge(grid, counts, Policy("day"), start=28)])

    sizes = (2, 3, 5, 8)
    rows = ([f"{rows:,}", *(alerting(rows, size) for size in sizes)] for rows in (30, 300, 10_000, 1_000_000))
    title = f"## stationary\n\nBatches with an alert of any kind, of {150 * options.seeds} each:"
    table(title, ["Rows a batch", *(f"{size} attributes" for size in sizes)], rows)


def cost(_: argparse.Namespace) -> None:
    policy = Policy("day")
    length = history_length(policy)
    replay = Replay(datasets.flights())
    cases = {
        "flights": (replay.grid, counting.between(replay.counts, 200 - length, 201)),
        "8 attributes, a million rows": synthetic.stationary(1_000_000, 8, length + 1, 0),
        "12 attributes, 10,000 rows": synthetic.stationary(10_000, 12, length + 1, 0),
    }
    rows = []
    for name, (grid, counts) in cases.items():
        began = time.process_time()
        judge(grid, counts, policy, start=length)
        seconds = time.process_time() - began
        tracemalloc.start()
        judge(grid, counts, policy, start=length)
        rows.append([name, f"{seconds * 1000:.0f} ms", f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB"])
        tracemalloc.stop()
    table("## cost\n\nOne call for one batch, on a full history:", ["Batch", "CPU", "Peak memory"], rows)


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    part.__name__.replace("_", "-"): part for part in (flights, others, made_up, stationary, cost)
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.alerts", description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="run this part; may be repeated")
    parser.add_argument("--seeds", type=int, default=4, help="each seed also breaks other batches (default: 4)")
    default = Path(__file__).resolve().parents[3] / "shared" / "data"
    parser.add_argument("--data", type=Path, default=default, help="the folder of online_retail.parquet")
    options = parser.parse_args()
    # A peer's figure can rest on no values, which numpy warns of. Such a figure is never flagged.
    warnings.filterwarnings("ignore", category=RuntimeWarning, module="benchmarks.alerts.peers")
    for name in options.only or PARTS:
        PARTS[name](options)


if __name__ == "__main__":
    main()
