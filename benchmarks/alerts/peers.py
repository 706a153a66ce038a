"""Two simple monitors to compare with. Each flags a figure that is 3 standard deviations from its last 90 batches."""

import numpy as np

HISTORY, DEVIATIONS, INLIERS = 90, 3, 0.999


class ZScores:
    """Each column's mean, and its share of missing values."""

    name = "Column z-scores"

    def __init__(self, batches: list[np.ndarray]) -> None:
        self.figures = np.array([self._measure(values) for values in batches])

    def flags(self, entry: int, values: np.ndarray) -> set[int]:
        history = self.figures[max(0, entry - HISTORY) : entry]
        gaps = np.abs(self._measure(values) - np.nanmean(history, axis=0))
        return set(np.flatnonzero(gaps > DEVIATIONS * np.nanstd(history, axis=0, ddof=1) + 1e-9))

    @staticmethod
    def _measure(values: np.ndarray) -> np.ndarray:
        return np.append(np.nanmean(values, axis=0), np.isnan(values).sum(axis=0) / len(values))


class Mahalanobis:
    """The share of complete rows that lie further out than 99.9% of the history's."""

    name = "Mahalanobis outliers"

    def __init__(self, batches: list[np.ndarray]) -> None:
        self.batches = [_complete(values) for values in batches]
        self.fits: dict[int, tuple[np.ndarray, np.ndarray, float, float]] = {}

    def flags(self, entry: int, values: np.ndarray) -> set[int]:
        if entry not in self.fits:
            self.fits[entry] = self._fit([rows for rows in self.batches[max(0, entry - HISTORY) : entry] if len(rows)])
        centre, precision, far, limit = self.fits[entry]
        distances = _distances(_complete(values), centre, precision)
        return {0} if (distances > far).sum() > limit * len(distances) else set()

    @staticmethod
    def _fit(history: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray, float, float]:
        rows, sizes = np.concatenate(history), np.array([len(values) for values in history])
        centre, precision = rows.mean(axis=0), np.linalg.pinv(np.cov(rows.T))
        distances = _distances(rows, centre, precision)
        far = np.quantile(distances, INLIERS)
        shares = np.add.reduceat(distances > far, sizes.cumsum() - sizes, dtype=float) / sizes
        return centre, precision, far, shares.mean() + DEVIATIONS * shares.std(ddof=1)


def _distances(rows: np.ndarray, centre: np.ndarray, precision: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", (rows - centre) @ precision, rows - centre)


def _complete(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values).any(axis=1)]
