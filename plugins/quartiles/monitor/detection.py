"""What is wrong with a batch, given the record of the batches before it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from quartiles.core.findings import Figure, Finding, Incident
from quartiles.core.policy import Policy
from quartiles.core.record import Record
from quartiles.monitor.constants import DEFAULTS, Constants
from quartiles.monitor.counting import selected_rows
from quartiles.monitor.describing import Describer
from quartiles.monitor.detectors import DETECTORS
from quartiles.monitor.detectors.clusters import is_new
from quartiles.monitor.drifting import Drifts
from quartiles.monitor.figures import Figures
from quartiles.monitor.merging import causes, is_explained, related_attributes
from quartiles.monitor.requests import first_discovery, has_been_quiet, requested
from quartiles.monitor.retesting import can_count, retest
from quartiles.monitor.scoring import Scorer
from quartiles.monitor.series import Batches, Context, Detector
from quartiles.monitor.words import headline


class Monitor:
    """Finds faults in the entries of one record. Make one for a run: it keeps what it learned from each entry.

    `scans` is how many monitors share the false alarm rate: with `by_group`, one for each group and one for all rows.
    """

    def __init__(
        self,
        record: Record,
        policy: Policy,
        *,
        group: str | None = None,
        scans: int = 1,
        constants: Constants = DEFAULTS,
        detectors: Sequence[Detector] = DETECTORS,
    ) -> None:
        self.record, self.policy, self.group, self.scans = record, policy, group, scans
        constants = constants if group is None else constants.for_groups()
        self.context, self.constants, self.detectors = Context(record, policy, constants), constants, detectors

    def detect(self, entry: int, incidents: Sequence[Incident] = (), recount: Record | None = None) -> list[Finding]:
        """One finding for each cause in the entry that no open incident explains: each should open an alert.

        `incidents` are the alerts that are open, or ended within the record, after the retests of this entry.
        `recount`, a record of one entry, is judged in the entry's place, on the record of the entries before it.
        """
        recount = recount.with_slices(self.record.followed_slices(entry)) if recount else None
        still_open = [incident.finding for incident in incidents if incident.ended is None]
        found = self._causes(entry, incidents, recount)
        is_calm = not any(own.topics and own.kind != "volume" for own in (*found, *still_open))
        if is_calm and not found and self.context.learned(has_been_quiet)[entry]:
            batch = self._batch(entry, recount)
            found += [first_discovery(batch)] if is_new(batch).any() else []
        if is_calm and self.group is None and not any(own.kind == "boundary_drift" for own in still_open):
            found += self._drift(entry, incidents)
        if self.policy.watch or self.policy.every_new_cluster or self.policy.every_rare_cluster:
            figures, regions = {own.expectation.figure for own in still_open}, {own.rows.region for own in found}
            wanted = (own for own in requested(self._batch(entry, recount)) if own.expectation.figure not in figures)
            found += [own for own in wanted if own.kind == "watched" or own.rows.region not in regions]
        return [self._in_group(finding) for finding in found]

    def retest(self, finding: Finding, entry: int, recount: Record | None = None) -> Finding:
        """The finding that opened an alert, held to the same expectation in this entry or in its `recount`.

        The result has the batch's own rows and words, and a `state`. Where `finding.needs_version`, a batch that
        was counted under another version gives `unknown`: pass a `recount` under `finding.version`.
        """
        if finding.topics:
            later = retest(finding, self._batch(entry, recount), lambda figure: self._measure(figure, entry, recount))
            return self._in_group(later) if later.state == "wrong" else later
        if finding.kind == "boundary_drift":
            drifts = self._drifts.at(entry) if self.record.versions[entry] == finding.version else {}
            lasting = {name: drift for name, drift in drifts.items() if drift.gap > self.constants.drift / 2}
            wanted = [self._drifts.finding(entry, lasting)] if lasting else []
        else:
            current = self._batch(
                entry, recount if recount and recount.grid.version == self.record.grid.version else None
            )
            wanted = [own for own in requested(current) if own.kind == finding.kind and _is_same_rule(own, finding)]
        if wanted:
            return self._in_group(wanted[0])
        batch = self._batch(entry, recount)
        observed = int(selected_rows(batch.record, finding.rows)[0]) if can_count(finding, batch.record) else 0
        expected = float(finding.expectation.share * batch.record.rows[0])
        return replace(
            finding, label=finding.headline, observed=observed, expected=expected, misplaced=0.0, state="right"
        )

    def note(self, entry: int) -> str | None:
        """Why the entry could not be judged in full, if so."""
        earlier = np.count_nonzero(self.record.rows[max(entry - self.context.times.errors, 0) : entry])
        needed = self.context.times.warm_up + 1
        if self.context.calendar.has_holiday[entry]:
            return (
                "A holiday: its size is not judged, and only strong changes alert."
                if self.context.times.cycles
                else None
            )
        if earlier >= needed or not self.record.rows[entry]:
            return None
        return (
            f"Too little history to judge in full: {earlier} of the {needed} earlier batches needed. "
            "Only blatant changes and watched patterns can alert."
        )

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(Figures(self.context, self.detectors), self.policy.false_alarm_rate / self.scans)

    @cached_property
    def _drifts(self) -> Drifts:
        return Drifts(self.record, self.policy)

    def _batch(self, entry: int, recount: Record | None) -> Batches:
        return Batches(recount or self._as_seen_from(entry, [entry]), np.array([entry]), self.context)

    def _as_seen_from(self, entry: int, entries: Sequence[int] | NDArray[np.intp]) -> Record:
        return self.record.take(entries).with_slices(self.record.followed_slices(entry))

    def _causes(self, entry: int, incidents: Sequence[Incident], recount: Record | None) -> list[Finding]:
        scorer = self._scorer
        scores = scorer.score(entry, incidents, recount)
        if scores.scores.max() < 1:
            return []
        known = [own.finding for own in incidents if own.finding.topics and scorer.span(own).end > entry]
        usual = self._as_seen_from(entry, scorer.ordinary_entries(entry))
        related = related_attributes(usual, self.constants)
        describer, found = Describer(self._batch(entry, recount), usual, related, scorer, scores), []
        for cause in causes(scorer.figures, scores, related):
            finding = describer.finding(cause)
            if not any(is_explained(cause, finding.where, opening, self.constants) for opening in known):
                found.append(finding)
        return found

    def _drift(self, entry: int, incidents: Sequence[Incident]) -> list[Finding]:
        """Drift opens once a whole window is there, and only by more than the window's incidents could have made."""
        drifts, limit = self._drifts, self.constants.drift
        if drifts.largest[entry] <= limit or entry + 1 < drifts.batches:
            return []
        recent = self.record.batches[entry + 1 - drifts.batches : entry + 1]
        spans = [
            (own.opened, own.ended) for own in incidents if own.finding.topics and own.ended and not own.is_accepted
        ]
        spans = [(start, end) for start, end in spans if end > recent[0]]
        limit += sum(any(start <= batch < end for start, end in spans) for batch in recent) / len(recent)
        drifted = {name: drift for name, drift in drifts.at(entry).items() if drift.exceeds(limit)}
        return [drifts.finding(entry, drifted)] if drifted else []

    def _measure(self, figure: Figure, entry: int, recount: Record | None) -> tuple[float, float]:
        figures = self._scorer.figures
        is_tested = figure in figures.places and figures.is_tested[entry, figures.places[figure]]
        if not is_tested or (recount and recount.grid.version != self.record.grid.version):
            alone = Context(self._batch(entry, recount).record, self.policy, self.constants)
            figures, entry, recount = Figures(alone, self.detectors, keeps_all=True), 0, None
        if figure not in figures.places:
            return 0.0, 0.0
        values, weights = figures.of(entry, recount)
        return float(values[figures.places[figure]]), float(weights[figures.places[figure]])

    def _in_group(self, finding: Finding) -> Finding:
        if self.group is None:
            return finding
        first, *rest = finding.label.split("\n")
        return replace(finding, label="\n".join([headline(f"{self.group}: {first}").removesuffix(": ."), *rest]))


def _is_same_rule(one: Finding, other: Finding) -> bool:
    """An alert of format 1 has no pattern, only its region."""
    return one.expectation.figure == other.expectation.figure or one.rows.region == other.rows.region
