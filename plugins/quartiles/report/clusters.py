"""The clusters in words, with the new, rare and invalid ones, and whether the attributes depend on each other."""

import math
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pandas as pd

from quartiles.analysis.profiles import Standing, profile_clusters
from quartiles.analysis.structure import joint_structure
from quartiles.report.limits import Limits
from quartiles.report.sources import Sources

#: With more markers than this, only the strong invalid combinations are looked for.
MAX_CELLS = 5_000
#: In standard deviations. A mean that is nearer than this to that of all rows does not stand out.
LEAST_DISTANCE = 0.1


@dataclass(frozen=True)
class Row:
    marker: str
    label: str
    rows: int
    #: Some of new, rare, invalid and strong.
    flags: tuple[str, ...]
    #: What independent attributes would have put there.
    expected: float | None = None
    lift: float | None = None
    #: The two attributes on which its mean lies farthest from that of all rows.
    standings: tuple[Standing, ...] = ()
    first_batch: datetime | None = None
    last_batch: datetime | None = None


class Clusters:
    def __init__(self, sources: Sources) -> None:
        grid, self._all, self._tables = sources.grid, sources.clusters, sources.tables
        self.is_strong_only = math.prod(len(attribute.tokens) for attribute in grid.attributes) > MAX_CELLS
        invalid = sources.tables.invalid_combinations(strong_only=self.is_strong_only)
        # Where the source has no rows, none are expected anywhere.
        self._invalid = invalid if sources.rows else invalid[:0]
        self.structure = joint_structure(grid, self._all) if sources.rows else None
        populated = sources.populated
        self._kinds = {
            "populated": populated,
            "new": populated[populated["is_new"]],
            "rare": populated[populated["is_rare"]][::-1],
        }
        self.totals = {kind: len(frame) for kind, frame in self._kinds.items()} | {"invalid": len(self._invalid)}
        profiles = profile_clusters(grid, self._all, self._markers(Limits())) if sources.rows else []
        self._profiles = {profile.marker: profile for profile in profiles}

    def rows(self, limits: Limits) -> list[Row]:
        chosen = self._markers(limits)
        known = []
        if chosen:
            labels = self._tables.select("clusters", ["marker", "label"], [("marker", "in", sorted(chosen))])
            known = self._all.merge(labels, on="marker").to_dict("records")
        invalid = self._invalid[: limits.clusters].to_dict("records")
        return [*map(self._cluster, known), *map(_combination, invalid)]

    def _markers(self, limits: Limits) -> set[str]:
        return {marker for frame in self._kinds.values() for marker in frame["marker"][: limits.clusters]}

    def _cluster(self, row: Any) -> Row:
        marker, flags = row["marker"], tuple(flag for flag in ("new", "rare") if row[f"is_{flag}"])
        first, last = (None if pd.isna(row[end]) else row[end].to_pydatetime() for end in ("first_batch", "last_batch"))
        profile = self._profiles[marker]
        # A category has no mean, and nor has a missing value. The words say all there is to say of them.
        means = (own for own in profile.standings if own.token[0] not in "CX")
        standings = tuple(own for own in means if abs(own.distance or 0) >= LEAST_DISTANCE)[:2]
        return Row(marker, row["label"], profile.rows, flags, profile.expected, profile.lift, standings, first, last)


def _combination(row: Any) -> Row:
    flags = ("invalid", "strong") if row["is_strong"] else ("invalid",)
    return Row(row["marker"], row["label"], 0, flags, float(row["expected_rows"]))
