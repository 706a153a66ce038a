"""When a recluster is due.

The journal keeps an entry `recluster` each time one was made or proposed. Without it, a refused recluster, or one
that came out the same and so added no version, would be due again in every run.
"""

from datetime import datetime

from quartiles.pipeline.segmentation import Preview, Segmentation


def reason_to_recluster(
    segmentation: Segmentation,
    as_of: datetime,
    *,
    is_asked: bool = False,
    scheduled_at: datetime | None = None,
    drift_batches: int | None = None,
) -> str | None:
    """Why a recluster is due at `as_of`, or None. Times are naive and in UTC.

    What happened at `as_of` itself is left out, so that a retry decides as the first try did, and mends its work.
    """
    fitted = [time.to_pydatetime() for time in segmentation.tables.versions()["as_of"]]
    earlier = [time for time in fitted if time < as_of]
    if not fitted or as_of < fitted[-1]:
        return None
    if is_asked:
        return "it was asked for"
    if not earlier or _is_overtaken(segmentation, as_of):
        return None
    last = max(earlier + [row["batch"] for row in segmentation.journal.read("recluster", [("batch", "<", as_of)])])
    if scheduled_at and last < scheduled_at:
        return "its schedule has come round"
    if drift_batches and (batches := _drifting_batches(segmentation, last)) >= drift_batches:
        return f"the boundaries have drifted for {batches} batches"
    return None


def propose(segmentation: Segmentation, as_of: datetime, reason: str) -> Preview:
    preview = segmentation.preview_recluster(as_of)
    _record(segmentation, as_of, reason)
    return preview


def recluster(segmentation: Segmentation, as_of: datetime, reason: str) -> int | None:
    """Judge what is due, refit and retag. Return the version in force."""
    version = segmentation.run(as_of, recluster=True).version
    _record(segmentation, as_of, reason)
    return version


def _record(segmentation: Segmentation, as_of: datetime, reason: str) -> None:
    if not segmentation.journal.read("recluster", [("batch", "=", as_of)]):
        segmentation.journal.append([{"entry": "recluster", "batch": as_of, "note": reason}])


def _is_overtaken(segmentation: Segmentation, as_of: datetime) -> bool:
    """Whether a later run has been. Boundaries that were fitted now would be out of date."""
    definition, judged = segmentation.definition, segmentation.journal.last_judged()
    if judged is None:
        return False
    return as_of < judged if definition.is_entity_table else definition.complete_until(as_of) <= judged


def _drifting_batches(segmentation: Segmentation, since: datetime) -> int:
    """For how many batches from `since` the drift alert of all rows together has been open, if it still is."""
    alerts = segmentation.journal.alerts(since)
    drift = [alert for alert in alerts if alert.kind == "boundary_drift" and alert.group is None]
    if not drift or drift[-1].status == "resolved":
        return 0
    # An entity table's batch at `since` was judged before the recluster at that time.
    is_entity_table = segmentation.definition.is_entity_table
    return sum(alert.id == drift[-1].id and not (is_entity_table and alert.batch == since) for alert in drift)
