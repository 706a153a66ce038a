"""Whether a later batch is right again, against what was expected when a finding was made."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from quartiles.core.findings import Figure, Finding, Selection, State
from quartiles.core.record import Record
from quartiles.monitor.counting import selected_rows, share_of
from quartiles.monitor.describing import expected_rows, label, usual_value
from quartiles.monitor.detectors.duplicates import share_of_copies
from quartiles.monitor.detectors.volume import batch_exposure
from quartiles.monitor.series import TRIALS, Batches, deviations


def retest(finding: Finding, batch: Batches, measure: Callable[[Figure], tuple[float, float]]) -> Finding:
    """`measure` gives the batch's value and weight of a figure that is no count."""
    held, record, constants = finding.expectation, batch.record, batch.constants
    if not can_count(finding, record):
        return replace(finding, state="unknown")
    found: Any
    feared: Any
    figure, usual = held.figure, usual_value(batch, held)
    faulty = usual + held.change
    if figure.measure == "rows":
        exposure, is_distinct = float(batch_exposure(batch)[0]), bool(figure.rows.where) and not batch.is_coarse[0]
        is_known = not figure.rows.where or record.rows[0] > 0
        value = selected_rows(record, figure.rows, distinct=is_distinct)[0] / (exposure or 1)
        faulty = usual * held.found / max(held.found - held.change, 1e-9)
        found, feared = (
            deviations(own / TRIALS, usual / TRIALS, exposure * TRIALS * is_known) for own in (value, faulty)
        )
    elif figure.measure == "share":
        value, rows = share_of(batch, figure.rows)
        if figure.rows == Selection(condition="repeated") and held.share < constants.habit_share:
            # A stuck value is one distinct row, however many copies it has.
            copies = float(share_of_copies(record)[0])
            value = max(value, copies * (copies >= constants.stuck_share / 2))
        found, feared = (deviations(own, usual, rows) for own in (value, np.clip(faulty, 0, 1)))
    else:
        value, rows = measure(figure)
        found, feared = ((own - usual) * np.sqrt(rows) for own in (value, faulty))
    found, feared = (float(own * np.sign(held.change) / held.dispersion) for own in (found, feared))

    has_moved = abs(value - usual) >= constants.lasting_share * abs(faulty - usual)
    is_plain = found >= constants.plain_deviations and abs(value - usual) >= abs(faulty - usual) / 20
    state: State = "right"
    if (has_moved and found >= constants.lasting_deviations) or is_plain:
        state = "wrong"
    elif feared < constants.lasting_deviations or (has_moved and found > 0):
        state = "unknown"
    if finding.has_stopped:
        state = state if value and state == "wrong" else "right" if value else "wrong" if feared > 1 else "unknown"
    if state != "right" and batch.context.calendar.has_holiday[batch.entries[0]]:
        state = "unknown"

    observed, expected = int(selected_rows(record, finding.rows)[0]), expected_rows(batch, finding.rows, held)
    is_whole_slice = bool(held.names and finding.rows == Selection(where=finding.where))
    misplaced = float(observed if is_whole_slice else abs(observed - expected)) * (state == "wrong")
    later = replace(finding, observed=observed, expected=expected, misplaced=misplaced, state=state)
    if state != "wrong":
        return replace(later, label=finding.headline)
    is_critical = observed <= expected / 2 if finding.kind == "volume" else False
    is_critical |= bool(finding.rows.condition) and misplaced >= max(
        constants.critical_share * record.rows[0], constants.critical_rows
    )
    return replace(
        later, label=label(later, record, value - usual), severity="critical" if is_critical else finding.severity
    )


def can_count(finding: Finding, record: Record) -> bool:
    """Whether the finding's rows and figure mean the same in this record."""
    names = {*finding.rows.attributes, *finding.rows.region.names, *finding.expectation.names}
    is_own_version = record.versions[0] == finding.version == record.grid.version
    return names <= {*record.grid.names} and (is_own_version or not finding.needs_version)
