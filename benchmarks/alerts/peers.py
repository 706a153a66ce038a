"""Two simple monitors to compare with. Each flags a figure of the batch that is over 3 standard deviations off."""

import numpy as np
from scipy.special import chdtri

HISTORY, DEVIATIONS, OUTLIER_CHANCE = 90, 3, 0.001


def _is_odd(history: np.ndarray, figures: np.ndarray) -> np.ndarray:
    return np.abs(figures - np.nanmean(history, axis=0)) > DEVIATIONS * np.nanstd(history, axis=0, ddof=1) + 1e-9


class ZScores:
    """Each column's mean, and its share of missing values."""

    name = "Column z-scores"

    def __init__(self, batches: list[np.ndarray], warm_up: int) -> None:
        self.figures = np.array([self.measure(values) for values in batches])

    def measure(self, values: np.ndarray) -> np.ndarray:
        means = np.ma.masked_invalid(values).mean(axis=0).filled(np.nan) if len(values) else None
        return (
            np.full(2 * values.shape[1], np.nan) if means is None else np.append(means, np.isnan(values).mean(axis=0))
        )

    def flags(self, entry: int, values: np.ndarray) -> set[int]:
        return set(np.flatnonzero(_is_odd(self.figures[max(0, entry - HISTORY) : entry], self.measure(values))))


class Mahalanobis(ZScores):
    """The share of complete rows beyond the 99.9% ellipsoid of the warm-up's rows."""

    name = "Mahalanobis outliers"

    def __init__(self, batches: list[np.ndarray], warm_up: int) -> None:
        fitted = _complete(np.concatenate(batches[:warm_up]))
        self.centre, self.precision = fitted.mean(axis=0), np.linalg.pinv(np.cov(fitted.T))
        super().__init__(batches, warm_up)

    def measure(self, values: np.ndarray) -> np.ndarray:
        offsets = _complete(values) - self.centre
        distances = ((offsets @ self.precision) * offsets).sum(axis=1)
        return np.array([np.mean(distances > chdtri(len(self.centre), OUTLIER_CHANCE)) if len(offsets) else np.nan])


def _complete(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values).any(axis=1)]
