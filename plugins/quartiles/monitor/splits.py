"""The ways to part an attribute's rows in two, and the tables of counts that they give."""

from collections.abc import Sequence

import numpy as np

from quartiles.core.grid import MISSING, Attribute
from quartiles.monitor.tables import Floats, Tables

Bands = tuple[int, ...]


class Splits:
    """Missing against present, and then each cut of an ordered attribute or each level of a category."""

    def __init__(self, attribute: Attribute) -> None:
        self.attribute = attribute
        self.values = tuple(range(1, len(attribute.band_tokens)))
        firsts: list[Bands] = (
            [(b,) for b in self.values] if attribute.is_category else [self.values[:b] for b in self.values[:-1]]
        )
        self.sides = [
            ((MISSING,), self.values),
            *((own, tuple(b for b in self.values if b not in own)) for own in firsts),
        ]
        #: The first side's share at the fit, for the cuts of an ordered attribute.
        self.fit_shares = np.array(
            [np.nan, *(np.nan if attribute.is_category else attribute.fit_share(own) for own in firsts)]
        )
        self._masks = self.masks([split[side] for side in (0, 1) for split in self.sides])

    def __len__(self) -> int:
        return len(self.sides)

    def masks(self, spans: Sequence[Bands]) -> Floats:
        """By span and band: 1 where the span holds the band."""
        return np.array([[band in span for band in (MISSING, *self.values)] for span in spans], dtype=float)

    def nameable(self, split: int) -> tuple[int, ...]:
        """The sides that an alert may point at. "Any other level" and "present" are no help to a reader."""
        return (0, 1) if split and not self.attribute.is_category else (0,)

    def single(self, histograms: Floats) -> Tables:
        """From rows by batch and band."""
        return Tables((histograms @ self._masks.T).reshape(len(histograms), 2, -1).transpose(1, 0, 2))

    def crossed(self, other: "Splits", tables: Floats) -> Tables:
        """From rows by batch, own band and the other's band. Test `a * len(other) + b` crosses splits a and b."""
        cells = (self._masks @ tables @ other._masks.T).reshape(len(tables), 2, len(self), 2, len(other))
        return Tables(cells.transpose(1, 3, 0, 2, 4).reshape(4, len(tables), -1))
