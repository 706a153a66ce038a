"""How an entity table's entities moved between segments."""

from collections.abc import Mapping, Sequence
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
CAUSES = ("data", "arrived", "left", "recluster", "redefined")
#: The causes that say something of the entities, and not of the boundaries or the definition.
_OWN_CAUSES = CAUSES[:3]


@dataclass(frozen=True)
class Flows:
    since: datetime
    #: Moves by cause.
    totals: dict[str, int]
    #: The moves caused by the data that stayed within one segment.
    within: int
    #: The first run that the ribbons hold, if that is later than `since`.
    ribbons_since: datetime | None
    #: Set where the segments were made for this picture alone, and so need a key.
    key: Sequence[Segment]
    by_run: charts.Chart
    between: Ribbons | None


def flows(sources: Sources, merging: Merging | None, with_clusters: bool) -> Flows | None:
    """The moves of the latest runs that had any. The first run, in which every entity arrives, is left out."""
    if not sources.is_built("flows"):
        return None
    runs = sorted(sources.tables.select("flows", ["batch"], distinct=True)["batch"])[1:][-RUNS:]
    if not runs:
        return None
    moves = sources.tables.select("flows", where=[("batch", ">=", runs[0])]).astype({"row_count": "int64"})
    is_named, key = bool(sources.definition.settings["segments"]), None
    if not (merging or is_named) and with_clusters and sources.rows:
        merging = key = merge_clusters(sources.grid, sources.clusters, SEGMENTS, method="greedy")

    own = moves[moves["cause"].isin(_OWN_CAUSES)]
    drawn = _in_merged_segments(sources, own, merging.patterns) if merging else own if is_named else own[:0]
    left, entered = drawn["from_segment"].fillna("(arrived)"), drawn["segment"].fillna("(left)")
    sums = drawn.assign(left=left, entered=entered)[left != entered].groupby(["left", "entered"])["row_count"].sum()
    links = dict(zip(sums.index, sums.tolist(), strict=True))
    return Flows(
        since=runs[0],
        totals={cause: _moves(moves, cause) for cause in CAUSES},
        within=int(drawn["row_count"][left == entered].sum()),
        ribbons_since=drawn["batch"].min() if 0 < len(drawn) < len(own) else None,
        key=key.segments if key else (),
        by_run=charts.columns([_column(run, moves[moves["batch"] == run]) for run in runs]),
        between=ribbons(links) if links else None,
    )


def _in_merged_segments(sources: Sources, moves: pd.DataFrame, patterns: Mapping[str, str]) -> pd.DataFrame:
    """The moves since markers last changed their meaning, as when a refit renumbers a category's levels."""
    meanings = {
        version: [(own.name, own.tokens, own.levels) for own in sources.grid_of(int(version)).attributes]
        for version in {*moves["version"], *sources.versions["version"][-RUNS - 1 :]}
    }
    unlike = [version for version, meaning in meanings.items() if meaning != meanings[sources.grid.version]]
    if unlike:
        later = sources.versions[sources.versions["version"] > max(unlike)]
        moves = moves[moves["batch"] > later["as_of"].min()]
    named = {}
    for end in ("from_", ""):
        markers = moves[f"{end}marker"].dropna()
        named[f"{end}segment"] = pd.Series(segments_of(sources.grid, patterns, markers), markers.index, dtype=object)
    return moves.assign(**named)


def _moves(moves: pd.DataFrame, cause: str) -> int:
    return int(moves.loc[moves["cause"] == cause, "row_count"].sum())


def _column(run: datetime, moves: pd.DataFrame) -> charts.Column:
    by_cause = {cause: size for cause in CAUSES if (size := _moves(moves, cause))}
    words = ", ".join(f"{cause} {size:,}" for cause, size in by_cause.items())
    return charts.Column(run, {f"by-{cause}": size for cause, size in by_cause.items()}, f"{batch(run)}: {words}")
