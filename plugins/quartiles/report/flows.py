"""How an entity table's entities moved between segments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from quartiles.analysis.merging import Merging, Segment, merge_clusters
from quartiles.core.alerts import batch_text
from quartiles.report.segments import segment_names
from quartiles.report.sources import Sources

RUNS = 30
#: Where the user has named no segments, the clusters are merged into this many for the picture.
SEGMENTS = 6


@dataclass(frozen=True)
class Flows:
    runs: int
    #: Moves by cause.
    totals: dict[str, int]
    #: The moves caused by the data that stayed within one segment.
    within: int
    #: Set where the segments were made for this picture alone, and so need a key.
    key: Sequence[Segment]
    by_run: dict[str, Any]
    between: dict[str, Any] | None


def flows(sources: Sources, merging: Merging | None) -> Flows | None:
    """The latest runs' moves. The first run, in which every entity arrives, is left out."""
    if not (sources.definition.is_entity_table and sources.is_built("flows")):
        return None
    runs = sorted({batch for batch, _ in sources.tables.entries()})[1:][-RUNS:]
    moves = sources.tables.select("flows", where=[("batch", ">=", runs[0])]) if runs else pd.DataFrame()
    if moves.empty:
        return None
    moves = moves.astype({"row_count": "int64"})
    by_run = [
        {"batch": batch_text(row["batch"]), "cause": row["cause"], "rows": row["row_count"]}
        for row in moves.groupby(["batch", "cause"], as_index=False)["row_count"].sum().to_dict("records")
    ]
    patterns, key = merging.patterns if merging else sources.definition.settings["segments"], None
    if not patterns and sources.rows:
        key = merge_clusters(sources.grid, sources.clusters, SEGMENTS, method="greedy")
        patterns = key.patterns

    alike = [version for version in moves["version"].unique() if _tokens(sources, version) == _tokens(sources, None)]
    own = moves[(moves["cause"] != "recluster") & moves["version"].isin(alike)]
    ends = pd.DataFrame({"rows": own["row_count"]})
    for end, column, outside in (("source", "from_marker", "(arrived)"), ("target", "marker", "(left)")):
        # An entity that left as the definition changed has a marker of the old one, under an older version.
        markers = own[column].dropna()
        ends[end] = pd.Series(segment_names(sources.grid, patterns, markers), markers.index, dtype=object)
        ends[end] = ends[end].fillna(outside)
    is_within = ends["source"] == ends["target"]
    links = ends[~is_within].groupby(["source", "target"], as_index=False)["rows"].sum().to_dict("records")
    return Flows(
        runs=len(runs),
        totals={str(cause): int(rows) for cause, rows in moves.groupby("cause")["row_count"].sum().items()},
        within=int(ends["rows"][is_within].sum()),
        key=key.segments if key else (),
        by_run={"type": "moves", "batches": list(map(batch_text, runs)), "moves": by_run},
        between={"type": "flows", "links": links} if links else None,
    )


def _tokens(sources: Sources, version: Any) -> list[Any]:
    """What must be equal for two versions' markers to mean the same. A refit can renumber a category."""
    grid = sources.grid if version is None else sources.grid_of(int(version))
    return [(attribute.name, attribute.tokens, attribute.levels) for attribute in grid.attributes]
