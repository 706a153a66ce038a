"""How each segmentation stands: its open alerts, and whether anything still judges its batches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median
from typing import Any, Literal, get_args

from quartiles.core.alerts import Verdict, batch_text
from quartiles.core.words import count_of
from quartiles.errors import InputError, RunError
from quartiles.pipeline.incidents import Incident, read_incidents
from quartiles.pipeline.segmentation import Segmentation
from quartiles.warehouse.interface import Warehouse

#: The worst first. `error` is a segmentation that cannot be read, and `unjudged` one that has no verdict yet.
State = Literal["error", "critical", "stopped", "warning", "unjudged", "info", "clear", "unmonitored"]
STATES: tuple[State, ...] = get_args(State)
#: A run is given at least this long to come, since many teams judge even hourly batches once a day.
LEAST_PATIENCE = timedelta(days=1)
#: How many of an entity table's latest runs say how often it is run.
RUNS_OF_HABIT = 10


@dataclass(frozen=True)
class Health:
    name: str
    #: The latest on each batch, oldest first.
    verdicts: Sequence[Verdict] = field(default=(), repr=False)
    #: Open and ended, in the order of `incidents.by_harm`.
    incidents: Sequence[Incident] = field(default=(), repr=False)
    #: When, in UTC, the monitor counts as stopped if it has judged nothing more. None before the first verdict.
    overdue_at: datetime | None = None
    is_stopped: bool = False
    #: Why the segmentation could not be read.
    error: str | None = None
    is_monitored: bool = True
    #: For each judged batch, the revision of the record at its first verdict.
    first_revisions: Mapping[datetime, int] = field(default_factory=dict, repr=False)

    @property
    def last_judged(self) -> datetime | None:
        return self.verdicts[-1].batch if self.verdicts else None

    @property
    def open(self) -> list[Incident]:
        return [incident for incident in self.incidents if incident.is_open]

    @property
    def alert_state(self) -> State:
        """By the open alerts alone. A muted one counts as `info`: it asks for nobody's time, but all is not clear."""
        found = {"info" if incident.listed.is_muted else incident.severity for incident in self.open}
        return next((state for state in STATES if state in found), "clear")

    @property
    def state(self) -> State:
        if self.error:
            return "error"
        if not self.verdicts:
            return "unjudged" if self.is_monitored else "unmonitored"
        return "stopped" if self.is_stopped and self.alert_state != "critical" else self.alert_state

    @property
    def words(self) -> str:
        """The state in a sentence or two."""
        if self.error:
            return self.error
        if self.last_judged is None:
            return "No batch has been judged yet." if self.is_monitored else "Its definition turns the monitor off."
        last = batch_text(self.last_judged)
        if self.is_stopped:
            stopped = f"The monitor has stopped: nothing after {last} has been judged."
            return f"{stopped} {open_words(self.open)}" if self.open else stopped
        return f"{open_words(self.open)} The last batch judged is {last}."

    def to_json(self) -> dict[str, Any]:
        last = batch_text(self.last_judged) if self.last_judged else None
        return {
            "name": self.name,
            "state": self.state,
            "last_judged": last,
            "stopped": self.is_stopped,
            "error": self.error,
        }


def read_health(segmentation: Segmentation, now: datetime | None = None) -> Health:
    """Reads the journal alone, and never the source."""
    name, definition = segmentation.name, segmentation.definition
    if not definition.settings["is_monitored"]:
        return Health(name, is_monitored=False)
    if not segmentation.project.exists(definition.relation("journal")):
        return Health(name)
    judgements = segmentation.journal.judgements()
    latest = {verdict.batch: verdict for verdict in judgements.verdicts}
    if not latest:
        return Health(name)
    overdue_at = _overdue_at(segmentation, sorted(latest))
    return Health(
        name,
        verdicts=[latest[batch] for batch in sorted(latest)],
        incidents=read_incidents(segmentation, judgements.alerts),
        overdue_at=overdue_at,
        is_stopped=definition.as_of(now) > overdue_at,
        first_revisions={verdict.batch: verdict.revision for verdict in reversed(judgements.verdicts)},
    )


def project_health(project: Warehouse, names: Sequence[str] | None = None, now: datetime | None = None) -> list[Health]:
    """The health of `names`, or of every segmentation, the worst first.

    A segmentation that cannot be read does not hide the others.
    """
    names = names or project.segmentation_names()
    if not names:
        raise InputError("The project has no segmentation. `quartiles init` writes one.")
    found = []
    for name in names:
        try:
            found.append(read_health(Segmentation(project, name), now))
        except (InputError, RunError) as error:
            found.append(Health(name, error=str(error)))
    return sorted(found, key=lambda health: (STATES.index(health.state), health.name))


def open_words(incidents: Sequence[Incident]) -> str:
    """How many open alerts there are, as a sentence."""
    if not incidents:
        return "No alert is open."
    muted = sum(incident.listed.is_muted for incident in incidents)
    critical = sum(incident.severity == "critical" and not incident.listed.is_muted for incident in incidents)
    if len(incidents) == 1:
        return f"1 {'muted ' * muted}{'critical ' * critical}alert is open."
    details = [f", {number:,} {word}" for word, number in (("critical", critical), ("muted", muted)) if number]
    return f"{count_of(len(incidents), 'alert')} are open{''.join(details)}."


def _overdue_at(segmentation: Segmentation, judged: Sequence[datetime]) -> datetime:
    """When the next verdict was due, plus one more period, so that a single late run does not count as a stop."""
    definition = segmentation.definition
    if definition.is_entity_table:
        runs = judged if len(judged) > 1 else sorted({*judged, *segmentation.tables.versions()["as_of"]})
        gaps = [(later - earlier).total_seconds() for earlier, later in pairwise(runs[-RUNS_OF_HABIT:])]
        period = timedelta(seconds=median(gaps or [0]))
        due = judged[-1] + period
    else:
        start, end = (definition.batch_start(judged[-1], shift) for shift in (1, 2))
        end_in_utc = segmentation.project.calls.in_utc(definition=definition.settings, time=end)
        period, due = end - start, end_in_utc + timedelta(minutes=definition.settings["delay_minutes"])
    return due + max(period, LEAST_PATIENCE)
