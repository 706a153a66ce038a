"""Finding the batches that are due or have changed, handing them to the monitor, and storing its verdicts."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby
from typing import Any

import pandas as pd

from quartiles.core.alerts import Alert, Verdict
from quartiles.core.findings import Selection
from quartiles.core.grid import ALL_GROUPS
from quartiles.errors import RunError
from quartiles.monitor.judge import judge
from quartiles.pipeline.histories import HistoryReader
from quartiles.warehouse.definition import Definition
from quartiles.warehouse.journal import Journal, Judgements
from quartiles.warehouse.record import Build, StoredRecord
from quartiles.warehouse.tables import Tables

#: How often a run starts again when others keep storing verdicts first.
TRIES = 5
_SECOND = timedelta(seconds=1)


def judge_and_store(tables: Tables, journal: Journal, as_of: datetime) -> list[Verdict]:
    """Of runs that overlap, one stores a verdict. Each other then judges what is still due, if anything."""
    for _ in range(TRIES):
        judgements = journal.judgements()
        verdicts = _verdicts(tables, judgements, as_of, None)
        if journal.record(verdicts, after=judgements.step):
            return verdicts
    raise RunError(f"Other runs of {tables.definition.name} stored their verdicts first, {TRIES} times. Run it again.")


def due_verdicts(tables: Tables, journal: Journal, as_of: datetime, relation: str | None = None) -> list[Verdict]:
    """What `judge_and_store` would store. The alerts' SQL names `relation` in place of the source."""
    return _verdicts(tables, journal.judgements(), as_of, relation)


def alert_queries(definition: Definition, alerts: Sequence[Alert], relation: str | None = None) -> list[str]:
    """For each event, SQL that selects its rows from the source, or from `relation` in its place."""
    arguments = {"given": definition.given, "boundaries": definition.relation("boundaries"), "relation": relation}
    queries = {
        version: iter(
            definition.project.calls.alert_rows(
                number=version,
                requests=[_request(definition, alert) for alert in alerts if alert.version == version],
                **arguments,
            )
        )
        for version in {alert.version for alert in alerts}
    }
    return [next(queries[alert.version]) for alert in alerts]


def _verdicts(tables: Tables, judgements: Judgements, as_of: datetime, relation: str | None) -> list[Verdict]:
    definition, version = tables.definition, tables.version()
    if version is None:
        return []
    stored = StoredRecord(tables)
    if not stored.builds or stored.builds[-1].version != version:
        raise RunError(f"{definition.name}_counts is behind its boundaries. Build the segmentation, then judge it.")
    until = as_of + _SECOND if definition.is_entity_table else definition.complete_until(as_of)
    verdicts: list[Verdict] = []
    for build in _builds_to_judge(definition, stored):
        given = [*judgements.verdicts, *verdicts]
        past = [*judgements.alerts, *(alert for verdict in verdicts for alert in verdict.alerts)]
        first_due = _first_due(tables, max((verdict.batch for verdict in given), default=None), as_of)
        reader = HistoryReader(tables, stored, given, past, first_due, until)
        end = build.complete_until + _SECOND * definition.is_entity_table
        if build.revision <= reader.examined and first_due >= min(until, end):
            continue
        if histories := reader.read(build):
            pooled = histories.pop(ALL_GROUPS)
            verdicts += _with_sql(definition, judge(pooled, definition.policy, past=past, groups=histories), relation)
    return verdicts


def _builds_to_judge(definition: Definition, stored: StoredRecord) -> list[Build]:
    """The latest build, after those of earlier versions that may still have batches to judge.

    A batch is judged by the boundaries that were in force when it was first counted, and so not by any that it shaped.
    """
    if definition.is_entity_table:
        last_runs = {(batch, version) for version, batch in {version: batch for batch, version in stored.runs}.items()}
        builds = {own.version: own for own in stored.builds if (own.complete_until, own.version) in last_runs}
        return [builds[version] for version in sorted(builds)]
    latest = stored.builds[-1]
    earlier = [build for build in stored.builds if build.revision < latest.first_revision][-1:]
    bridge = [
        build
        for build in stored.builds
        if build.revision == latest.first_revision and build.build_id in [own.build_id for own in earlier]
    ]
    return [*bridge, latest]


def _first_due(tables: Tables, last_judged: datetime | None, as_of: datetime) -> datetime:
    definition = tables.definition
    if definition.is_entity_table:
        return last_judged + _SECOND if last_judged else datetime.min
    if last_judged:
        return definition.batch_start(last_judged, 1)
    # What was already complete at the first fit is history. A batch is not judged by boundaries that it shaped.
    fit = tables.versions().iloc[0]
    if as_of < fit["as_of"] and pd.notna(fit["fit_until"]):
        return fit["fit_until"].to_pydatetime()
    return definition.complete_until(fit["as_of"].to_pydatetime())


def _with_sql(definition: Definition, verdicts: list[Verdict], relation: str | None) -> list[Verdict]:
    """An event that measured nothing new keeps the query of the one before."""
    wanting = [alert for verdict in verdicts for alert in verdict.alerts if not alert.sql]
    queries = iter(alert_queries(definition, wanting, relation))
    return [
        replace(verdict, alerts=tuple(replace(alert, sql=alert.sql or next(queries)) for alert in verdict.alerts))
        for verdict in verdicts
    ]


def _request(definition: Definition, alert: Alert) -> dict[str, Any]:
    rows = alert.finding.rows if alert.finding else Selection(alert.region)
    return {
        "periods": _periods(definition, alert),
        "group": alert.group,
        "where": rows.where and list(rows.where),
        "regions": [dict(region.spans) for region in (rows.region, *rows.others)],
        "condition": rows.condition,
        "attributes": rows.attributes if rows.condition not in (None, "repeated") else (),
    }


def _periods(definition: Definition, alert: Alert) -> list[tuple[datetime | None, datetime]]:
    """The first and last batch of each stretch that the event is about."""
    if not alert.restatement:
        return [(alert.batch, alert.batch)]
    changed = alert.restatement.batches
    if not changed:
        return [(None, alert.batch)]
    batches = definition.batches(changed[0], changed[-1] + _SECOND)
    stretches = [list(own) for is_changed, own in groupby(batches, set(changed).__contains__) if is_changed]
    return [(own[0], own[-1]) for own in stretches]
