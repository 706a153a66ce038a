"""One cause, one finding: the figures that are off in a batch, grouped by what explains them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import cast

import numpy as np

from quartiles.core.findings import Figure, Finding
from quartiles.core.record import PAIRED_ATTRIBUTES, Record, Slice
from quartiles.monitor.constants import Constants
from quartiles.monitor.detectors.relations import covariances
from quartiles.monitor.figures import RELATIONS, Figures, attributes, of_all_rows, topics
from quartiles.monitor.scoring import Scores

#: By attribute, the others that it moves with, the closest first.
Related = dict[str, list[str]]
#: What tells a person most comes first. Figures that are not listed come last.
_COUNTS = ("missing", "zero", "repeated", "far_above", "far_below", "negative", "rows", "share")
_CLARITY = (*_COUNTS, "mean", "highest value", "lowest value", "mismatches 1")


@dataclass(frozen=True)
class Signal:
    """A figure that is off by enough to alert."""

    figure: Figure
    place: int
    score: float
    #: What it is about, and what else may be behind it.
    topics: frozenset[str]
    reach: frozenset[str]

    @property
    def clarity(self) -> int:
        name = self.figure.rows.condition or self.figure.measure
        return _CLARITY.index(name) if name in _CLARITY else len(_CLARITY)

    @property
    def is_follower(self) -> bool:
        """Whether it follows whatever is wrong with any of its attributes, and so never makes two causes one."""
        return self.figure.measure in ("cluster share", "discoveries", "gap")

    @property
    def is_plain(self) -> bool:
        """Whether it counts rows that are wrong in themselves, which no other change explains."""
        return self.figure.rows.condition not in (None, "less")


def related_attributes(usual: Record, constants: Constants) -> Related:
    """A category, and an attribute without moments, is taken to be related to all."""
    names = usual.grid.names
    paired = [a.name for a in usual.grid.attributes if not a.is_category][:PAIRED_ATTRIBUTES]
    rows, _, covariance = covariances(usual)
    pooled = np.median(covariance[rows[:, 0] > 2, 0], axis=0) if (rows[:, 0] > 2).any() else np.eye(len(paired))
    deviations = np.sqrt(np.abs(np.diag(pooled)) + 1e-12)
    closeness = np.full((len(names), len(names)), constants.related)
    closeness[np.ix_(*[[names.index(name) for name in paired]] * 2)] = np.abs(pooled / np.outer(deviations, deviations))
    return {
        name: [
            names[j]
            for j in np.argsort(-closeness[i], kind="stable")
            if j != i and closeness[i, j] >= constants.related
        ]
        for i, name in enumerate(names)
    }


def causes(figures: Figures, scores: Scores, related: Related) -> list[list[Signal]]:
    """Each cause's signals. The first is its lead: the clearest of the strong ones."""
    signals = [
        _signal(figures.items[p], p, float(scores.scores[p]), related)
        for p in np.flatnonzero(scores.scores >= 1).tolist()
    ]
    groups: list[list[Signal]] = []
    for signal in sorted(signals, key=lambda own: (own.is_follower, own.figure.rows.where is not None, -own.score)):
        joined = [group for group in groups if any(_go_together(signal, other) for other in group)]
        joined = joined[:1] if signal.is_follower or signal.figure.rows.where else joined
        groups = [group for group in groups if group not in joined] + [[*chain(*joined), signal]]
    return [_led(group) for group in groups]


def is_explained(cause: Sequence[Signal], where: Slice | None, opening: Finding, constants: Constants) -> bool:
    """Whether an open alert, which `opening` opened, already tells of this cause."""
    lead = cause[0]
    if opening.expectation.figure in (signal.figure for signal in cause) and lead.topics <= {*opening.topics}:
        return True
    if where and opening.where and where.column == opening.where.column and where != opening.where:
        return False
    if lead.topics == {"size"}:
        is_whole = not opening.where and lead.figure.measure == "rows"
        return bool({"size", "repeats"} & {*opening.topics}) and (is_whole or where == opening.where)
    # A fault makes related figures restless, so they must be further off than it was itself.
    is_restless = not lead.is_plain and any(topic.startswith("values:") for topic in lead.reach & {*opening.topics})
    limit = constants.aftershock * (max(opening.score, 1) if is_restless else 1)
    is_related = bool((lead.topics if lead.is_plain else lead.reach) & {*opening.topics})
    return is_related and max(signal.score for signal in cause) < limit


def _signal(figure: Figure, place: int, score: float, related: Related) -> Signal:
    """Rows that are lost or repeated can move any figure, and missing values those of their attribute."""
    own, names = frozenset(topics(figure)), attributes(figure)
    if figure.measure == "discoveries":
        names = tuple(related)
    elif figure.measure in (*RELATIONS, "mean", "band share"):
        names = (*names, *related[names[0]])
    reach = {"size", "repeats", *(f"{kind}:{name}" for name in names for kind in ("values", "missing"))}
    if own == {"size"} and figure.rows.where:
        # A slice is counted in distinct rows, and rows that lose their values become alike.
        reach |= {f"missing:{name}" for name in related}
    return Signal(figure, place, score, own, frozenset(reach))


def _go_together(signal: Signal, other: Signal) -> bool:
    """Whether one cause may be behind both.

    Values that go missing in one batch are taken to do so for one reason, and their rows then look alike.
    """
    if signal.figure.rows.where and signal.figure.rows.where == other.figure.rows.where:
        return True
    conditions = {signal.figure.rows.condition, other.figure.rows.condition}
    if conditions <= {"missing", "repeated"} or conditions == {"zero", "repeated"} or signal.topics & other.topics:
        return True
    return any(not one.is_plain and one.reach & two.topics for one, two in ((signal, other), (other, signal)))


def _led(group: list[Signal]) -> list[Signal]:
    enough = min(max(signal.score for signal in group) / 3, 1.5)
    return sorted(group, key=lambda s: (s.score < enough, s.clarity, s.figure.rows.where is not None, -s.score))


def odd_slice(cause: Sequence[Signal], figures: Figures, scores: Scores, sizes: Mapping[Slice, float]) -> Slice | None:
    """The slice whose size or values are far more off than those of any other slice of its column."""
    constants, is_size = figures.context.constants, cause[0].topics == {"size"}
    disturbed = figures.disturbed_by(tuple(sorted({topic for signal in cause for topic in signal.topics})))
    is_wanted = figures.is_size & ~figures.is_rate if is_size else disturbed & ~figures.is_size
    has_outliers = any(figures.is_extreme[signal.place] for signal in cause)
    evidence: dict[Slice, float] = {}
    for place in np.flatnonzero(is_wanted & figures.is_sliced & (np.abs(scores.deviations) > 1)).tolist():
        figure, deviation = figures.items[place], float(scores.deviations[place])
        where = cast(Slice, figure.rows.where)
        # When one slice moves, the others seem to move the opposite way. Only the true one moves the total with it.
        twin = Figure("rows", figure.rows) if is_size else of_all_rows(figure)
        total = scores.deviations[figures.places[twin]] * np.sign(deviation) if twin in figures.places else 0.0
        # A stray row or two lie in some slice by chance, and move its scatter and its mean.
        if twin.measure == "scatter":
            are_strays = has_outliers or sizes[where] < constants.slice_rows
        else:
            are_strays = twin.measure == "mean" and _is_moved_by_few(figure, figures, scores)
        if deviation * figures.side[place] >= 0 and total >= (1 if is_size else -1) and not are_strays:
            evidence[where] = max(evidence.get(where, 0), abs(deviation))
    if not evidence:
        return cause[0].figure.rows.where if is_size else None

    # A fault that is in every slice shows most in the largest, so a smaller rival that is off is scaled up to it.
    best = max(evidence, key=evidence.__getitem__)
    rivals = [
        own * (max(sizes[best] / max(sizes[where], 1), 1) ** 0.5 if own > constants.slice_deviations else 1)
        for where, own in evidence.items()
        if where.column == best.column and where != best
    ]
    is_alone = evidence[best] >= max(constants.slice_deviations, constants.slice_lead * max(rivals, default=0))
    return best if is_alone or all(signal.figure.rows.where == best for signal in cause) else None


def _is_moved_by_few(figure: Figure, figures: Figures, scores: Scores) -> bool:
    """Whether a slice's values have scattered by more than they have moved."""
    scatter, offset = (figures.places.get(Figure(measure, figure.rows)) for measure in ("scatter", "offset"))
    if scatter is None or offset is None or scores.deviations[scatter] < figures.context.constants.lasting_deviations:
        return False
    return bool(abs(scores.values[offset] - scores.expected[offset]) < np.exp(scores.values[scatter]))
