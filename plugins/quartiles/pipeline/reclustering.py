"""Whether a recluster is due, what it would change, and what it did.

The journal keeps an entry `recluster` each time one was made or proposed. Without it, a refused recluster, or one
that came out the same and so added no version, would be due again in every run. Times are naive and in UTC.
"""

from dataclasses import dataclass
from datetime import datetime

from quartiles.core.alerts import Alert, batch_text
from quartiles.core.words import count_of
from quartiles.pipeline.segmentation import Segmentation
from quartiles.warehouse.journal import Judgements

ASKED = "it was asked for"


@dataclass(frozen=True)
class Decision:
    is_due: bool
    #: Why it is due, or why it is not, as a clause that can follow "because".
    reason: str


@dataclass(frozen=True)
class Cuts:
    """One attribute's boundaries, or a category's levels, as text. With groups: those of all rows together."""

    attribute: str
    old: tuple[str, ...]
    new: tuple[str, ...]


@dataclass(frozen=True)
class Preview:
    """Of the `rows` of `segments`, how many a recluster would move to another cluster."""

    rows: int
    moved_rows: int
    cuts: tuple[Cuts, ...]


@dataclass(frozen=True)
class Outcome:
    #: The version in force afterwards.
    version: int | None
    #: Whether that version was fitted as of this time, by this try or by an earlier one.
    is_new: bool
    #: Why it was fitted, or why no version was added, as a clause that can follow "because".
    reason: str


def decide(
    segmentation: Segmentation,
    as_of: datetime,
    *,
    is_asked: bool = False,
    scheduled_at: datetime | None = None,
    drift_batches: int | None = None,
) -> Decision:
    """What happened at `as_of` itself is left out, so that a retry decides as the first try did, and mends its work."""
    fitted = segmentation.fit_times()
    if obstacle := segmentation.obstacle_to_recluster(as_of):
        return Decision(False, obstacle)
    journal, is_monitored = segmentation.journal, segmentation.definition.settings["is_monitored"]
    reclusters = {row["batch"]: row["note"] for row in journal.read("recluster")} if is_monitored else {}
    judgements = journal.judgements() if is_monitored else Judgements([], [], 0)
    if is_asked:
        # A recluster that a person has approved keeps the reason for which it was proposed.
        return Decision(True, reclusters.get(as_of, ASKED))
    if fitted[0] == as_of:
        return Decision(False, "the boundaries were first fitted in this run")
    if (judged := judgements.last_judged) and _is_later(segmentation, judged, as_of):
        return Decision(False, f"a later run has judged the batch of {batch_text(judged)}")

    last = max(time for time in [*fitted, *reclusters] if time < as_of)
    alerts = judgements.alerts
    drifting = _drifting_batches(segmentation, alerts, last)
    if scheduled_at and last < scheduled_at:
        reason = "its schedule has come round"
    elif drift_batches and drifting >= drift_batches:
        reason = f"the boundaries have drifted for {count_of(drifting, 'batch', 'batches')}"
    else:
        return Decision(False, _not_yet(last, scheduled_at, drift_batches, drifting))

    latest = {alert.id: alert for alert in alerts}.values()
    if critical := [alert.id for alert in latest if alert.is_open and alert.severity == "critical"]:
        waiting = f"a critical alert is open ({', '.join(critical)}) and its fault would be fitted in"
        return Decision(False, f"{waiting}, although {reason}")
    return Decision(True, reason)


def preview(segmentation: Segmentation, as_of: datetime) -> Preview:
    """Fit as a recluster at `as_of` would, and tag the whole source both ways. Nothing is stored."""
    definition, project = segmentation.definition, segmentation.project
    names = segmentation.tables.grid().names
    arguments = {"given": definition.given, "boundaries": definition.relation("boundaries"), "as_of": as_of}
    found = project.query(project.calls.recluster_preview(**arguments)).sort_values("bin")
    totals = found[found["part"] == "rows"].iloc[0]

    def values(part: str, number: int) -> tuple[str, ...]:
        return tuple(found["cut"][(found["part"] == part) & (found["attribute_number"] == number)].dropna())

    cuts = (Cuts(name, values("old", number), values("new", number)) for number, name in enumerate(names, 1))
    return Preview(int(totals["row_count"]), int(totals["moved_rows"]), tuple(cuts))


def propose(segmentation: Segmentation, as_of: datetime, reason: str) -> Preview:
    """The preview for a person to decide on. The rule's schedule and its count of drifting batches start again."""
    found = preview(segmentation, as_of)
    _record(segmentation, as_of, reason)
    return found


def recluster(segmentation: Segmentation, as_of: datetime, reason: str = ASKED) -> Outcome:
    """Judge what is due, refit and retag."""
    version = segmentation.run(as_of, recluster=True).version
    result = outcome(segmentation, as_of, version, reason)
    if version is not None:
        _record(segmentation, as_of, reason)
    return result


def outcome(segmentation: Segmentation, as_of: datetime, version: int | None, reason: str = ASKED) -> Outcome:
    """What a recluster at `as_of`, which left `version` in force, has done."""
    if segmentation.fit_times()[-1:] == [as_of]:
        return Outcome(version, True, reason)
    return Outcome(version, False, segmentation.why_not_reclustered(as_of))


def _not_yet(last: datetime, scheduled_at: datetime | None, drift_batches: int | None, drifting: int) -> str:
    reasons = ["nobody asked for one"]
    if scheduled_at:
        reasons.append(f"its schedule has not come round since {batch_text(last)}")
    if drift_batches and drifting:
        reasons.append(f"the boundaries have drifted for {drifting} of the {drift_batches} batches needed")
    elif drift_batches:
        reasons.append(f"no drift has been alerting since {batch_text(last)}")
    return ", and ".join(reasons)


def _record(segmentation: Segmentation, as_of: datetime, reason: str) -> None:
    is_monitored = segmentation.definition.settings["is_monitored"]
    if is_monitored and not segmentation.journal.read("recluster", [("batch", "=", as_of)]):
        segmentation.journal.append([{"entry": "recluster", "batch": as_of, "note": reason}])


def _is_later(segmentation: Segmentation, batch: datetime, as_of: datetime) -> bool:
    """Whether only a later run can have judged `batch`. Boundaries that were fitted now would be out of date."""
    definition = segmentation.definition
    return as_of < batch if definition.is_entity_table else definition.complete_until(as_of) <= batch


def _drifting_batches(segmentation: Segmentation, alerts: list[Alert], since: datetime) -> int:
    """For how many batches from `since` the drift alert has been open, if it still is."""
    drift = [alert for alert in alerts if alert.kind == "boundary_drift"]
    if not drift or not drift[-1].is_open:
        return 0
    batches = {alert.batch for alert in drift if alert.id == drift[-1].id}
    if segmentation.definition.is_entity_table:
        # The batch at `since` was judged before the recluster at that time.
        return sum(batch > since for batch in batches)
    return sum(batch >= segmentation.definition.complete_until(since) for batch in batches)
