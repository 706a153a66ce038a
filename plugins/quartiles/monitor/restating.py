"""Whether batches that were already judged have changed beyond the table's habit. One `restated` alert says so."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from quartiles.core.alerts import Alert, Restatement, batch_text
from quartiles.core.findings import Expectation, Figure, Finding, Selection
from quartiles.core.grid import MISSING
from quartiles.core.history import History
from quartiles.core.words import count_of
from quartiles.monitor.counting import selected_rows
from quartiles.monitor.habits import rewritten_rows
from quartiles.monitor.lifecycle import Lifecycle

#: A batch is rewritten if this share of its rows, this many, and this multiple of the habit lost or changed a value.
REWRITTEN_SHARE, REWRITTEN_ROWS, TIMES_HABIT = 0.05, 10, 2
#: Until the recent batches have been counted again this often, the table's habit is not known.
RECOUNTS_TO_LEARN = 3
#: Older rows may come or go unreported up to this share of the table. Losing the second share is critical.
OLDER_SHARE, CRITICAL_SHARE = 0.01, 0.2
FOR_EXAMPLE = "In one of them: "


def examine_changes(lifecycle: Lifecycle, entry: int) -> Alert | None:
    """The event, if any, that changes to the source add to the verdict on `entry`, which is the latest batch."""
    history = lifecycle.history
    if not lifecycle.policy.every or not (history.recounted or history.size.older_change):
        return None
    alert = next((alert for alert in lifecycle.open if alert.restatement), None)
    before = (alert and alert.restatement) or Restatement(history.build_id)
    lead = alert.state.opening if alert and alert.state and alert.state.opening.topics else None
    # After a recluster, the version that the alert opened under still has the record from before the change.
    original = next((own for own in history.earlier_versions.values() if own.build_id == before.build_id), history)
    is_comparable = original.build_id == before.build_id or not before.batches
    if is_comparable:
        past = list(lifecycle.alerts.values())
        judged = lifecycle if original is history else Lifecycle(original, lifecycle.policy, past)
        after, findings = _compare(judged, replace(before, build_id=original.build_id))
        lead = lead or max(findings, key=lambda finding: finding.misplaced, default=None)
    else:
        after = replace(before, batches=()) if _is_undone(lifecycle, before, lead) else before
    after = replace(after, older_rows=_older_rows(lifecycle, before.older_rows))
    is_restated = bool(after.batches or after.older_rows)

    if alert is None or alert.state is None:
        return lifecycle.begin(_finding(original, after, lead), entry, after) if is_restated else None
    if (after.batches, after.older_rows) == (before.batches, before.older_rows):
        return None
    if not is_restated:
        found = replace(_finding(original, replace(before, older_rows=0), lead), state="right", misplaced=0.0)
        return (
            lifecycle.update(alert, found, entry, "resolved")
            if is_comparable
            else lifecycle.repeat(alert, entry, "resolved")
        )
    alert = replace(alert, state=replace(alert.state, opening=lead or alert.state.opening, restatement=after))
    if after.batches and not is_comparable:
        return lifecycle.repeat(alert, entry, "ongoing")
    return lifecycle.update(alert, _finding(original, after, lead), entry, "ongoing")


def _compare(lifecycle: Lifecycle, before: Restatement) -> tuple[Restatement, list[Finding]]:
    """Judge again each batch that has been counted again. The others stand as they did."""
    history, habits, batches = lifecycle.history, lifecycle.habits, lifecycle.history.record.batches
    entries = [entry for entry in sorted(history.recounted & history.changed) if not _has_rolled_off(history, entry)]
    findings = {
        entry: [own for own in lifecycle.new_findings(entry) if not habits.explain(own, entry)] for entry in entries
    }
    recent_rows = history.record.rows[max(history.start - history.lookback - 1, 0) : history.start]
    most = max(np.count_nonzero(recent_rows) / 2, 2)
    rewritten = _rewritten(lifecycle, entries)
    if history.earlier_recounts < RECOUNTS_TO_LEARN and len(rewritten) < most and not before.batches:
        rewritten = set()
    changed = {batches[entry] for entry in entries if findings[entry] or entry in rewritten}

    # A batch that is too old to be read again keeps the alert open only while no newer one can tell.
    oldest = batches[max(history.start + 1 - lifecycle.policy.history, 0)]
    telling = [batch for batch in before.batches if batch >= oldest] or before.batches
    standing = {batch for batch in telling if history.entries.get(batch) not in history.recounted}
    after = replace(before, batches=tuple(sorted(changed | standing)))
    after = replace(after, is_widespread=before.is_widespread or len(changed) >= most)
    return after, [finding for own in findings.values() for finding in own]


def _rewritten(lifecycle: Lifecycle, entries: Sequence[int]) -> set[int]:
    """Two counts of the same rows have no sampling error, so this sees changes that no detector could."""
    history, habits = lifecycle.history, lifecycle.habits
    if not entries:
        return set()
    rows = rewritten_rows(history.record, history.latest)
    shares = np.maximum(REWRITTEN_SHARE, TIMES_HABIT * habits.rewritten_shares)
    is_over = rows >= np.maximum(REWRITTEN_ROWS, shares * history.record.rows[:, None])
    return {entry for entry in entries if is_over[entry].any() and not habits.is_alerted(entry)}


def _has_rolled_off(history: History, entry: int) -> bool:
    """Whether a batch lost rows because the source keeps a window, which moved on by as many batches as are new."""
    had_rows, has_rows = (np.flatnonzero(record.rows) for record in (history.examined, history.latest))
    if not (len(had_rows) and len(has_rows)) or history.latest.rows[entry] >= history.record.rows[entry]:
        return False
    return entry <= has_rows[0] <= had_rows[0] + history.size.new_batches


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


def _finding(history: History, restatement: Restatement, lead: Finding | None) -> Finding:
    """The whole change as one finding: the rows of `lead`, or else all rows, now and as they were recorded."""
    entries = [history.entries[batch] for batch in restatement.batches if batch in history.entries]
    older, version = restatement.older_rows, history.record.grid.version
    everything = Finding("restated", "warning", "", version, Selection(), 0, 0.0, Expectation(Figure("rows")))
    found = replace(lead, version=version) if lead and entries else everything
    if entries:
        now, then = (int(selected_rows(own, found.rows)[entries].sum()) for own in (history.latest, history.record))
        changed = int(max(abs(now - then), rewritten_rows(history.record, history.latest)[entries].sum(axis=0).max()))
    else:
        now, then, changed = history.size.rows, history.size.rows - older, 0

    lines = []
    if entries:
        lines.append(_headline(history, entries, changed, found))
        lines += [f"{FOR_EXAMPLE}{_example(found.label)}"] if found.topics else []
    if older:
        words = f"{count_of(abs(older), 'older row')} {'vanished' if older < 0 else 'appeared'}"
        lines.append(f"{words} as well." if lines else f"{words}: the source has {now:,} rows, where {then:,} are due")
    has_lost_much = older < 0 and -older >= CRITICAL_SHARE * (history.size.rows - older)
    return replace(
        found,
        label="\n".join(lines),
        severity="critical" if has_lost_much else found.severity,
        observed=now,
        expected=then,
        misplaced=changed + abs(older),
    )


def _example(label: str) -> str:
    """What a detector said of one batch, from its own label or from that of the restatement that quotes it."""
    first, *others = label.split("\n")
    return next((line.removeprefix(FOR_EXAMPLE) for line in others if line.startswith(FOR_EXAMPLE)), first)


def _headline(history: History, entries: Sequence[int], changed: int, found: Finding) -> str:
    before, after = history.record, history.latest
    positions = range(len(before.grid.names))
    gain = int((after.rows - before.rows)[entries].sum())
    emptied = [int((after.histogram(i) - before.histogram(i))[entries, MISSING].sum()) for i in positions]
    by_attribute = rewritten_rows(before, after)[entries].sum(axis=0)[: len(emptied)]
    if 2 * abs(gain) >= changed and gain:
        what = f"{'gained' if gain > 0 else 'lost'} {count_of(abs(gain), 'row')}"
    elif 2 * max(emptied) >= changed > 0:
        what = f"lost {before.grid.names[np.argmax(emptied)]} in {count_of(max(emptied), 'row')}"
    else:
        topics = [topic.partition(":")[2] for topic in found.topics if ":" in topic]
        name = " and ".join(list(dict.fromkeys(topics))[:2]) or before.grid.names[np.argmax(by_attribute)]
        what = f"had {name} rewritten in {count_of(changed, 'row')} or more" if changed else "changed"
    first = batch_text(before.batches[entries[0]])
    which = f"The batch of {first}" if len(entries) == 1 else f"{len(entries):,} judged batches from {first}"
    where = f", where {found.where.column} = {found.where.value}" if found.where else ""
    headline = " ".join(f"{which} {what}{where}".split())
    return headline if len(headline) < 100 else f"{headline[:98]}…"
