"""Source rows, for a report that is asked to hold some."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from quartiles.core.regions import pattern_region
from quartiles.pipeline.judging import alert_queries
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
    alerts = [card.shown for card in cards[:ALERTS] if definitions[card.shown.version] == definitions.iloc[-1]]
    # The queries are made afresh: those in the journal may name a file, and are only ever shown.
    queries = dict(zip((alert.id for alert in alerts), alert_queries(sources.definition, alerts), strict=True))
    populated = [row for row in clusters if row.rows]
    new, rare = ([row for row in populated if flag in row.flags] for flag in ("new", "rare"))
    chosen = {row.marker: row for row in [*populated[:CLUSTERS], *new[:CLUSTERS], *rare[-CLUSTERS:]]}
    chosen = {marker: row for marker, row in chosen.items() if row.last_batch or sources.definition.is_entity_table}
    queries |= zip(chosen, _cluster_queries(sources, chosen.values()), strict=True)
    found = {key: _read(sources, query, size) for key, query in queries.items()}
    return {key: own for key, own in found.items() if own.rows}


def _cluster_queries(sources: Sources, clusters: Iterable[Row]) -> list[str]:
    """For each cluster, its rows in the last batch that had any."""
    requests = [
        {
            "periods": [(row.last_batch, row.last_batch)],
            "regions": [dict(pattern_region(sources.grid, row.marker).spans)],
            **dict.fromkeys(("group", "where", "condition")),
            "attributes": (),
        }
        for row in clusters
    ]
    definition = sources.definition
    arguments = {"given": definition.given, "boundaries": definition.relation("boundaries")}
    return definition.project.calls.alert_rows(number=sources.grid.version, requests=requests, **arguments)


def _read(sources: Sources, query: str, size: int) -> Examples:
    frame = sources.segmentation.project.query(f"{query}\nlimit {size}").iloc[:, :MAX_COLUMNS]
    return Examples(list(frame.columns), [list(map(_text, row)) for row in frame.itertuples(index=False)])


def _text(value: Any) -> str | None:
    if pd.isna(value) is True:
        return None
    text = str(value)
    return text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 1] + "…"
