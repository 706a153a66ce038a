"""What a comparison found. `dataclasses.asdict` gives its JSON; a score that is not defined is None."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ComparedCluster:
    #: From 1, largest first.
    number: int
    rows: int
    #: The closest pattern: `precision` of its rows are in the cluster, and they are `recall` of the cluster's.
    pattern: str
    label: str
    precision: float
    recall: float
    #: The mean distance from its rows to each other, and to all other rows.
    within: float | None
    between: float | None
    #: In a tree, the height at which it joins another cluster, less that at which it formed.
    lifetime: float | None


@dataclass(frozen=True)
class MethodResult:
    method: str
    #: The K asked for. None for `quartiles`, which takes none.
    k: int | None
    cluster_count: int
    #: The distance that the method itself used. None for those that work on markers.
    distance: str | None
    sse: float
    sse_median: float
    davies_bouldin: float | None
    silhouette: float | None
    within: float | None
    between: float | None
    #: The share of labelled rows that have their cluster's commonest label.
    purity: float | None
    #: The share of labelled rows in clusters that have one label only, and the share of such clusters.
    pure_rows: float | None
    pure_clusters: float | None
    #: Empty for `quartiles`, and in a sweep.
    clusters: tuple[ComparedCluster, ...] = ()


@dataclass(frozen=True)
class Comparison:
    rows: int
    #: Rows left out for a missing or an infinite value, and then to keep within `max_rows`.
    rows_unusable: int
    rows_over_limit: int
    scaling: str
    distance: str
    methods: tuple[MethodResult, ...]
    sweep: tuple[MethodResult, ...]
