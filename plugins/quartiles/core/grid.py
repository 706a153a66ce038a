"""One version of the boundaries, as Python sees it: attributes, their bins, and the finer bands.

A *band* is what `counts` counts. Band 0 holds the missing values. An ordered attribute with n bins has the bands
1 to n + 4, because each outer bin is cut twice more, at its tails. A category has band 1 for `C0` and band i + 1
for `Ci`.
"""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

MISSING = 0
TAIL_CUTS = 2
TAIL_SHARES = (1 / 64, 1 / 16)
#: The `group_key` of all rows together.
ALL_GROUPS = "all"


@dataclass(frozen=True)
class Attribute:
    name: str
    #: The tokens without `X`, in band order: ("Q1", ..., "Q4"), or ("C0", "C1", ...).
    tokens: tuple[str, ...]
    #: Rows in each band at the fit, missing values first.
    band_rows: tuple[int, ...]
    #: The highest value of each band but the missing and the last one, as text. Empty for a category, and
    #: where each group has its own.
    edges: tuple[str, ...] = ()
    #: The interpolated quantiles between the bins, as exact text. With groups: those of all rows together.
    boundaries: tuple[str, ...] = ()
    #: The values of C1, C2 and so on.
    levels: tuple[str, ...] = ()
    #: Tokens that no value can have, because boundaries tie.
    unreachable: frozenset[str] = frozenset()
    low_is_good: bool = False
    #: The fit's median and interquartile range, which set the scale of scores. A date is in days, a time in seconds.
    median: float = 0.0
    spread: float = 1.0
    #: Values beyond these lie far outside the fit's range.
    fences: tuple[float, float] = (0.0, 0.0)
    #: `number`, `date` or `timestamp`.
    unit: str = "number"

    @property
    def is_category(self) -> bool:
        return self.tokens[0] == "C0"

    @property
    def is_signed(self) -> bool:
        """Whether negative values were common at the fit. The fences lie evenly about the outer tail cuts."""
        return 3 * self.fences[0] + 2 * self.fences[1] < -self.spread / 10

    @cached_property
    def band_tokens(self) -> tuple[str, ...]:
        """The token that a marker shows for each band."""
        tails = 0 if self.is_category else TAIL_CUTS
        return ("X", *self.tokens[:1] * tails, *self.tokens, *self.tokens[-1:] * tails)

    def bands(self, *tokens: str) -> tuple[int, ...]:
        return tuple(band for band, token in enumerate(self.band_tokens) if token in tokens)

    def fit_share(self, bands: tuple[int, ...]) -> float:
        """The share of the fit's values, missing ones aside, that fell in `bands`."""
        values = sum(self.band_rows[1:])
        return sum(self.band_rows[band] for band in bands if band != MISSING) / values if values else 0.0


@dataclass(frozen=True)
class Grid:
    segmentation: str
    version: int
    attributes: tuple[Attribute, ...]
    group_by: tuple[str, ...] = ()
    #: The end of the last batch that an event table was fitted on.
    fit_until: datetime | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.attributes)
