"""Clusters gathered into segments: the definition's own, or those of a merge."""

from collections.abc import Iterable, Mapping

import numpy as np

from quartiles.analysis.cells import marker_codes
from quartiles.analysis.merging import INCOMPLETE, Segment, pattern_owners
from quartiles.core.grid import Grid
from quartiles.core.labels import pattern_label
from quartiles.report.sources import Sources

OTHER = "other"


def segments_of(grid: Grid, patterns: Mapping[str, str], markers: Iterable[str]) -> list[str]:
    """As in the `segments` model: a marker belongs to the first pattern that holds it."""
    markers = list(markers)
    # The last pattern that holds a marker is its owner, so they go in backwards.
    owners = pattern_owners(grid, marker_codes(grid, markers), list(patterns.values())[::-1])
    names = list(patterns)[::-1]
    return [
        names[owner] if owner >= 0 else INCOMPLETE if "X" in marker else OTHER
        for owner, marker in zip(owners.tolist(), markers, strict=True)
    ]


def named_segments(sources: Sources) -> list[Segment]:
    """Those of the definition, in its order, then the rows that none of them holds."""
    grid, patterns, clusters = sources.grid, sources.definition.settings["segments"], sources.populated
    if not patterns:
        return []
    rows = clusters["rows"].groupby(np.array(segments_of(grid, patterns, clusters["marker"]))).sum()
    rest = {OTHER: "in no named segment", INCOMPLETE: "in no named segment, and missing a value"}
    return [
        *(Segment(name, own, pattern_label(grid, own), int(rows.get(name, 0))) for name, own in patterns.items()),
        *(
            Segment(name, None, words, int(rows[name]))
            for name, words in rest.items()
            if name in rows and name not in patterns
        ),
    ]
