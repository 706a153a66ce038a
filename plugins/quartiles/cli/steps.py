"""The work of each Airflow task, which `quartiles step` does in the task's child. Options and results are JSON."""

import logging
import sys
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from quartiles.cli.checking import checker, why_nothing_is_judged
from quartiles.cli.datasets import read_datasets
from quartiles.core.alerts import batch_text
from quartiles.core.words import count_of
from quartiles.errors import InputError
from quartiles.pipeline import reclustering, triage
from quartiles.pipeline.delivery import Channel, Outbox
from quartiles.pipeline.digest import make_digest
from quartiles.pipeline.incidents import open_incidents
from quartiles.pipeline.segmentation import Segmentation, open_segmentation
from quartiles.warehouse.journal import utc_now

Json = dict[str, Any]
#: Has the task send a digest, given as its attributes, to the channel of this name.
Send = Callable[[str, Json], None]
log = logging.getLogger(__name__)
_LEVELS = {"critical": logging.ERROR, "warning": logging.WARNING, "info": logging.INFO}
#: What a task needs to know of an alert, for an asset event or for the tab.
_FACTS = ("id", "kind", "severity", "status", "label", "pattern", "where", "batch", "opened", "observed", "expected")


def run_step(request: Json, send: Send) -> Json:
    steps: dict[str, Any] = {"build": build, "check": check, "alert": alert, "preview": preview, "recluster": recluster}
    options = request["options"] | ({"send": send} if request["step"] == "alert" else {})
    with open_segmentation(request["segmentation"], **request["project"]) as segmentation:
        for decision in request["triage"]:
            write_decision(segmentation, decision)
        result = steps[request["step"]](segmentation, datetime.fromisoformat(request["as_of"]), **options)
        return {**result, "datasets": read_datasets(segmentation)}


def write_decision(segmentation: Segmentation, decision: Json) -> None:
    """Write what a person decided in the tab to the journal. One that no longer applies does not fail the task."""
    action, subject, note = decision["action"], decision["alert"], decision["note"]
    who: Json = {"by": decision["by"], "at": datetime.fromisoformat(decision["at"])}
    try:
        if action == "mute":
            until = datetime.fromisoformat(decision["until"])
            scope = {"kind": subject["kind"], "where": subject["where"]}
            triage.mute(segmentation, subject["pattern"], until, note, **scope, **who)
        else:
            {"acknowledge": triage.acknowledge, "accept": triage.accept}[action](
                segmentation, subject["id"], note, **who
            )
    except InputError as error:
        log.warning("%s asked to %s the alert %s, which cannot be done. %s", who["by"], action, subject["id"], error)
    else:
        log.info("The journal records that %s chose to %s the alert %s.", who["by"], action, subject["id"])


def build(segmentation: Segmentation, as_of: datetime, report: str | None) -> Json:
    log.info("Building the models of %s.", segmentation.name)
    run = segmentation.run(as_of)
    for verdict in run.verdicts:
        found = verdict.note or count_of(sum(alert.is_open for alert in verdict.alerts), "open alert")
        log.info("Judged %s, with %s: %s", batch_text(verdict.batch), count_of(verdict.rows, "row"), found)
    log.info("Version in force: %s.", run.version or "none, for the source has no rows to fit")
    return {"judged_batches": len(run.verdicts), **_state(segmentation, as_of, report)}


def check(segmentation: Segmentation, as_of: datetime, imports: list[str], import_dir: str, **options: Any) -> Json:
    sys.path.append(import_dir)
    if reason := why_nothing_is_judged(segmentation):
        log.info("There is nothing to check: %s.", reason)
        return {"success": None}
    run_checks = checker(imports)
    folders = {name: Path(options[name]) for name in ("context_dir", "docs_dir") if options[name]}
    report = run_checks(segmentation, suite=options["suite"], **folders)
    for own in report.checks:
        level, word = (logging.INFO, "Passed") if own.success else (logging.WARNING, "Failed")
        log.log(level, "%s: %s. Observed: %s. Expected: %s", word, own.name, own.observed, own.expected)
    return report.to_json()


def alert(
    segmentation: Segmentation,
    as_of: datetime,
    *,
    send: Send,
    channels: list[Json],
    checks: list[Json] | None,
    is_about_the_past: bool,
    asset_channel: str,
    run: str,
    report_url: str | None,
) -> Json:
    """The result's `news` is for the alerts asset. Each try of `run` gets the same."""
    if reason := why_nothing_is_judged(segmentation):
        log.info("There are no alerts: %s.", reason)
        return {"sent": {}, "news": []}
    outbox = Outbox(segmentation, checks or ())
    if is_about_the_past:
        log.info("This run is about the past, and sends nothing. A later run sends what is still open.")
        for name in (asset_channel, *(channel["name"] for channel in channels)):
            outbox.withhold_the_past(name, as_of)
        return {"sent": {}, "news": []}

    news = [notice for notice in outbox.due(asset_channel, repeat=run) if notice.alert]
    digest = make_digest(segmentation.name, news, report_url=report_url) if news else None
    log.info("%s", digest or "No alert has opened or ended since the last run.")
    _open_alerts(segmentation)
    routes = [Channel(**channel) for channel in channels]
    sent = outbox.deliver(routes, lambda channel, message: send(channel.name, vars(message)), report_url)
    outbox.record(asset_channel, news, note=run)
    return {"sent": sent, "news": list(map(_facts, digest.alerts)) if digest else []}


def preview(segmentation: Segmentation, as_of: datetime, conditions: Json) -> Json:
    decision = _decide(segmentation, as_of, conditions)
    if not decision.is_due:
        return {"is_due": False, "reason": decision.reason}
    found = reclustering.propose(segmentation, as_of, decision.reason)
    summary = _summary(decision.reason, found)
    log.info("%s", summary)
    return {
        "is_due": True,
        "reason": decision.reason,
        "rows": found.rows,
        "moved_rows": found.moved_rows,
        "summary": summary,
    }


def recluster(segmentation: Segmentation, as_of: datetime, conditions: Json, report: str | None) -> Json:
    decision = _decide(segmentation, as_of, conditions)
    if not decision.is_due:
        return {"is_due": False, "reason": decision.reason}
    log.info("A recluster is due, because %s.", decision.reason)
    outcome = reclustering.recluster(segmentation, as_of, decision.reason)
    if outcome.is_new:
        log.info("Version %s is now in force.", outcome.version)
    else:
        log.warning("Version %s stays in force, because %s.", outcome.version, outcome.reason)
    return {"is_due": True, "reason": outcome.reason, **_state(segmentation, as_of, report)}


def _decide(segmentation: Segmentation, as_of: datetime, conditions: Json) -> reclustering.Decision:
    scheduled_at = conditions["scheduled_at"] and datetime.fromisoformat(conditions["scheduled_at"])
    return reclustering.decide(segmentation, as_of, **conditions | {"scheduled_at": scheduled_at})


def _summary(reason: str, found: reclustering.Preview) -> str:
    """In Markdown. The user's names and values stand in an indented code block, which no text can end."""
    lines = []
    for cuts in found.cuts:
        new = "the same" if cuts.new == cuts.old else ", ".join(cuts.new)
        lines += [cuts.attribute, f"  now:   {', '.join(cuts.old)}", f"  after: {new}"]
    block = "\n".join(f"    {line}" for line in "\n".join(lines).splitlines())
    share = found.moved_rows / max(found.rows, 1)
    return (
        f"A recluster is due, because {reason}. It would move **{found.moved_rows:,} of the {found.rows:,} rows** "
        f"({share:.1%}) to another cluster. These are the cuts:\n\n{block}"
    )


def _state(segmentation: Segmentation, as_of: datetime, report: str | None) -> Json:
    """How a build or a recluster has left the segmentation."""
    versions = segmentation.tables.versions()
    if versions.empty:
        return {"version": None, "is_fitted_at_as_of": False}
    version, fitted = versions.iloc[-1][["version", "as_of"]]
    state = {"version": int(version), "is_fitted_at_as_of": bool(fitted == as_of)}
    if not segmentation.definition.settings["is_monitored"]:
        return state
    return state | {"open_alerts": _open_alerts(segmentation), "page": report and _page(segmentation, as_of, report)}


def _open_alerts(segmentation: Segmentation) -> list[Json]:
    """Log each open alert at the level of its severity, and return them, the most harmful first."""
    listed = [incident.listed for incident in open_incidents(segmentation)]
    for item in listed:
        own, level = item.alert, logging.INFO if item.is_muted else _LEVELS[item.alert.severity]
        kind = f"muted {own.severity}" if item.is_muted else own.severity
        log.log(level, "Open since %s, %s alert %s: %s", batch_text(own.opened), kind, own.id, own.headline)
    return [{**_facts(item.alert.to_json()), "muted": item.is_muted} for item in listed]


def _page(segmentation: Segmentation, as_of: datetime, report: str) -> str | None:
    """A page that cannot be drawn must not hold back the alerts, which a later task sends."""
    from quartiles.report.page import render_report

    # The monitor has not stopped just because this run is about a day long past.
    past = as_of if utc_now() - as_of > timedelta(days=1) else None
    try:
        return render_report(segmentation, with_clusters=report == "full", as_of=past)
    except Exception:
        log.exception("The report could not be made, so the tab keeps that of an earlier run.")
        return None


def _facts(alert_json: Json) -> Json:
    return {name: alert_json[name] for name in _FACTS}
