"""From a cause to a finding: its rows, its slice, its words and its harm."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from quartiles.core.alerts import Kind, Severity
from quartiles.core.findings import Expectation, Figure, Finding, Selection
from quartiles.core.record import Record, Slice, terms
from quartiles.core.regions import Region, pattern_region
from quartiles.monitor import words
from quartiles.monitor.counting import selected_rows, share_of
from quartiles.monitor.detectors.clusters import is_new
from quartiles.monitor.detectors.mismatches import unlikely_combinations
from quartiles.monitor.detectors.volume import batch_exposure
from quartiles.monitor.figures import RELATIONS, attributes, of_all_rows, topics
from quartiles.monitor.locating import as_regions, fullest_region, holding_slice, with_region
from quartiles.monitor.merging import Related, Signal, odd_slice
from quartiles.monitor.scoring import Scorer, Scores
from quartiles.monitor.series import TRIALS, Batches


@dataclass(frozen=True)
class Describer:
    """For one batch. `usual` holds its latest ordinary predecessors."""

    batch: Batches
    usual: Record
    related: Related
    scorer: Scorer
    scores: Scores

    def finding(self, cause: Sequence[Signal]) -> Finding:
        record, constants = self.batch.record, self.batch.constants
        first = self._widened(self._behind_repeats(cause[0]))
        cause = cause if first == cause[0] else [first, *cause]
        where, remark = self._where(cause)
        lead = self._lead(cause, where)
        where = where or self._own_slice(lead)
        rows, expectation = self._rows(lead, where)
        observed, expected = int(selected_rows(record, rows)[0]), expected_rows(self.batch, rows, expectation)
        is_whole_slice = bool(expectation.names and rows.where and not rows.condition)
        misplaced = observed if is_whole_slice else abs(observed - expected)
        leaders = [signal for signal in cause if not signal.is_follower] or cause
        named = {topic for signal in leaders for topic in signal.topics}
        disturbed = tuple(sorted(named or {f"values:{name}" for name in record.grid.names}))
        others = sorted(
            {name for s in cause if s.is_plain or s.figure.measure == "mean" for name in attributes(s.figure)}
            - {*attributes(lead.figure)}
        )
        kind, score = self._kind(lead.figure, rows, observed, expected), max(signal.score for signal in cause)

        is_harmful = misplaced >= max(constants.critical_share * record.rows[0], constants.critical_rows)
        is_critical = observed <= expected / 2 if kind == "volume" else is_harmful and (lead.is_plain or score >= 2)
        severity: Severity = "critical" if is_critical else "warning"
        found = Finding(
            kind,
            severity,
            "",
            record.grid.version,
            rows,
            observed,
            expected,
            expectation,
            where,
            misplaced,
            score,
            disturbed,
        )
        lines = [label(found, record), remark, f"{', '.join(others)} changed too." if others else ""]
        return replace(found, label="\n".join(filter(None, lines)))

    def _behind_repeats(self, lead: Signal) -> Signal:
        """Rows that have lost their values look alike. If there are enough of them, they are the cause of repeats."""
        if lead.figure.rows.condition != "repeated":
            return lead
        record, deviations = self.batch.record, self.scores.deviations
        figures = [own for own in self.scorer.figures.items if own.rows.condition == "missing" and not own.rows.where]
        figure = max(figures, key=lambda own: deviations[self.scorer.figures.places[own]], default=lead.figure)
        missing, repeated = (
            selected_rows(record, rows)[0] - self._usual_share(rows) * record.rows[0]
            for rows in (figure.rows, lead.figure.rows)
        )
        if missing < max(repeated, 1):
            return lead
        return replace(lead, figure=figure, place=self.scorer.figures.places[figure], topics=frozenset(topics(figure)))

    def _widened(self, lead: Signal) -> Signal:
        """A slice's count yields to the whole batch's, if that is off too and the slice holds only a part of it."""
        rows, whole = lead.figure.rows, of_all_rows(lead.figure)
        if not (lead.is_plain and rows.where):
            return lead
        place, constants = self.scorer.figures.places[whole], self.batch.constants
        held = holding_slice(self.batch.record, self.usual, whole.rows, constants)
        if self.scores.deviations[place] < constants.lasting_deviations or (held and held[0] == rows.where):
            return lead
        return replace(lead, figure=whole, place=place)

    def _where(self, cause: Sequence[Signal]) -> tuple[Slice | None, str]:
        """Rows that can be counted by slice say where they are. Otherwise the slices' own figures do."""
        lead, constants = cause[0].figure, self.batch.constants
        held = holding_slice(self.batch.record, self.usual, lead.rows, constants)
        if held and lead.rows.where in (None, held[0]):
            return held[0], words.slice_share_words(held[1], held[2], held[0])
        if cause[0].is_plain:
            return lead.rows.where, ""
        sizes = dict(zip(self.batch.record.slices, self.batch.sizes[0, 1:].tolist(), strict=True))
        where = odd_slice(cause, self.scorer.figures, self.scores, sizes)
        if where and cause[0].topics == {"size"}:
            own, whole = (self._size_change(scope) for scope in (where, None))
            is_part = abs(own) < max(constants.slice_share * abs(whole) * (not lead.rows.where), constants.least_rows)
            if is_part:
                return None, ""
            return where, "" if lead.rows.where or own * whole <= 0 else words.slice_share_words(own, whole, where)
        return where, ""

    def _own_slice(self, lead: Signal) -> Slice | None:
        """What is off in a slice is said of all rows only if they are off in the same way."""
        figure, deviations = lead.figure, self.scores.deviations
        place = self.scorer.figures.places.get(of_all_rows(figure))
        is_general = place is not None and deviations[place] * np.sign(deviations[lead.place]) >= 1
        return None if is_general and figure.measure not in ("rows", "share") else figure.rows.where

    def _size_change(self, where: Slice | None) -> float:
        place = self.scorer.figures.places[Figure("rows", Selection(where=where))]
        return float((self.scores.values[place] - self.scores.expected[place]) * self.scores.weights[place])

    def _lead(self, cause: Sequence[Signal], where: Slice | None) -> Signal:
        """The signal that the finding tells of, and is later tested by."""
        lead, places = cause[0], self.scorer.figures.places
        if lead.topics == {"size"}:
            figure = Figure("rows", Selection(where=where or lead.figure.rows.where))
            is_off = abs(self.scores.deviations[places[figure]]) > self.batch.constants.lasting_deviations
            return (
                replace(lead, figure=figure, place=places[figure])
                if is_off or not self.scores.values[places[figure]]
                else lead
            )
        if lead.is_plain:
            return lead
        # A cluster leads if it holds most of the rows that any count has out of place.
        moved = np.abs(self.scores.values - self.scores.expected) * self.scores.weights
        most = max((moved[s.place] for s in cause if s.figure.measure.endswith("share")), default=0)
        clusters = [s for s in cause if s.figure.measure == "cluster share"]
        if len(clusters) == 1 and moved[clusters[0].place] >= most * 2 / 3:
            return clusters[0]
        own = [s for s in cause if s.figure.rows.where in (None, where) and s.figure.measure != "cluster share"]
        return own[0] if own else lead

    def _rows(self, lead: Signal, where: Slice | None) -> tuple[Selection, Expectation]:
        figure, place, scores, record = lead.figure, lead.place, self.scores, self.batch.record
        value, expected, entry = float(scores.values[place]), float(scores.expected[place]), int(self.batch.entries[0])
        usual = self.scorer.forecaster.usual(entry, place, int(scores.forecasts[place]), expected)
        unit = TRIALS if figure.measure == "rows" else 1
        held = Expectation(figure, usual, value * unit, (value - expected) * unit, float(scores.dispersion[place]))
        if figure.measure in ("rows", "share"):
            is_counted = figure.rows.condition != "less"
            rows = with_region(
                record, replace(figure.rows, where=where or figure.rows.where) if is_counted else figure.rows
            )
            return rows, replace(held, share=self._usual_share(rows))
        if figure.measure.endswith(" share"):
            rows = figure.rows
            name, bands = rows.region.spans[0]
            attribute = record.grid.attributes[record.grid.names.index(name)]
            if figure.measure == "band share" and not attribute.is_category and value + expected > 1:
                rows = Selection(Region(((name, tuple(range(bands[-1] + 1, len(attribute.band_tokens)))),)))
                usual = tuple(1 - share for share in usual)
                expected, value = 1 - expected, 1 - value
            # A band's share is one of the values that are present.
            present = float(share_of(self.batch, rows)[0] / value) if value else 1.0
            usual = tuple(share * present for share in usual)
            return rows, Expectation(
                Figure("share", rows), usual, value * present, (value - expected) * present, held.dispersion
            )

        names = attributes(figure) or record.grid.names[:1]
        if figure.measure == "discoveries" or figure.measure.startswith("mismatches"):
            rows = self._new_clusters() if figure.measure == "discoveries" else self._mismatches(figure)
            found, share = float(share_of(self.batch, rows)[0]), self._usual_share(rows)
            names = names if rows.others else ()
            return rows, Expectation(
                Figure("share", rows), (share,), found, found - share, max(held.dispersion, 1), share, names
            )
        if partners := names[1:] or (self.related[names[0]] if figure.measure in RELATIONS else ()):
            partner, region = self._partner(names[0], partners)
        else:
            partner, region = names[0], fullest_region(record, self.usual, names)[1]
        rows = Selection(where=where) if where else Selection(region)
        if figure.measure.endswith(" value"):
            conditions = ("far_above", "high") if value > expected else ("far_below", "low")
            outer = [with_region(record, Selection(condition=own, attributes=names, where=where)) for own in conditions]
            rows = next((own for own in outer if selected_rows(record, own)[0]), rows)
        return rows, replace(held, share=self._usual_share(rows), names=(names[0], partner))

    def _partner(self, name: str, partners: Sequence[str]) -> tuple[str, Region]:
        found = {partner: fullest_region(self.batch.record, self.usual, (name, partner)) for partner in partners}
        partner = max(found, key=lambda own: found[own][0])
        return partner, found[partner][1]

    def _mismatches(self, figure: Figure) -> Selection:
        record, names = self.batch.record, figure.rows.attributes
        first, second = map(record.grid.names.index, names)
        unlikeliness = self.batch.context.learned(unlikely_combinations)[first, second][self.batch.entries[0]]
        is_unlikely = (unlikeliness > int(figure.measure.split()[-1])) * 1.0
        return as_regions(names, is_unlikely, fullest_region(record, self.usual, names, is_unlikely)[1])

    def _new_clusters(self) -> Selection:
        """The largest of them."""
        new = self.batch.record.listed["marker"][is_new(self.batch)]
        return Selection(pattern_region(self.batch.record.grid, new[0]))

    def _usual_share(self, rows: Selection) -> float:
        return float(selected_rows(self.usual, rows).sum() / max(self.usual.rows.sum(), 1))

    def _kind(self, figure: Figure, rows: Selection, observed: int, expected: float) -> Kind:
        grid, spans = self.batch.record.grid, dict(rows.region.spans)
        if rows.condition == "repeated":
            return "duplicates"
        if figure.measure in ("rows", "share") and not figure.rows.condition:
            return "volume"
        if rows.condition or not spans:
            return "share_shift"
        markers = self.batch.record.listed["marker"][is_new(self.batch)]
        if any(rows.region.within(pattern_region(grid, own)) for own in markers[:50]):
            return "new_cluster"
        if len(spans) > 1 and expected < min(
            observed, self.batch.context.policy.rare_share * self.batch.record.rows[0]
        ):
            return "rare_cluster"
        are_bins = all(
            a.bands(*(a.band_tokens[b] for b in spans[a.name])) == spans[a.name]
            for a in grid.attributes
            if a.name in spans
        )
        return "vanished_cluster" if are_bins and not observed else "share_shift"


def usual_value(batch: Batches, expectation: Expectation) -> float:
    return expectation.usual[batch.context.calendar.periods[batch.entries[0]] % len(expectation.usual)]


def expected_rows(batch: Batches, rows: Selection, expectation: Expectation) -> float:
    """How many of `rows` the batch should have."""
    figure, record = expectation.figure, batch.record
    if figure.measure == "rows":
        # A slice is forecast in rows that count as evidence.
        copies = record.rows[0] / batch.sizes[0, 0] if rows.where and record.rows[0] else 1
        return float(usual_value(batch, expectation) * batch_exposure(batch)[0] * copies)
    if figure.measure != "share" or figure.rows.where != rows.where:
        return float(expectation.share * record.rows[0])
    scope = Selection(where=rows.where if rows.condition else None)
    return float(usual_value(batch, expectation) * selected_rows(record, scope)[0])


def label(finding: Finding, batch: Record, change: float | None = None) -> str:
    """A finding's words in one batch, where its figure is off by `change`."""
    held, rows, grid = finding.expectation, finding.rows, batch.grid
    if not held.names:
        return words.count_words(grid, rows, finding.observed, finding.expected, finding.where)
    change, detail = held.change if change is None else change, ""
    position, where = grid.names.index(held.names[0]), held.figure.rows.where
    if held.figure.measure == "mean" and not grid.group_by and (not where or where in batch.slices):
        count, total = batch.moments[
            0, batch.slices.index(where) + 1 if where else 0, terms(grid).index((position,)), :2
        ]
        now, usual = (
            words.value_of_score(grid.attributes[position], total / max(count, 1) - own) for own in (0, change)
        )
        detail = f": typically {now}, against {usual}" if where == finding.where and count else ""
    measure = "mismatches" if held.figure.measure == "share" else held.figure.measure
    first = words.change_words(measure, (held.names[0], held.names[-1]), held.change > 0, detail, finding.where)
    if not rows.region.spans:
        return first
    return f"{first}\nRows with {words.rows_words(grid, rows)}: {words.against(finding.observed, finding.expected)}."
