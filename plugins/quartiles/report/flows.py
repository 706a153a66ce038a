"""How an entity table's entities moved between segments."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from quartiles.analysis.merging import Merging, Segment, merge_clusters, segments_of
from quartiles.report import charts
from quartiles.report.formats import batch
from quartiles.report.ribbons import Ribbons, ribbons
from quartiles.report.sources import Sources

RUNS = 30
#: Where the user has named no segments, the clusters are merged into this many for the picture.
SEGMENTS = 6
CAUSES = ("data", "arrived", "left", "recluster")


@dataclass(frozen=True)
class Flows:
    runs: int
    #: Moves by cause.
    totals: dict[str, int]
    #: The moves caused by the data that stayed within one segment.
    within: int
    #: Set where the segments were made for this picture alone, and so need a key.
    key: Sequence[Segment]
    by_run: charts.Chart
    between: Ribbons | None


def flows(sources: Sources, merging: Merging | None, with_clusters: bool) -> Flows | None:
    """The latest runs' moves. The first run, in which every entity arrives, is left out."""
    if not (sources.definition.is_entity_table and sources.is_built("flows")):
        return None
    entries = sources.tables.entries()
    runs = sorted({run for run, _ in entries})[1:][-RUNS:]
    moves = sources.tables.select("flows", where=[("batch", ">=", runs[0])]) if runs else pd.DataFrame()
    if moves.empty:
        return None
    moves = moves.astype({"row_count": "int64"})
    patterns, key = merging.patterns if merging else sources.definition.settings["segments"], None
    if not patterns and with_clusters and sources.rows:
        key = merge_clusters(sources.grid, sources.clusters, SEGMENTS, method="greedy")
        patterns = key.patterns

    unlike = [run for run, version in entries if run >= runs[0] and not _is_alike(sources, version)]
    own = moves[(moves["cause"] != "recluster") & ~moves["batch"].isin(unlike)]
    ends = pd.DataFrame({"rows": own["row_count"]})
    for end, column, outside in (("source", "from_marker", "(arrived)"), ("target", "marker", "(left)")):
        markers = own[column].dropna()
        ends[end] = pd.Series(segments_of(sources.grid, patterns, markers), markers.index, dtype=object)
        ends[end] = ends[end].fillna(outside)
    is_within = ends["source"] == ends["target"]
    links = ends[~is_within].groupby(["source", "target"])["rows"].sum().to_dict()
    return Flows(
        runs=len(runs),
        totals={str(cause): int(rows) for cause, rows in moves.groupby("cause")["row_count"].sum().items()},
        within=int(ends["rows"][is_within].sum()),
        key=key.segments if key else (),
        by_run=charts.columns([_column(run, moves[moves["batch"] == run]) for run in runs]),
        between=ribbons(links) if links and patterns else None,
    )


def _column(run: datetime, moves: pd.DataFrame) -> charts.Column:
    by_cause = {cause: int(moves.loc[moves["cause"] == cause, "row_count"].sum()) for cause in CAUSES}
    words = ", ".join(f"{cause} {size:,}" for cause, size in by_cause.items() if size) or "no moves"
    return charts.Column(run, {f"by-{cause}": size for cause, size in by_cause.items()}, f"{batch(run)}: {words}")


def _is_alike(sources: Sources, version: int) -> bool:
    """Whether a version's markers mean what those in force do. A refit can renumber a category's levels."""
    pairs = zip(sources.grid_of(version).attributes, sources.grid.attributes, strict=True)
    return all(then.levels == now.levels for then, now in pairs)
