"""An alert's card: its rows batch by batch, and its place among the rows of one batch."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from quartiles.core.alerts import Alert
from quartiles.core.words import count_of
from quartiles.monitor.lookup import Lookup
from quartiles.pipeline.incidents import Incident
from quartiles.report import charts
from quartiles.report.formats import batch, number
from quartiles.report.region_grid import RegionGrid, is_unmoved, region_grid
from quartiles.report.sources import Sources

#: The batches that a card's chart shows before an alert and after it, and at most.
BEFORE, AFTER, MOST = 21, 7, 60


@dataclass(frozen=True)
class Card:
    incident: Incident
    #: The event that the words, the query and the grid describe: an open alert's latest, or an ended one's first.
    shown: Alert
    is_entity_table: bool
    slices: list[str]
    #: Each is None where the stored counts cannot give it.
    chart: charts.Chart | None
    grid: RegionGrid | None


def card(sources: Sources, incident: Incident) -> Card:
    shown = incident.events[-1] if incident.is_open else incident.first
    history = sources.history
    then, now = sources.grid_of(shown.version), sources.grid
    is_counted = shown.group is None and shown.batch in history.batches and is_unmoved(shown.region, then, now)
    grid, around = None, {}
    if is_counted:
        grid = region_grid(now, shown.region, history, history.batches.index(shown.batch))
        first, last = (bisect_left(history.batches, time) for time in (shown.opened, incident.until))
        entries = np.arange(len(history.batches))[max(first - BEFORE, 0) : last + 1 + AFTER]
        rows = Lookup(now, history).region_rows(shown.region, entries).tolist()
        around = {history.batches[at]: size for at, size in zip(entries, rows, strict=True)}
    by_batch = {
        time: charts.Column(time, {"calm": rows}, f"{batch(time)}: {count_of(rows, 'row')}")
        for time, rows in around.items()
    }
    by_batch |= {event.batch: _column(event) for event in incident.events}
    batches = sorted(by_batch)
    batches = batches[max(batches.index(shown.batch) + 1 + AFTER - MOST, 0) :][:MOST]
    chart = charts.columns([by_batch[time] for time in batches]) if len(batches) > 1 else None
    definition = sources.definition
    return Card(incident, shown, definition.is_entity_table, definition.settings["slices"], chart, grid)


def _column(event: Alert) -> charts.Column:
    tooltip = f"{batch(event.batch)}: {count_of(event.observed, 'row')}, against {number(event.expected)} expected"
    return charts.Column(event.batch, {"open": event.observed}, tooltip, event.expected)
