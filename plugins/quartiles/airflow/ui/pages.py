"""What the tab adds to a stored report, and what it shows in place of one."""

from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Any
from urllib.parse import quote, urlencode

import jinja2

from quartiles.airflow.ui.store import Found
from quartiles.core.alerts import SEVERITIES
from quartiles.core.words import count_of
from quartiles.report.embedding import embed
from quartiles.report.layout import fill

#: The end that the form offers for a mute, after the alert's latest batch.
USUAL_MUTE = timedelta(days=7)


def report(found: Found, *, address: str, is_latest: bool, decisions: list[dict[str, Any]], token: str | None) -> str:
    """The page with its age, and in each open card what has been decided. With a `token`, the cards get a form."""
    alerts = {alert["id"]: alert for alert in found.report.alerts}

    def controls(_: str, alert_id: str) -> str:
        if not is_latest or alert_id not in alerts:
            return str(_parts().outdated_controls(address, alert_id))
        batch = date.fromisoformat(alerts[alert_id]["batch"][:10])
        waiting = [decision for decision in decisions if decision["alert"]["id"] == alert_id]
        days = {"earliest": batch + timedelta(days=1), "usual": batch + USUAL_MUTE}
        return str(_parts().controls(address, alert_id, waiting, token, **days))

    banner = _parts().banner(found.run_id, _age(found), address, is_latest)
    return embed(found.report.page, controls=controls, banner=str(banner))


def listing(dag_id: str, reports: list[Found], run_id: str | None) -> str:
    """Links to several reports, those with the gravest alerts first."""
    query = f"?{urlencode({'run_id': run_id})}" if run_id else ""
    links = [
        (f"./{quote(dag_id)}/{quote(found.subject, safe='')}{query}", f"{found.subject}: {_standing(found)}")
        for found in sorted(reports, key=lambda found: [-count for count in _open_counts(found).values()])
    ]
    words = f"{'This run' if run_id else dag_id} has stored {count_of(len(reports), 'report')}."
    return notice("Segmentations", words, links)


def no_report(run_id: str | None) -> str:
    if run_id:
        words = "This run has stored no report. A quartiles build task stores one when it succeeds."
    else:
        words = (
            "This tab shows the report that a quartiles build task stores when it succeeds. Trigger the DAG, or wait "
            "for its next run. If it has no such task, add a QuartilesTaskGroup. If the task has run, its log says "
            "why there is no report, unless it was given report=None."
        )
    return notice("No report yet", words)


def notice(title: str, words: str, links: Any = ()) -> str:
    return fill("notice.html", title=title, words=words, links=links)


def _open_counts(found: Found) -> dict[str, int]:
    """By severity, the gravest first."""
    severities = ["muted" if alert["muted"] else alert["severity"] for alert in found.report.alerts]
    return {severity: severities.count(severity) for severity in (*reversed(SEVERITIES), "muted")}


def _standing(found: Found) -> str:
    counts = [count_of(count, f"{severity} alert") for severity, count in _open_counts(found).items() if count]
    return f"{', '.join(counts) or 'no alert'} open, {_age(found)}"


def _age(found: Found) -> str:
    age = datetime.now(UTC) - found.stored_at
    for unit, length in (("day", timedelta(days=1)), ("hour", timedelta(hours=1)), ("minute", timedelta(minutes=1))):
        if age >= 2 * length:
            return f"{count_of(age // length, unit)} ago"
    return "just now"


@cache
def _parts() -> Any:
    loader = jinja2.PackageLoader(__package__, ".")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.get_template("parts.html").module
