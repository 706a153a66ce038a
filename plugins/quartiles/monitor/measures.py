"""What the checks measure: how recent batches stand against the fit, and one version against the one before.

Where the monitor's alerts compare a batch with the batches just before it, these keep the fit as their yardstick.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special, stats

from quartiles.core.grid import Grid
from quartiles.core.markers import marker_codes
from quartiles.core.policy import Policy
from quartiles.core.record import Record
from quartiles.core.regions import marker_expression, pattern_tokens, split_tokens
from quartiles.monitor.constants import DEFAULTS
from quartiles.monitor.drifting import Drift, Drifts

#: What sampling alone gives less often than this is not put down to chance.
CHANCE = 0.001
#: An invalid combination is strong where independent attributes would have put this many rows there.
STRONG_ROWS = 5
DRIFT_COLUMNS = ["drift", "chance_drift", "mendable_drift"]


@dataclass(frozen=True)
class Recent:
    """The latest batches beside those of the fit, all under one version."""

    fit: Record
    #: As many of the latest batches as a recluster would fit on, each as it was last counted.
    history: Record
    policy: Policy
    #: How many of an event table's batches are recent. None for as many as the monitor measures drift on.
    batches: int | None = None

    @property
    def grid(self) -> Grid:
        return self.history.grid

    @property
    def is_entity_table(self) -> bool:
        return self.policy.every is None

    @cached_property
    def counts(self) -> Record:
        """The recent batches."""
        return self.history.take(np.arange(len(self.history.batches))[-self.drifts.batches :])

    @cached_property
    def drifts(self) -> Drifts:
        return Drifts(self.history, self.policy, None if self.is_entity_table else self.batches)

    @cached_property
    def since_fit(self) -> NDArray[np.bool_]:
        """Which of the recent batches the version was not fitted on."""
        return np.array([batch > self.fit.batches[-1] for batch in self.counts.batches])

    @property
    def rows_since_fit(self) -> int:
        return int(self.counts.rows[self.since_fit].sum())

    @property
    def fit_rows(self) -> int:
        return sum(self.grid.attributes[0].band_rows)


def recent_drift(recent: Recent) -> pd.DataFrame:
    """By attribute, the figures of the monitor's `Drift`."""
    drifts = recent.drifts.at(len(recent.history.batches) - 1)
    measured = {name: (drift.gap, drift.chance, drift.mendable) for name, drift in drifts.items()}
    return pd.DataFrame.from_dict(measured, orient="index", columns=DRIFT_COLUMNS)


def has_drifted(measured: pd.DataFrame, limit: float = DEFAULTS.drift) -> pd.Series:
    """Which attributes of `recent_drift` the monitor would call drifted, at this limit."""
    drifts = (
        Drift(gap, chance, mendable, (), 0.0) for gap, chance, mendable in measured[DRIFT_COLUMNS].to_numpy().tolist()
    )
    return pd.Series([drift.exceeds(limit) for drift in drifts], index=measured.index)


def boundary_move(earlier: NDArray[np.float64], later: NDArray[np.float64], spread: float) -> float:
    """The largest move of one attribute's boundaries, in units of the earlier version's `spread`."""
    moved = earlier != later
    with np.errstate(divide="ignore", over="ignore"):
        return float(np.max(np.abs(later[moved] - earlier[moved]) / spread, initial=0))


def cluster_changes(recent: Recent) -> tuple[pd.DataFrame, int]:
    """A row for each cluster, and how many rows chance could have put in all the fit's strong invalid combinations.

    `rows` are the cluster's recent rows, and `invalid_rows` the same where it was a strong invalid combination at the
    fit. `is_filled` and `is_emptied` say that it has left or joined that set, by more than chance explains.
    """
    fit, counts = recent.fit, recent.counts
    known = fit.earlier_markers.union(fit.listed["marker"])
    markers = pd.Index(sorted(known.union(counts.listed["marker"])), dtype=object)
    rows = _listed_rows(counts.markers, markers)
    later_rows = _listed_rows(counts.markers[recent.since_fit[counts.markers["entry"]]], markers)
    is_strong = _independent_rows(recent, markers) >= STRONG_ROWS - 1e-9
    # A batch lists only its largest clusters. One that the fit could have left out must have grown well past that.
    hidden_share = fit.unlisted_limit.sum() / max(fit.rows.sum(), 1)
    was_invalid = is_strong & ~markers.isin(known) & (later_rows >= 2 * hidden_share * recent.rows_since_fit)
    limit = CHANCE / max(is_strong.sum(), 1)
    is_absent = (later_rows == 0) & (not counts.unlisted_limit[recent.since_fit].any())
    changes = {
        "rows": rows,
        "invalid_rows": later_rows.where(was_invalid, 0),
        "is_filled": was_invalid & (_all_on_one_side(later_rows, recent.rows_since_fit, recent.fit_rows) < limit),
        "is_emptied": is_strong & is_absent & (_chance_of_absence(recent, markers) < limit),
    }
    return pd.DataFrame(changes), _chance_rows(recent, markers[is_strong])


def pair_rows(grid: Grid, counts: Record) -> pd.Series:
    """The rows of every pattern that has a marker's tokens for two attributes, and `F` for the others."""
    rows: dict[str, int] = {}
    for (i, j), table in counts.pairs.items():
        for (band, other), size in np.ndenumerate(table.sum(axis=0)):
            tokens = ["F"] * len(grid.attributes)
            tokens[j], tokens[i] = grid.attributes[j].band_tokens[other], grid.attributes[i].band_tokens[band]
            rows["".join(tokens)] = rows.get("".join(tokens), 0) + int(size)
    return pd.Series(rows)


def pattern_rows(grid: Grid, pattern: str, pairs: pd.Series, clusters: pd.Series) -> tuple[int, int]:
    """The least and the most rows that `pattern` can hold, given `pair_rows` and the rows of the listed clusters.

    The two are equal where it restricts up to two attributes, or where every cluster is listed.
    """
    allowed = pattern_tokens(grid, pattern)
    by_pair: dict[tuple[int, ...], list[int]] = {}
    for name, rows in pairs.items():
        tokens = {position: token for position, token in enumerate(split_tokens(str(name))) if token != "F"}
        held_and_all = by_pair.setdefault(tuple(tokens), [0, 0])
        held_and_all[0] += int(rows) * all(token in allowed[position] for position, token in tokens.items())
        held_and_all[1] += int(rows)
    most, total = min(by_pair.values())
    if sum(len(tokens) <= len(a.tokens) for tokens, a in zip(allowed, grid.attributes, strict=True)) <= 2:
        return most, most
    least = int(clusters[clusters.index.str.fullmatch(marker_expression(allowed))].sum())
    return least, max(least, min(most, least + total - int(clusters.sum())))


def _listed_rows(listed: pd.DataFrame, markers: pd.Index) -> pd.Series:
    return listed.groupby("marker")["rows"].sum().reindex(markers, fill_value=0)


def _independent_rows(recent: Recent, markers: pd.Index) -> NDArray[np.float64]:
    """The fit's rows that independent attributes would have given each marker. 0 for a marker with `X`."""
    expected = np.full(len(markers), float(recent.fit_rows))
    for attribute, codes in zip(recent.grid.attributes, marker_codes(recent.grid, markers.tolist()).T, strict=True):
        rows = [sum(attribute.band_rows[band] for band in attribute.bands(token)) for token in attribute.tokens]
        expected *= np.array([*rows, 0])[codes] / recent.fit_rows
    return expected


def _all_on_one_side(found: pd.Series, side: int, other_side: int) -> NDArray[np.float64]:
    """The chance that `found` things, spread at random over both sides, all fall on the first."""
    drawn = np.minimum(found.to_numpy(dtype=float), side)
    ways = special.gammaln(side + 1) - special.gammaln(side - drawn + 1)
    return np.exp(ways - special.gammaln(side + other_side + 1) + special.gammaln(side + other_side - drawn + 1))


def _chance_of_absence(recent: Recent, markers: pd.Index) -> NDArray[np.float64]:
    """For each cluster, the chance that it would have no recent rows if nothing had changed since the fit."""
    if not recent.rows_since_fit:
        return np.ones(len(markers))
    if recent.is_entity_table:
        return _all_on_one_side(_listed_rows(recent.fit.markers, markers), recent.fit_rows, recent.rows_since_fit)
    # Events come in bursts, so batches are counted and not rows. A thin batch counts for less.
    fitted = int(np.count_nonzero(recent.fit.rows))
    later = np.minimum(
        np.count_nonzero(recent.counts.rows[recent.since_fit]), recent.rows_since_fit * fitted / recent.fit_rows
    )
    found = recent.fit.markers["marker"].value_counts().reindex(markers, fill_value=0)
    return _all_on_one_side(found, fitted, int(np.rint(later)))


def _chance_rows(recent: Recent, strong: pd.Index) -> int:
    """After Good and Turing: lone rows that were still finding new clusters as the fit ended tell how many will."""
    if not recent.rows_since_fit:
        return 0
    total, first = np.cumsum(recent.fit.rows), recent.fit.discoveries
    middle = int(np.searchsorted(total, total[-1] / 2))
    lone_rows = ((first["rows"] == 1) & (first["entry"] >= middle) & first["marker"].isin(strong)).sum()
    seen = max(recent.fit.rows[middle:].sum(), 1)
    return int(stats.nbinom.isf(CHANCE, lone_rows + 0.5, seen / (seen + recent.rows_since_fit)))
