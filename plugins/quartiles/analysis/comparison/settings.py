"""What to compare, and how."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from quartiles.analysis.options import check_choice, check_count, check_weights
from quartiles.errors import InputError

SCALINGS = ("none", "mean", "range", "z", "rank")
DISTANCES = ("euclidean", "angle", "matching")
METHODS = (
    "quartiles",
    "merged",
    "divisive",
    "bottom-up",
    "k-means",
    "pam",
    "clara",
    "gaussian-mixture",
    "agglomerative-single",
    "agglomerative-complete",
    "agglomerative-centroid",
    "som",
)
#: The distances between this many rows take 800 MB.
MOST_ROWS = 10_000


@dataclass(frozen=True)
class CompareSettings:
    k: int
    scaling: str = "none"
    #: Each multiplies its attribute after scaling.
    weights: Mapping[str, float] = field(default_factory=dict)
    distance: str = "euclidean"
    #: The values of K at which to score every method as well.
    sweep: tuple[int, ...] = ()
    methods: tuple[str, ...] = METHODS
    #: Several methods and scores need the distance between every two rows.
    max_rows: int = 2_000
    seed: int = 0

    def __post_init__(self) -> None:
        check_count("K", self.k)
        for k in self.sweep:
            check_count("Each K of the sweep", k)
        check_choice("scaling", self.scaling, SCALINGS)
        check_choice("distance", self.distance, DISTANCES)
        check_weights(self.weights)
        if not self.methods:
            raise InputError(f"Name at least one method: {', '.join(METHODS)}.")
        for method in self.methods:
            check_choice("method", method, METHODS)
        check_count("The number of rows to compare", self.max_rows, least=2)
        if self.max_rows > MOST_ROWS:
            raise InputError(f"At most {MOST_ROWS:,} rows can be compared, not {self.max_rows:,}.")
        check_count("The seed", self.seed, least=0)
        if self.seed >= 2**32:
            raise InputError(f"The seed must be below 2**32, not {self.seed}.")
