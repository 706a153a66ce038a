"""What the demo found, in a few lines. All of it is read from the warehouse."""

import textwrap
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from quartiles.core.alerts import Alert, batch_text
from quartiles.core.words import count_of
from quartiles.demo.folder import DemoFolder
from quartiles.writing import write_text

if TYPE_CHECKING:
    from quartiles.pipeline.segmentation import Segmentation

_WIDTH = 110


def clusters(folder: DemoFolder, name: str) -> str:
    from quartiles.pipeline.segmentation import open_segmentation

    with open_segmentation(name, folder.project) as segmentation:
        found = segmentation.tables.clusters(totals=False).query("rows > 0").to_dict("records")
    lines = [f"The year's flights fall into {len(found):,} clusters, each named by its quartiles."]
    for title, cluster in (("The largest", found[0]), ("The rarest", found[-1])):
        lines.append(f"{title} is {cluster['marker']}, with {count_of(cluster['rows'], 'flight')}: {cluster['label']}.")
    return _paragraphs(lines)


def news(folder: DemoFolder, name: str, as_of: datetime, report: Path | None, told: int) -> tuple[str, int]:
    """What the journal gained after its first `told` alert events, and how many it has now. Writes `report` too."""
    from quartiles.pipeline.health import read_health
    from quartiles.pipeline.segmentation import open_segmentation
    from quartiles.report.page import render_report

    with open_segmentation(name, folder.project) as segmentation:
        if report:
            write_text(report, render_report(segmentation, as_of=as_of))
        events = segmentation.journal.alerts()
        lines = [line for event in events[told:] for line in _event(event)]
        lines += [*_new_version(segmentation, as_of), read_health(segmentation, as_of).words]
    return _paragraphs(lines), len(events)


def _event(alert: Alert) -> Iterator[str]:
    """An alert that merely goes on is no news."""
    day = batch_text(alert.batch)
    if alert.status == "opened":
        yield f"ALERT {alert.id} ({alert.severity}) on {day}: {alert.headline}"
    elif not alert.is_open:
        yield f"{alert.status.upper()} {alert.id} on {day}. {alert.note or ''}".strip()


def _new_version(segmentation: "Segmentation", as_of: datetime) -> Iterator[str]:
    latest = segmentation.tables.versions().iloc[-1]
    if latest["as_of"] == as_of:
        yield f"The boundaries are now at version {latest['version']}."


def _paragraphs(lines: Iterable[str]) -> str:
    return "".join(
        textwrap.fill(line, _WIDTH, initial_indent=" " * 3, subsequent_indent=" " * 5) + "\n" for line in lines
    )
