"""Whether batches that were already judged have changed beyond the table's habit. One `restated` alert says so."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from quartiles.core.alerts import Alert, Restatement, Tracking
from quartiles.core.findings import Finding
from quartiles.core.history import History
from quartiles.monitor.habits import rewritten_rows
from quartiles.monitor.lifecycle import Lifecycle
from quartiles.monitor.restating_words import restated_finding

#: A batch is rewritten if this share of its rows, this many, and this multiple of the habit lost or changed a value.
REWRITTEN_SHARE, REWRITTEN_ROWS, TIMES_HABIT = 0.05, 10, 2
#: Until the recent batches have been counted again this often, the table's habit is not known.
RECOUNTS_TO_LEARN = 3
#: Older rows may come or go unreported up to this share of the table.
OLDER_SHARE = 0.01


def examine_changes(lifecycle: Lifecycle, entry: int) -> Alert | None:
    """The event, if any, that changes to the source add to the verdict on `entry`, which is the latest batch."""
    history = lifecycle.history
    if not lifecycle.policy.every or not (history.recounted or history.size.older_change):
        return None
    for alert in lifecycle.open:
        if alert.state and alert.state.restatement:
            return _follow(lifecycle, alert, alert.state, alert.state.restatement, entry)
    found, lead = _compare(lifecycle, Restatement(history.build_id))
    found = replace(found, older_rows=_older_rows(lifecycle, 0))
    return lifecycle.begin(restated_finding(history, found, lead), entry, found) if found.stands else None


def _follow(lifecycle: Lifecycle, alert: Alert, state: Tracking, before: Restatement, entry: int) -> Alert | None:
    """The open alert grows, shrinks or resolves. None if it stands as it did."""
    history, lead = lifecycle.history, state.opening if state.opening.topics else None
    # After a recluster, the version that the alert opened under still has the record from before the change.
    original = next((own for own in history.earlier_versions.values() if own.build_id == before.build_id), history)
    is_comparable = original.build_id == before.build_id or not before.batches
    if is_comparable:
        past = list(lifecycle.alerts.values())
        judged = lifecycle if original is history else Lifecycle(original, lifecycle.policy, past)
        after, newest = _compare(judged, replace(before, build_id=original.build_id))
        lead = lead or newest
    else:
        after = replace(before, batches=()) if _is_undone(lifecycle, before, lead) else before
    after = replace(after, older_rows=_older_rows(lifecycle, before.older_rows))

    if (after.batches, after.older_rows) == (before.batches, before.older_rows):
        return None
    if after.stands:
        alert = replace(alert, state=replace(state, opening=lead or state.opening, restatement=after))
    if not is_comparable and (after.batches or not after.stands):
        return lifecycle.repeat(alert, entry, "ongoing" if after.stands else "resolved")
    if after.stands:
        return lifecycle.update(alert, restated_finding(original, after, lead), entry, "ongoing")
    mended = restated_finding(original, replace(before, older_rows=0), lead)
    return lifecycle.update(alert, replace(mended, state="right", misplaced=0.0), entry, "resolved")


def _compare(lifecycle: Lifecycle, before: Restatement) -> tuple[Restatement, Finding | None]:
    """Judge again each batch that has been counted again; the others stand. Also give the most harmful finding."""
    history, habits, batches = lifecycle.history, lifecycle.habits, lifecycle.history.record.batches
    entries = sorted((history.recounted & history.changed) - _rolled_off(history))
    findings = {
        entry: [own for own in lifecycle.new_findings(entry) if not habits.explain(own, entry)] for entry in entries
    }
    recent_rows = history.record.rows[max(history.start - history.lookback - 1, 0) : history.start]
    most = max(np.count_nonzero(recent_rows) / 2, 2)
    rewritten = _rewritten(lifecycle, entries)
    # Before the habit is known, only a widespread rewrite is news, and not one that follows an accepted one.
    has_accepted = any(alert.restatement and alert.status == "accepted" for alert in lifecycle.alerts.values())
    if history.earlier_recounts < RECOUNTS_TO_LEARN and not before.batches and (has_accepted or len(rewritten) < most):
        rewritten = set()
    changed = {batches[entry] for entry in entries if findings[entry] or entry in rewritten}

    # A batch that is too old to be read again keeps the alert open only while no newer one can tell.
    oldest = batches[max(history.start + 1 - lifecycle.policy.history, 0)]
    telling = [batch for batch in before.batches if batch >= oldest] or before.batches
    standing = {batch for batch in telling if history.entries.get(batch) not in history.recounted}
    after = replace(before, batches=tuple(sorted(changed | standing)))
    after = replace(after, is_widespread=before.is_widespread or len(changed) >= most)
    return after, max(chain(*findings.values()), key=lambda finding: finding.misplaced, default=None)


def _rewritten(lifecycle: Lifecycle, entries: Sequence[int]) -> set[int]:
    """Two counts of the same rows have no sampling error, so this sees changes that no detector could."""
    history, habits = lifecycle.history, lifecycle.habits
    if not entries:
        return set()
    rows = rewritten_rows(history.record, history.latest)
    shares = np.maximum(REWRITTEN_SHARE, TIMES_HABIT * habits.rewritten_shares)
    is_over = rows >= np.maximum(REWRITTEN_ROWS, shares * history.record.rows[:, None])
    return {entry for entry in entries if is_over[entry].any() and not habits.is_alerted(entry)}


def _rolled_off(history: History) -> set[int]:
    """The batches that lost rows because the source keeps a window, which moved on by as many batches as are new."""
    rows, size = history.latest.rows, history.size
    has_nothing_older = size.rows - rows[::-1].cumsum()[::-1] <= OLDER_SHARE * size.rows
    shrunk = {entry for entry in history.recounted if rows[entry] < history.examined.rows[entry]}
    oldest = {entry for entry in shrunk if has_nothing_older[entry] and not rows[sorted(shrunk)[0] : entry].any()}
    return oldest if size.rows and len(oldest) <= size.new_batches + 1 else set()


def _is_undone(lifecycle: Lifecycle, restatement: Restatement, lead: Finding | None) -> bool:
    """After a change of definition, the record from before the restatement cannot be compared with a new count.

    Its batches are then held to what was expected of them. Where that cannot be tested, they must have changed again.
    """
    history = lifecycle.history
    entries = [history.entries[batch] for batch in restatement.batches if batch in history.entries]
    retests = [lifecycle.retest(lead, entry) for entry in entries] if lead else []
    states = {found.state for found in retests if found} - {"unknown"}
    return states == {"right"} if states else history.have_changed(restatement.batches)


def _older_rows(lifecycle: Lifecycle, reported: int) -> int:
    """What the source has gained or lost in batches too old to be read again, where `reported` was known before."""
    history, alerts = lifecycle.history, lifecycle.alerts.values()
    size, change = history.size, history.size.older_change
    # A source that keeps a window drops about a batch for each new one, and may do so only once a day.
    slack = 24 if lifecycle.policy.every == "hour" else 1
    limit = max((size.new_batches + slack) * int(history.record.rows.max()), OLDER_SHARE * size.rows)
    if reported and change * reported < 0:
        remaining = reported + change
        return remaining if remaining * reported > 0 and abs(remaining) > min(limit, abs(reported) / 2) else 0
    accepted = [alert.restatement.older_rows for alert in alerts if alert.restatement and alert.status == "accepted"]
    limit = max([limit, *(1.5 * abs(rows) for rows in accepted if rows * change > 0)])
    if change > 0:
        # Batches that were too small when they were judged may be loaded at any time.
        rows = history.record.rows[: history.start]
        limit += sum(rows.max() - rows[entry] for entry in range(history.start) if lifecycle.habits.is_alerted(entry))
    return reported + (change if abs(change) > limit else 0)
