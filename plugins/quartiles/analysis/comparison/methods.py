"""Each method, as a function from a sample and K to a cluster for every row."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import kmedoids
import numpy as np
from minisom import MiniSom
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

from quartiles.analysis.bottom_up import bottom_up_tiling
from quartiles.analysis.cells import Floats, Integers
from quartiles.analysis.comparison.sample import Sample
from quartiles.analysis.merging import pattern_owners
from quartiles.analysis.space import Space
from quartiles.analysis.tiling import Tiling, best_tiling, greedy_tiling

K_MEANS_STARTS = 50
MIXTURE_STARTS = 3
CLARA_SAMPLES = 5
SOM_STEPS = 2_000


@dataclass(frozen=True)
class Partition:
    #: Any number for each cluster. The mappings below have these as their keys.
    members: Integers
    distance: str | None
    patterns: Mapping[int, str] = field(default_factory=dict)
    lifetimes: Mapping[int, float | None] = field(default_factory=dict)


def _quartiles(sample: Sample, k: int) -> Partition:
    return Partition(np.unique(sample.codes, axis=0, return_inverse=True)[1].ravel(), None)


def _tiles(tile: Callable[[Space, int], Tiling], sample: Sample, k: int) -> Partition:
    tiling = tile(sample.space, k)
    members = pattern_owners(sample.grid, sample.codes, tiling.patterns)
    return Partition(members, None, dict(enumerate(tiling.patterns)), dict(enumerate(tiling.lifetimes)))


def _k_means(sample: Sample, k: int) -> Partition:
    model = KMeans(min(k, sample.distinct_points), n_init=K_MEANS_STARTS, random_state=sample.settings.seed)
    return Partition(model.fit_predict(sample.standard_points), "euclidean")


def _gaussian_mixture(sample: Sample, k: int) -> Partition:
    model = GaussianMixture(
        min(k, sample.distinct_points), n_init=MIXTURE_STARTS, max_iter=500, random_state=sample.settings.seed
    )
    return Partition(model.fit_predict(sample.standard_points), "euclidean")


def _medoids(distances: Floats, k: int) -> Integers:
    """FastPAM1 makes the same swaps as PAM, in a fraction of the time."""
    return kmedoids.fastpam1(distances, k, init="build").medoids.astype(int)


def _pam(sample: Sample, k: int) -> Partition:
    return Partition(sample.distances[:, _medoids(sample.distances, k)].argmin(axis=1), sample.settings.distance)


def _clara(sample: Sample, k: int) -> Partition:
    """PAM on a few samples of 40 + 2K rows; the medoids nearest to all the rows win."""
    random, distances = np.random.default_rng(sample.settings.seed), sample.distances
    draws = (random.permutation(len(distances))[: 40 + 2 * k] for _ in range(CLARA_SAMPLES))
    candidates = (distances[:, rows[_medoids(distances[np.ix_(rows, rows)], k)]] for rows in draws)
    to_medoids = min(candidates, key=lambda candidate: candidate.min(axis=1).sum())
    return Partition(to_medoids.argmin(axis=1), sample.settings.distance)


def _agglomerative(linkage: str, sample: Sample, k: int) -> Partition:
    if linkage == "centroid":
        tree, distance = hierarchy.linkage(sample.points, linkage), "euclidean"
    else:
        tree, distance = hierarchy.linkage(squareform(sample.distances), linkage), sample.settings.distance
    rows, k = len(tree) + 1, min(k, 1 + int(np.count_nonzero(tree[:, 2])))
    # Undo the last k - 1 merges. A cut by height would miss k where heights tie or, between centroids, fall.
    in_order = tree.copy()
    in_order[:, 2] = np.arange(len(tree))
    members = hierarchy.fcluster(in_order, rows - k - 0.5, "monocrit", monocrit=in_order[:, 2].copy())
    formed_at = np.r_[np.zeros(rows), tree[:, 2]]
    joined_at = {int(node): height for *nodes, height, _ in tree[rows - k :] for node in nodes}
    lifetimes = {
        int(member): max(float(joined_at[node] - formed_at[node]), 0.0)
        for node, member in zip(*hierarchy.leaders(tree, members), strict=True)
        if node in joined_at
    }
    return Partition(members, distance, lifetimes=lifetimes)


def _som(sample: Sample, k: int) -> Partition:
    """A map of k units, as nearly square as k allows."""
    by_angle = sample.settings.distance == "angle"
    points = sample.directions if by_angle else sample.standard_points
    height = max(side for side in range(1, math.isqrt(k) + 1) if k % side == 0)
    som = MiniSom(
        height,
        k // height,
        points.shape[1],
        activation_distance="cosine" if by_angle else "euclidean",
        decay_function="linear_decay_to_zero",
        random_seed=sample.settings.seed,
    )
    som.random_weights_init(points)
    som.train(points, SOM_STEPS, random_order=True)
    return Partition(np.array([som.activate(point).argmin() for point in points]), "angle" if by_angle else "euclidean")


PARTITIONS: dict[str, Callable[[Sample, int], Partition]] = {
    "quartiles": _quartiles,
    "merged": partial(_tiles, best_tiling),
    "divisive": partial(_tiles, greedy_tiling),
    "bottom-up": partial(_tiles, bottom_up_tiling),
    "k-means": _k_means,
    "pam": _pam,
    "clara": _clara,
    "gaussian-mixture": _gaussian_mixture,
    "agglomerative-single": partial(_agglomerative, "single"),
    "agglomerative-complete": partial(_agglomerative, "complete"),
    "agglomerative-centroid": partial(_agglomerative, "centroid"),
    "som": _som,
}
