"""Finding the batches that are due, and handing them to the monitor."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from quartiles.core.alerts import Alert, Verdict
from quartiles.core.policy import MAX_BATCHES
from quartiles.errors import InputError, RunError
from quartiles.monitor.judge import history_length, judge
from quartiles.warehouse.frames import Entry
from quartiles.warehouse.journal import Journal
from quartiles.warehouse.tables import Tables

MAX_JUDGED_GROUPS = 1_000


def due_verdicts(tables: Tables, journal: Journal, as_of: datetime, relation: str | None = None) -> list[Verdict]:
    """Judge each complete batch that has no verdict yet. The alerts' SQL names `relation` in place of the source."""
    entries, start = _entries(tables, journal.last_judged(), as_of)
    if len(entries) - start > MAX_BATCHES:
        raise InputError(
            f"{len(entries) - start:,} batches lie between {entries[start][0]} and {entries[-1][0]}, over the limit "
            f"of {MAX_BATCHES:,}. Use longer batches, or look for a wrong date."
        )
    if start == len(entries):
        return []
    past = journal.alerts(since=entries[0][0]) or _last_alerts(journal)
    verdicts: list[Verdict] = []
    # Only an entity table can have several versions here. Each entry is judged by the boundaries that counted it.
    while start < len(entries):
        version = entries[start][1]
        end = 1 + max(index for index, entry in enumerate(entries) if entry[1] == version)
        judged = _with_sql(tables, _judge(tables, entries[:end], start, past), version, relation)
        verdicts += judged
        past += [alert for verdict in judged for alert in verdict.alerts]
        start = _first_after(entries, entries[end - 1][0])
    return verdicts


def _entries(tables: Tables, last_judged: datetime | None, as_of: datetime) -> tuple[list[Entry], int]:
    """The history that the monitor needs followed by the due batches, and the index of the first that is due."""
    definition, versions = tables.definition, tables.versions()
    history = history_length(definition.policy)
    if versions.empty:
        return [], 0
    if definition.is_entity_table:
        entries = tables.entries(until=as_of + timedelta(seconds=1))
        start = _first_after(entries, last_judged or datetime.min)
        return entries[max(start - history, 0) :], min(start, history)

    if last_judged:
        first = definition.batch_start(last_judged, 1)
    else:
        # What was already complete at the first fit is history. A batch is not judged by boundaries that it shaped.
        fit = versions.iloc[0]
        is_later = as_of >= fit["as_of"] or not isinstance(fit["fit_until"], datetime)
        first = (
            definition.complete_until(fit["as_of"].to_pydatetime()) if is_later else fit["fit_until"].to_pydatetime()
        )
    entries = tables.entries(definition.batch_start(first, -history), definition.complete_until(as_of))
    if entries and entries[-1][1] != versions["version"].iloc[-1]:
        raise RunError(f"{definition.name}_counts is behind its boundaries. Build the segmentation, then judge it.")
    return entries, sum(batch < first for batch, _ in entries)


def _first_after(entries: Sequence[Entry], batch: datetime) -> int:
    return sum(entry[0] <= batch for entry in entries)


def _last_alerts(journal: Journal) -> list[Alert]:
    """What was open when an entity table's definition changed, which cut its history off."""
    last_judged = journal.last_judged()
    return journal.alerts(since=last_judged) if last_judged else []


def _judge(tables: Tables, entries: Sequence[Entry], start: int, past: Sequence[Alert]) -> list[Verdict]:
    policy = tables.definition.policy
    grid = tables.grid(entries[start][1])
    by_group = tables.counts_by_group(grid, entries) if policy.by_group else {}
    if len(by_group) > MAX_JUDGED_GROUPS:
        raise InputError(
            f"'by_group' would judge {len(by_group):,} groups, over the limit of {MAX_JUDGED_GROUPS:,}. "
            "Leave it out to judge all rows together."
        )
    grids = tables.grids_by_group(grid, list(by_group)) if by_group else {}
    scans = {None: (grid, tables.counts(grid, entries))} | {key: (grids[key], by_group[key]) for key in by_group}
    pooled, *groups = (
        judge(*scan, policy, start=start, past=[a for a in past if a.group == key], group=key, groups=len(scans))
        for key, scan in scans.items()
    )
    return [
        replace(verdict, alerts=sum((group[index].alerts for group in groups), verdict.alerts))
        for index, verdict in enumerate(pooled)
    ]


def _with_sql(tables: Tables, verdicts: list[Verdict], version: int, relation: str | None) -> list[Verdict]:
    definition = tables.definition
    requests = [{"batch": a.batch, "group": a.group, "spans": dict(a.region.spans)} for v in verdicts for a in v.alerts]
    if not requests:
        return verdicts
    arguments = {"given": definition.given, "boundaries": definition.relation("boundaries"), "relation": relation}
    queries = iter(tables.project.macro("_alert_rows", number=version, requests=requests, **arguments))
    return [replace(v, alerts=tuple(replace(alert, sql=next(queries)) for alert in v.alerts)) for v in verdicts]
