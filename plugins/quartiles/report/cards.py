"""An alert's card: its rows batch by batch, the slices that hold them, and their place among a batch's rows.

The record gives each picture only where it holds exactly the rows that the alert's query selects. Elsewhere the
picture is left out, since a count under other boundaries would show a change that never happened.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from quartiles.core.alerts import Alert
from quartiles.core.findings import Selection
from quartiles.core.record import LISTED_SLICES, Record
from quartiles.core.words import count_of
from quartiles.monitor.counting import selected_rows
from quartiles.pipeline.incidents import Incident
from quartiles.report import charts
from quartiles.report.formats import batch, number
from quartiles.report.region_grid import RegionGrid, region_grid
from quartiles.report.sources import Counted, Sources

#: The batches that a card's chart shows before an alert and after it, and at most.
BEFORE, AFTER, MOST = 21, 7, 60
#: How many columns of slices a card shows, and how many values of each.
SLICE_COLUMNS, SLICE_VALUES = 2, 5


@dataclass(frozen=True)
class Card:
    incident: Incident
    #: The event that the words, the query and the pictures describe: an open alert's latest, or an ended one's first.
    shown: Alert
    #: The events that count rows by the same values as `shown`, and so can stand beside it.
    events: Sequence[Alert]
    is_entity_table: bool
    slice_columns: Sequence[str]
    chart: charts.Chart | None
    #: By column, the slices whose rows are farthest from their usual number.
    slices: dict[str, list[charts.Bar]]
    grid: RegionGrid | None


def card(sources: Sources, incident: Incident) -> Card:
    shown = incident.events[-1] if incident.is_open else incident.first
    counted = sources.counted(shown)
    events = [event for event in incident.events if _subject(event) == _subject(shown)]
    if shown.restatement:
        columns = _restated_columns(counted, shown) if counted else {}
    else:
        recorded = _exact_rows(counted.judged, _selection(shown)) if counted else {}
        columns = {time: _column(time, rows, shown.opened <= time <= incident.until) for time, rows in recorded.items()}
        columns |= {event.batch: _column(event.batch, event.observed, True, event.expected) for event in events}
    batches = sorted(columns)
    first, last = (bisect_left(batches, time) for time in (shown.since, incident.until))
    start, end = max(first - BEFORE, 0), last + 1 + AFTER
    batches = batches[start:end][-MOST:] if incident.is_open else batches[start:end][:MOST]
    return Card(
        incident,
        shown,
        events,
        sources.definition.is_entity_table,
        sources.definition.settings["slices"],
        chart=charts.columns([columns[time] for time in batches]) if len(batches) > 1 else None,
        slices=_slices(counted, shown) if counted else {},
        grid=_grid(counted.judged, shown) if counted and not shown.restatement else None,
    )


def _selection(alert: Alert) -> Selection:
    return alert.finding.rows if alert.finding else Selection(alert.region)


def _subject(alert: Alert) -> tuple[Selection, int | None]:
    """Events with the same subject count rows by the same values."""
    rows = _selection(alert)
    return rows, alert.version if rows.needs_version else None


def _exact_rows(record: Record, rows: Selection) -> dict[datetime, int]:
    """The selection's rows in each batch of the record that can tell them exactly."""
    if rows.where and rows.where.column not in _whole_columns(record):
        return {}
    is_exact = (record.versions == record.grid.version) | (not rows.needs_version)
    if rows.where or rows.condition:
        is_exact &= record.is_detailed
    elif len(rows.region.spans) > 2:
        is_exact &= record.unlisted_limit == 0
    sizes = selected_rows(record, rows)
    return {record.batches[entry]: int(sizes[entry]) for entry in np.flatnonzero(is_exact)}


def _whole_columns(record: Record) -> list[str]:
    """The columns of slices that have so few values that every batch lists them all."""
    return [name for name, values in Counter(own.column for own in record.slices).items() if values < LISTED_SLICES]


def _restated_columns(counted: Counted, alert: Alert) -> dict[datetime, charts.Column]:
    """Each batch beside what it held when it was judged. Earlier ones may not have been read again, so are left out."""
    restated = alert.restatement.batches if alert.restatement else ()
    now, then = (_exact_rows(record, _selection(alert)) for record in (counted.at_event, counted.judged))
    return {
        time: _column(time, rows, time in restated, then.get(time) if time in restated else None)
        for time, rows in now.items()
        if alert.since <= time <= alert.batch
    }


def _column(time: datetime, rows: int, is_marked: bool, expected: float | None = None) -> charts.Column:
    against = "" if expected is None else f", against {number(expected)} expected"
    tooltip = f"{batch(time)}: {count_of(rows, 'row')}{against}"
    return charts.Column(time, {"open" if is_marked else "calm": rows}, tooltip, expected)


def _slices(counted: Counted, alert: Alert) -> dict[str, list[charts.Bar]]:
    """The record keeps each slice's size and its rows by condition, but not its rows by bin."""
    rows = _selection(alert)
    if rows.condition == "less" or (rows.condition is None and rows.region.spans):
        return {}
    named = alert.where or {}
    columns = [column for column in _whole_columns(counted.at_event) if not named or column in named]
    found = {}
    for column in columns[:SLICE_COLUMNS]:
        bars = []
        for own in counted.at_event.slices:
            if own.column == column and (figures := _against_usual(counted, alert, replace(rows, where=own))):
                is_named = column in named and named[column] == own.value
                bars.append(charts.Bar("null" if own.value is None else own.value, figures[0], is_named, figures[1]))
        bars.sort(key=lambda bar: (not bar.is_marked, -abs(bar.rows - (bar.expected or 0))))
        if any(bar.rows or bar.expected for bar in bars):
            found[column] = bars[:SLICE_VALUES]
    return found


def _against_usual(counted: Counted, alert: Alert, rows: Selection) -> tuple[int, float] | None:
    """The rows in the event's batch, and their median before the alert; or in restated batches, now and when judged."""
    now, then = (_exact_rows(record, rows) for record in (counted.at_event, counted.judged))
    if alert.restatement:
        batches = [time for time in alert.restatement.batches if time in now]
        return sum(now[time] for time in batches), sum(then.get(time, 0) for time in batches)
    before = [size for time, size in then.items() if time < alert.opened][-BEFORE:]
    return (now[alert.batch], float(np.median(before))) if before and alert.batch in now else None


def _grid(record: Record, alert: Alert) -> RegionGrid | None:
    """None unless the alert's rows are all those of its region, and the record still has the same number."""
    if _exact_rows(record, Selection(alert.region)).get(alert.batch) != alert.observed:
        return None
    entry = max(entry for entry, time in enumerate(record.batches) if time == alert.batch)
    return region_grid(record, alert.region, entry)
