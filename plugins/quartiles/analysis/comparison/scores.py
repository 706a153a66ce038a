"""How good a partition is, and what its clusters are."""

import numpy as np
import pandas as pd
from sklearn.metrics import davies_bouldin_score, silhouette_score

from quartiles.analysis.cells import Floats, Integers
from quartiles.analysis.comparison.methods import Partition
from quartiles.analysis.comparison.results import ComparedCluster, MethodResult
from quartiles.analysis.comparison.sample import Sample
from quartiles.analysis.comparison.translation import Translation, closest_pattern
from quartiles.core.labels import pattern_label


def score(sample: Sample, method: str, k: int | None, partition: Partition, *, describe: bool) -> MethodResult:
    members = partition.members
    points = pd.DataFrame(sample.points)
    groups = points.groupby(members)
    sse, sse_median = (
        float(((points - centres) ** 2).to_numpy().sum())
        for centres in (groups.transform("mean"), groups.transform("median"))
    )
    count = len(np.unique(members))
    separable = 1 < count < len(members)
    pairs = _pair_totals(sample.distances, members)
    within, between = _mean_distances(pairs)
    purity, pure_rows, pure_clusters = _purities(members, sample.labels)
    return MethodResult(
        method=method,
        k=k,
        cluster_count=count,
        distance=partition.distance,
        sse=sse,
        sse_median=sse_median,
        davies_bouldin=float(davies_bouldin_score(sample.standard_points, members)) if separable else None,
        silhouette=float(silhouette_score(sample.distances, members, metric="precomputed")) if separable else None,
        within=within,
        between=between,
        purity=purity,
        pure_rows=pure_rows,
        pure_clusters=pure_clusters,
        clusters=_describe(sample, partition, pairs) if describe else (),
    )


def _pair_totals(distances: Floats, members: Integers) -> Floats:
    """For each row: the sum and number of its distances within its cluster, then those to other clusters."""
    together = members[:, None] == members
    sizes, within = together.sum(axis=1), np.einsum("ij,ij->i", distances, together)
    return np.column_stack([within, sizes - 1, np.einsum("ij,ij->i", distances, ~together), len(members) - sizes])


def _mean_distances(pairs: Floats) -> tuple[float | None, float | None]:
    within, near, between, far = pairs.sum(axis=0).tolist()
    return within / near if near else None, between / far if far else None


def _purities(members: Integers, labels: Integers) -> tuple[float | None, float | None, float | None]:
    labelled = labels >= 0
    if not labelled.any():
        return None, None, None
    counts = pd.DataFrame({"member": members[labelled], "label": labels[labelled]}).value_counts().groupby("member")
    commonest, rows = counts.max().to_numpy(), counts.sum().to_numpy()
    pure = commonest == rows
    return float(commonest.sum() / rows.sum()), float(rows[pure].sum() / rows.sum()), float(pure.mean())


def _describe(sample: Sample, partition: Partition, pairs: Floats) -> tuple[ComparedCluster, ...]:
    members, sizes = np.unique(partition.members, return_counts=True)
    clusters = []
    for number, member in enumerate(members[np.argsort(-sizes, kind="stable")].tolist(), 1):
        chosen = partition.members == member
        if partition.patterns:
            closest = Translation(partition.patterns[member], 1.0, 1.0)
        else:
            closest = closest_pattern(sample.grid, sample.codes, chosen)
        within, between = _mean_distances(pairs[chosen])
        clusters.append(
            ComparedCluster(
                number=number,
                rows=int(chosen.sum()),
                pattern=closest.pattern,
                label=pattern_label(sample.grid, closest.pattern),
                precision=closest.precision,
                recall=closest.recall,
                within=within,
                between=between,
                lifetime=partition.lifetimes.get(member),
            )
        )
    return tuple(clusters)
