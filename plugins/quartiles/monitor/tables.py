"""The three shapes of count that the monitor tests, behind one interface.

Each has one *ratio* that stays put on ordinary batches: a rate, odds or an odds ratio. It is estimated as a sum of
`hits` over a sum of `chances`, and implies an expected count for every cell. Arrays are by batch and then by test.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Positions = NDArray[np.intp]
TINY = 1e-9
#: How each cell moves when the first gains a row and the totals stay.
SIGNS = np.array([1.0, -1.0, -1.0, 1.0])


@dataclass(frozen=True)
class Tables:
    """`cells` has a first axis of 1 (a count, with its `exposure`), 2 (a split of the rows) or 4 (two splits crossed).

    A crossed table is judged given its batch's own margins, so it moves only if the two attributes relate differently.
    """

    cells: Floats
    exposure: Floats | None = None

    @staticmethod
    def of_share(rows: NDArray[np.int64], totals: NDArray[np.int64]) -> "Tables":
        """One test: some of each batch's rows against the rest."""
        return Tables(np.stack([rows, totals - rows])[:, :, None].astype(float))

    @staticmethod
    def joined(parts: list["Tables"]) -> "Tables":
        """The tests of several splits or crossed tables, side by side."""
        return Tables(np.concatenate([part.cells for part in parts], axis=2))

    def summed(self, weights: Floats) -> "Tables":
        """One batch for each row of `weights`."""
        return Tables(weights @ self.cells, None if self.exposure is None else weights @ self.exposure)

    def take(self, batches: slice | Positions, tests: slice | Positions = slice(None)) -> "Tables":
        exposure = None if self.exposure is None else self.exposure[batches][:, tests]
        return Tables(self.cells[:, batches][:, :, tests], exposure)

    def spliced(self, breaks: Positions) -> "Tables":
        """Move all batches up to each of `breaks` by the step that follows it, so that the step vanishes."""
        cells = self.cells.copy()
        exposure = None if self.exposure is None else self.exposure.copy()
        for values in cells if exposure is None else (*cells, exposure):
            for last in breaks:
                values[: last + 1] = np.maximum(values[: last + 1] + values[last + 1] - values[last], 0)
        return Tables(cells, exposure)

    def terms(self, prior: Floats | float) -> tuple[Floats, Floats]:
        """Hits and chances, with `prior` rows added to each cell so that nothing is held impossible."""
        cells = self.cells + prior
        if self.exposure is not None:
            return cells[0], self.exposure + TINY
        if len(cells) == 2:
            return cells[0], cells[1]
        total = cells.sum(axis=0)  # Mantel and Haenszel's weights
        return cells[0] * cells[3] / total, cells[1] * cells[2] / total

    def expect(self, ratio: Floats) -> Floats:
        """The first cell's expected count."""
        if self.exposure is not None:
            return ratio * self.exposure
        if len(self.cells) == 2:
            return (self.cells[0] + self.cells[1]) * ratio / (1 + ratio)
        both, first_only, second_only, neither = self.cells
        product = ratio * ((both + first_only) * (both + second_only))
        linear = neither - both + ratio * (2 * both + first_only + second_only)
        root = np.sqrt(np.maximum(linear * linear + 4 * (1 - ratio) * product, 0))
        return np.where(product > 0, 2 * product / np.maximum(linear + root, 1e-300), 0)

    def shifted(self, rows: Floats) -> Floats:
        """Every cell, had the first held `rows` more."""
        return np.maximum(self.cells + SIGNS[: len(self.cells), None, None] * rows, TINY)

    def variance(self, expected: Floats) -> Floats:
        """Of the first cell, from counting alone."""
        return 1 / (1 / self.shifted(expected - self.cells[0])).sum(axis=0)

    def deviance(self, expected: Floats) -> Floats:
        """The likelihood-ratio statistic, with half a row taken off the difference since counts are whole."""
        gap = expected - self.cells[0]
        return deviance(self.shifted(np.clip(gap, -0.5, 0.5)), self.shifted(gap)).sum(axis=0)


def deviance(observed: Floats, expected: Floats) -> Floats:
    """Each cell's part of the likelihood-ratio statistic."""
    return np.maximum(2 * (observed * np.log(np.maximum(observed, TINY) / expected) - observed + expected), 0)
