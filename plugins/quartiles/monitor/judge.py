"""Judge batches in order, each on earlier ones only. One call gives what a call for each batch would."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from threadpoolctl import threadpool_limits

from quartiles.core.alerts import Alert, Verdict
from quartiles.core.history import History
from quartiles.core.policy import Policy
from quartiles.monitor.lifecycle import Lifecycle
from quartiles.monitor.restating import examine_changes

REPEAT = "Judged again, because the source has changed."


def judge(
    history: History, policy: Policy, *, past: Sequence[Alert] = (), groups: Mapping[str, History] | None = None
) -> list[Verdict]:
    """A verdict for each batch that is due. If none is, and a change to the source is news, one more on the last.

    `past` holds the events of earlier alerts, in order. `groups` are judged besides all rows together.
    """
    record, scans = history.record, dict([(None, history), *(groups or {}).items()])
    lifecycles = [
        Lifecycle(own, policy, [alert for alert in past if alert.group == group], group, len(scans))
        for group, own in scans.items()
    ]
    pooled = lifecycles[0]
    # The second entry of an entity table's recluster only shows the same rows under the new version.
    due = [e for e in range(history.start, len(record.batches)) if not e or record.batches[e - 1] < record.batches[e]]
    last = due[-1] if due else history.start - 1
    if last < 0 or not (due or history.recounted or history.size.older_change):
        return []

    # The products of matrices here are small. On a busy machine, threads that wait for each other triple the time.
    with threadpool_limits(1, "blas"):
        events = {entry: [event for own in lifecycles for event in own.judge(entry)] for entry in due}
    events = events or {last: [event for own in lifecycles for event in own.judge_again(last)]}
    if restated := examine_changes(pooled, last):
        events[last] = [*(event for event in events[last] if event.id != restated.id), restated]
    orphans = {alert.id: alert for alert in past if alert.group not in scans and not policy.by_group}
    events[last] += [pooled.abandon(alert, last) for alert in orphans.values() if alert.is_open]

    return [
        Verdict(
            batch=record.batches[entry],
            version=int(record.versions[entry]),
            rows=int(history.latest.rows[entry]),
            alerts=tuple(replace(alert, revision=history.revision) for alert in alerts),
            note=pooled.monitor.note(entry) if due else REPEAT,
            revision=history.revision,
            is_repeat=not due,
        )
        for entry, alerts in events.items()
        if due or alerts
    ]
