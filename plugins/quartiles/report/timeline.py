"""The timeline: every incident as a mark of its own, over the rows of each batch."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from quartiles.pipeline.health import Health
from quartiles.pipeline.incidents import Incident
from quartiles.report import charts

#: The diameters of the marks, in pixels.
SMALLEST, LARGEST = 8, 22
#: The percent of the width that is kept free between two marks. The style sheet lets no mark grow wider.
CLEARANCE = 5


@dataclass(frozen=True)
class Mark:
    incident: Incident
    #: Where it opened and where it was last open, in percent from the left.
    start: float
    end: float
    diameter: int


@dataclass(frozen=True)
class Timeline:
    #: Rows of marks that do not touch each other. The largest incidents are in the first.
    lanes: list[list[Mark]]
    volume: charts.Chart


def timeline(
    health: Health, incidents: Sequence[Incident], versions: Mapping[datetime, str], batches: int
) -> Timeline | None:
    """The last `batches` judged batches, if there are any. A mark's area follows the size of its incident."""
    rows = {verdict.batch: verdict.rows for verdict in health.verdicts[-batches:]}
    if not rows:
        return None
    axis = charts.BatchAxis(list(rows))
    shown = sorted((own for own in incidents if own.until >= axis.batches[0]), key=lambda own: -own.size)
    lanes: list[list[Mark]] = []
    for incident in shown:
        diameter = max(round(LARGEST * math.sqrt(incident.size / max(shown[0].size, 1))), SMALLEST)
        mark = Mark(incident, axis.middle(incident.first.batch), axis.middle(incident.until), diameter)
        free = next((lane for lane in lanes if all(_are_apart(mark, other) for other in lane)), None)
        if free is None:
            lanes.append([mark])
        else:
            free.append(mark)
    return Timeline([sorted(lane, key=lambda mark: mark.start) for lane in lanes], charts.area(rows, versions))


def _are_apart(one: Mark, other: Mark) -> bool:
    return one.end + CLEARANCE <= other.start or other.end + CLEARANCE <= one.start
