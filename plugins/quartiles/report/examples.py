"""Source rows, for a report that is asked to hold some."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pandas as pd

from quartiles.core.regions import Region, pattern_region
from quartiles.report.cards import Card
from quartiles.report.clusters import Row
from quartiles.report.sources import Sources

#: How many alerts get rows, and how many of the largest, the new and the rare clusters each.
ALERTS, CLUSTERS = 20, 10
MAX_COLUMNS, MAX_CHARACTERS = 30, 60


@dataclass(frozen=True)
class Examples:
    columns: list[str]
    rows: list[list[str | None]]


def examples(sources: Sources, cards: Sequence[Card], clusters: Sequence[Row], size: int) -> dict[str, Examples]:
    """By alert id and by marker. An entity table has no past, so its rows are those in the region today."""
    definitions = sources.versions.set_index("version")["definition"]
    found = {
        card.shown.id: _read(sources, card.shown.version, card.shown.batch, card.shown.region, card.shown.group, size)
        for card in cards[:ALERTS]
        if definitions[card.shown.version] == definitions.iloc[-1]
    }
    populated = [row for row in clusters if row.rows and row.last_batch]
    new, rare = ([row for row in populated if flag in row.flags] for flag in ("new", "rare"))
    for row in [*populated[:CLUSTERS], *new[:CLUSTERS], *rare[-CLUSTERS:]]:
        if row.marker not in found:
            region = pattern_region(sources.grid, row.marker)
            found[row.marker] = _read(sources, sources.grid.version, row.last_batch, region, None, size)
    return {key: own for key, own in found.items() if own.rows}


def _read(
    sources: Sources, version: int, batch: datetime | None, region: Region, group: str | None, size: int
) -> Examples:
    """The query is made afresh: the one in the journal may name a file, and is only ever shown."""
    project, definition = sources.segmentation.project, sources.definition
    request = {"batch": batch, "group": group, "spans": dict(region.spans)}
    arguments = {"given": definition.given, "boundaries": definition.relation("boundaries"), "number": version}
    frame = project.query(f"{project.macro('_alert_rows', requests=[request], **arguments)[0]}\nlimit {size}")
    frame = frame.iloc[:, :MAX_COLUMNS]
    return Examples(list(frame.columns), [list(map(_text, row)) for row in frame.itertuples(index=False)])


def _text(value: Any) -> str | None:
    if pd.isna(value) is True:
        return None
    text = str(value)
    return text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 1] + "…"
