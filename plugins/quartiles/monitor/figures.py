"""The series of all detectors, side by side."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from quartiles.core.findings import Figure
from quartiles.core.record import Floats, Record
from quartiles.monitor.series import Batches, Context, Detector, Series

RELATIONS = ("scatter", "independence", "offset")


class Figures:
    """Arrays by figure, and by entry and figure. Shares come first."""

    def __init__(self, context: Context, detectors: Sequence[Detector], *, keeps_all: bool = False) -> None:
        self.context, self.detectors = context, detectors
        record, least_rows = context.record, context.constants.least_rows
        is_followed = record.is_followed & (context.recent_count(record.every.sizes[:, 1:] >= least_rows) > 0)
        self._slices = list(compress(record.slices, np.any(is_followed, axis=0).tolist()))
        series, values, weights = self._measure(record, np.arange(len(record.batches)))
        listed = [[*own.figures] for own in series]
        figures = [figure for own in listed for figure in own]
        scopes = {where: scope for scope, where in enumerate((None, *record.slices))}
        scope = np.array([scopes[figure.rows.where] for figure in figures])
        is_sliced = scope > 0
        # Most slices of a column with a long tail never have rows enough to be tested.
        has_history = context.recent_count(weights >= least_rows) > context.times.warm_up
        is_tested = _side_by_side(series, "is_tested")
        is_tested[:, is_sliced] &= has_history[:, is_sliced] & is_followed[:, scope[is_sliced] - 1]
        self._kept = np.logical_or(np.any(is_tested, axis=0), keeps_all)
        #: By entry and figure. It follows from that entry and earlier ones alone.
        self.is_tested = is_tested.compress(self._kept, axis=1)
        self.items = [figure for figure, is_kept in zip(figures, self._kept, strict=True) if is_kept]
        self.places = {figure: place for place, figure in enumerate(self.items)}
        self.values, self.weights = values.compress(self._kept, axis=1), weights.compress(self._kept, axis=1)

        def setting(name: str) -> NDArray:
            return np.repeat([getattr(own, name) for own in series], [len(own) for own in listed])[self._kept]

        self.is_share, self.side, self.is_first_news = setting("is_share"), setting("side"), setting("is_first_news")
        self.least_change, self.least_rows = setting("least_change"), setting("least_rows")
        self.is_extreme, self.parts = setting("is_extreme"), setting("parts")
        self.freedom = np.array([getattr(context.constants, f"{tails}_tails") for tails in setting("tails")])
        families = [(figure.measure, figure.rows.condition, figure.rows.where is None) for figure in self.items]
        self.families = np.unique(np.array(families, dtype=str), axis=0, return_inverse=True)[1]
        self.shares, self.is_sliced = slice(int(self.is_share.sum())), is_sliced[self._kept]
        self.is_size = np.array([topics(figure) == {"size"} for figure in self.items])
        self.is_rate = np.array([figure.measure == "rows" for figure in self.items])
        self.needs_version = np.array([figure.needs_version for figure in self.items])
        self.disturbed_by = cache(self._disturbed_by)

    def of(self, entry: int, recount: Record | None) -> tuple[Floats, Floats]:
        """The values and weights of an entry, or of its recount."""
        if recount is None:
            return self.values[entry], self.weights[entry]
        _, values, weights = self._measure(recount, np.array([entry]))
        return values[0, self._kept], weights[0, self._kept]

    def _disturbed_by(self, disturbed: tuple[str, ...]) -> NDArray[np.bool_]:
        """Which figures a cause with these topics may move. Missing values move the others of their attribute too."""
        reached = {*disturbed, *(topic.replace("missing:", "values:", 1) for topic in disturbed)}
        reached |= {"size"} if "repeats" in reached else set()
        has_values = any(topic.startswith("values:") for topic in reached)
        return np.array([bool(topics(f) & reached) or (has_values and is_joint(f)) for f in self.items])

    def _measure(self, record: Record, entries: NDArray[np.intp]) -> tuple[list[Series], Floats, Floats]:
        batches = Batches(record.with_slices(self._slices), entries, self.context)
        series = sorted((own for detect in self.detectors for own in detect(batches)), key=lambda s: not s.is_share)
        values, weights = _side_by_side(series, "values"), _side_by_side(series, "weights")
        return series, np.where(weights > 0, values, 0), weights


def _side_by_side(series: Sequence[Series], name: str) -> NDArray:
    """One of the series' arrays, by entry and figure."""
    arrays = (np.broadcast_to(getattr(own, name), own.values.shape) for own in series)
    return np.hstack([own.reshape(len(own), -1) for own in arrays])


def attributes(figure: Figure) -> tuple[str, ...]:
    return figure.rows.attributes or figure.rows.region.names


def of_all_rows(figure: Figure) -> Figure:
    """The whole batch's counterpart of a slice's figure."""
    return Figure("mean" if figure.measure == "offset" else figure.measure, replace(figure.rows, where=None))


def is_joint(figure: Figure) -> bool:
    """Whether the figure depends on all attributes."""
    return figure.measure in (*RELATIONS, "cluster share", "discoveries")


def topics(figure: Figure) -> set[str]:
    """What the figure is about, in the terms of `Finding.topics`."""
    if figure.rows.condition == "repeated":
        return {"repeats"}
    if figure.measure in ("rows", "share") and not attributes(figure):
        return {"size"}
    return {f"{'missing' if figure.rows.condition == 'missing' else 'values'}:{name}" for name in attributes(figure)}
