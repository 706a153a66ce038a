"""A restatement as one finding: its rows, its harm and its words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from quartiles.core.alerts import Restatement, batch_text
from quartiles.core.findings import Expectation, Figure, Finding, Selection
from quartiles.core.grid import MISSING
from quartiles.core.history import History
from quartiles.core.words import count_of
from quartiles.monitor.counting import selected_rows
from quartiles.monitor.habits import rewritten_rows

#: Losing this share of the table is critical.
CRITICAL_SHARE = 0.2
#: A first line is shorter than this.
LONGEST = 100
FOR_EXAMPLE = "For example: "


def restated_finding(history: History, restatement: Restatement, lead: Finding | None) -> Finding:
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
    """Where it would be too long, the date goes first, and the slice last."""
    first, what = batch_text(history.record.batches[entries[0]]), _what_changed(history, entries, changed)
    judged = count_of(len(entries), "judged batch", "judged batches")
    dated = f"The batch of {first}" if len(entries) == 1 else f"{judged} from {first}"
    where = f", where {found.where.column} = {found.where.value or 'null'}" if found.where else ""
    choices = [f"{dated} {what}{where}", f"{judged} {what}{where}", f"{judged} changed{where}"]
    choices = [" ".join(choice.split()) for choice in choices]
    return next((choice for choice in choices if len(choice) < LONGEST), f"{choices[-1][: LONGEST - 2]}…")


def _what_changed(history: History, entries: Sequence[int], changed: int) -> str:
    """The simplest account of at least half of the `changed` rows."""
    before, after, names = history.record, history.latest, history.record.grid.names
    gain = int((after.rows - before.rows)[entries].sum())
    emptied = [int((after.histogram(i) - before.histogram(i))[entries, MISSING].sum()) for i in range(len(names))]
    singles, pairs = np.split(rewritten_rows(before, after)[entries].sum(axis=0), [len(names)])
    enough, most_emptied = max(changed / 2, 1), int(np.abs(emptied).argmax())
    if abs(gain) >= enough:
        return f"{'gained' if gain > 0 else 'lost'} {count_of(abs(gain), 'row')}"
    if abs(rows := emptied[most_emptied]) >= enough:
        return f"{'lost' if rows > 0 else 'gained'} {names[most_emptied]} in {count_of(abs(rows), 'row')}"
    if singles.max() >= enough:
        return f"had {names[singles.argmax()]} rewritten in {count_of(changed, 'row')} or more"
    if pairs.max() >= enough:
        first, second = list(before.pairs)[pairs.argmax()]
        return f"had {names[first]} or {names[second]} rewritten in {count_of(changed, 'row')} or more"
    return f"changed in {count_of(changed, 'row')} or more" if changed else "changed"
