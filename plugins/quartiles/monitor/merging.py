"""One cause, one finding: the figures that are off in a batch, grouped by what explains them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from quartiles.core.findings import Figure, Finding
from quartiles.core.record import PAIRED_ATTRIBUTES, Record, Slice
from quartiles.monitor.constants import Constants
from quartiles.monitor.detectors.relations import covariances
from quartiles.monitor.figures import RELATIONS, Figures, attributes, topics
from quartiles.monitor.scoring import Scores

#: By attribute, the others that it moves with, the closest first.
Related = dict[str, list[str]]
#: What tells a person most comes first. Figures that are not listed come last.
_CLARITY = (
    "repeated",
    "missing",
    "zero",
    "far_above",
    "far_below",
    "negative",
    "rows",
    "share",
    "mean",
    "mismatches 1",
)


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


def causes(figures: Figures, scores: Scores, related: Related, constants: Constants) -> list[list[Signal]]:
    """Each cause's signals. The first is its lead: the clearest of the strong ones."""
    signals = [
        _signal(figures.items[p], p, float(scores.scores[p]), related)
        for p in np.flatnonzero(scores.scores >= 1).tolist()
    ]
    groups: list[list[Signal]] = []
    for signal in sorted(signals, key=lambda own: -own.score):
        group = next((group for group in groups if any(_go_together(signal, other) for other in group)), None)
        groups.append([signal]) if group is None else group.append(signal)

    # Rows that are lost or repeated shift the others' shares, and clusters follow whatever else is wrong.
    sizes = [group for group in groups if group[0].topics & {"size", "repeats"}]
    for group in [group for group in groups if group not in sizes]:
        host = sizes[0] if sizes else groups[0]
        is_weak = group[0].score < constants.escalation * host[0].score and not any(s.clarity == 1 for s in group)
        if host is not group and ((sizes and is_weak) or not group[0].topics):
            host += groups.pop(groups.index(group))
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
    is_related = bool(lead.reach & {*opening.topics}) or (opening.kind == "volume" and lead.clarity > 5)
    return is_related and lead.score < constants.escalation * max(opening.score, 1)


def _signal(figure: Figure, place: int, score: float, related: Related) -> Signal:
    own, names = frozenset(topics(figure)), attributes(figure)
    if figure.measure == "discoveries":
        names = tuple(related)
    elif figure.measure in (*RELATIONS, "mean", "band share"):
        names = (*names, *related[names[0]])
    is_missing = figure.rows.condition == "missing"
    reach = own | {f"{kind}:{name}" for name in names for kind in ("values", "missing") if not is_missing}
    return Signal(figure, place, score, own, reach | ({"size", "repeats"} if own & {"size", "repeats"} else set()))


def _go_together(signal: Signal, other: Signal) -> bool:
    """`other` is the stronger. Values that go missing in one batch are taken to do so for one reason."""
    where = signal.figure.rows.where
    if where and where == other.figure.rows.where:
        return True
    are_missing = signal.figure.rows.condition == other.figure.rows.condition == "missing"
    return are_missing or bool(signal.reach & other.topics or (other.reach & signal.topics and other.clarity > 5))


def _led(group: list[Signal]) -> list[Signal]:
    enough = min(max(signal.score for signal in group) / 3, 1.5)
    return sorted(group, key=lambda s: (s.score < enough, s.clarity, s.figure.rows.where is not None, -s.score))


def odd_slice(cause: Sequence[Signal], figures: Figures, scores: Scores, constants: Constants) -> Slice | None:
    """The slice whose size or values are far more off than those of any other slice of its column."""
    lead, evidence = cause[0], dict[Slice, float]()
    disturbed = figures.disturbed_by(tuple(sorted({topic for s in cause for topic in s.topics})))
    is_wanted = figures.is_size if lead.topics == {"size"} else disturbed & ~figures.is_size
    for place in np.flatnonzero(is_wanted & figures.is_sliced & (np.abs(scores.deviations) > 1)).tolist():
        figure, deviation = figures.items[place], float(scores.deviations[place])
        assert figure.rows.where
        # When one slice moves, the others seem to move the opposite way. The true one moves the whole batch with it.
        twin = (
            Figure("rows", figure.rows) if figure.measure == "share" and not figure.rows.condition else figure.of_batch
        )
        whole = scores.deviations[figures.places[twin]] if twin in figures.places else 0.0
        if figure.measure == "rows" or deviation * figures.side[place] < 0 or whole * np.sign(deviation) < -1:
            continue
        if lead.topics == {"size"} and whole * np.sign(deviation) < 1:
            continue
        evidence[figure.rows.where] = max(evidence.get(figure.rows.where, 0), abs(deviation))
    if not evidence:
        return lead.figure.rows.where
    best = max(evidence, key=evidence.__getitem__)
    rival = max(
        (value for where, value in evidence.items() if where.column == best.column and where != best), default=0
    )
    is_alone = evidence[best] >= max(constants.slice_deviations, constants.slice_lead * rival)
    return best if is_alone or all(signal.figure.rows.where == best for signal in cause) else None
