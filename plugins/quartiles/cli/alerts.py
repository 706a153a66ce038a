from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from quartiles.cli.options import iso_time, json_option, project_options
from quartiles.cli.printing import alert_text, print_json
from quartiles.core.alerts import KINDS, batch_text
from quartiles.errors import InputError, RunError

if TYPE_CHECKING:
    from quartiles.pipeline.health import Health
    from quartiles.pipeline.segmentation import Segmentation
    from quartiles.pipeline.triage import Listed, Mute
    from quartiles.warehouse.interface import Warehouse


def slice_entry(text: str) -> dict[str, str]:
    column, equals, value = text.partition("=")
    if not (column and equals):
        raise ValueError(f"{text!r} is not a column with a value, such as store=Leeds.")
    return {column: value}


@click.command()
@click.argument("name", required=False)
@click.option("--all", "ended_too", is_flag=True, help="List the alerts that have ended too.")
@click.option("--sql", "with_sql", is_flag=True, help="Show the query that selects each alert's rows.")
@click.option("--clusters", "of_clusters", is_flag=True, help="List the new and rare clusters instead, alert or not.")
@click.option("--acknowledge", metavar="ID", help="Record that someone has seen this alert.")
@click.option("--accept", metavar="ID", help="End this alert, and take its change as the new normal.")
@click.option("--mute", metavar="PATTERN", help="Send no alert within this pattern, or within `all`. Needs --until.")
@click.option("--kind", type=click.Choice(KINDS), metavar="KIND", help="Mute only alerts of this kind.")
@click.option("--where", type=slice_entry, metavar="COL=VALUE", help="Mute only alerts that name this slice.")
@click.option("--from", "since", type=iso_time, metavar="DATE", help="The first batch to mute.")
@click.option("--until", type=iso_time, metavar="DATE", help="The end of the mute. A past date lifts it.")
@click.option("--note", help="A remark to keep with what you do.")
@click.option("--user", envvar=["USER", "USERNAME"], help="Who does it, for the journal; your login by default.")
@project_options
@json_option
def alerts(
    name: str | None,
    ended_too: bool,
    with_sql: bool,
    of_clusters: bool,
    acknowledge: str | None,
    accept: str | None,
    mute: str | None,
    kind: str | None,
    where: dict[str, str] | None,
    since: datetime | None,
    until: datetime | None,
    note: str | None,
    user: str | None,
    as_json: bool,
    **location: Any,
) -> None:
    """List the open alerts of a segmentation or of the whole project. Acknowledge, accept or mute them."""
    from quartiles.pipeline import triage
    from quartiles.pipeline.segmentation import Segmentation
    from quartiles.warehouse.project import open_project

    if (mute is None) != (until is None):
        raise click.UsageError("--mute and --until go together, as in --mute Q4F --until 2027-03-01.")
    if mute is None and (kind or where or since):
        raise click.UsageError("--kind, --where and --from narrow a mute, as in --mute all --kind volume.")
    if name is None and (mute is not None or of_clusters):
        raise click.UsageError("--mute and --clusters need the NAME of a segmentation.")
    with open_project(**location) as project:
        segmentation = Segmentation(project, name) if name else None
        if segmentation:
            segmentation.tables.grid()  # refuses a segmentation that has never been built
        for action, alert_id in ((triage.acknowledge, acknowledge), (triage.accept, accept)):
            if alert_id is not None:
                action(segmentation or _owner(project, alert_id), alert_id, note, by=user)
        if segmentation and until:
            pattern = None if mute == "all" else mute
            triage.mute(segmentation, pattern, until, note, since=since, kind=kind, where=where, by=user)

        if segmentation is None:
            _print_project(project, ended_too, with_sql, as_json)
        elif of_clusters:
            _print_clusters(segmentation, as_json)
        else:
            _print_segmentation(segmentation, ended_too, with_sql, as_json)


def _health(project: "Warehouse") -> list["Health"]:
    from quartiles.pipeline.health import project_health

    if not (names := project.segmentation_names()):
        raise InputError("The project has no segmentation. `quartiles init` adds one.")
    return project_health(project, names)


def _owner(project: "Warehouse", alert_id: str) -> "Segmentation":
    from quartiles.pipeline.segmentation import Segmentation

    for health in _health(project):
        if any(incident.listed.alert.id == alert_id for incident in health.incidents):
            return Segmentation(project, health.name)
    raise InputError(f"The project has no alert {alert_id!r}. `quartiles alerts --all` lists their ids.")


def _print_project(project: "Warehouse", ended_too: bool, with_sql: bool, as_json: bool) -> None:
    """The worst segmentation first. One that cannot be read fails the command, after the others are listed."""
    found = _health(project)
    listed = {
        health.name: [incident.listed for incident in health.incidents if ended_too or incident.is_open]
        for health in found
    }
    if as_json:
        entries = [{**item.to_json(), "segmentation": name} for name, items in listed.items() for item in items]
        print_json({"segmentations": [health.to_json() for health in found], "alerts": entries})
    else:
        for health in found:
            click.echo(f"{health.name} ({health.state}): {health.words}")
            _print_listed(listed[health.name], with_sql)
    if unread := [health.name for health in found if health.error]:
        raise RunError(f"The alerts of {', '.join(unread)} could not be read.")


def _print_segmentation(segmentation: "Segmentation", ended_too: bool, with_sql: bool, as_json: bool) -> None:
    from quartiles.pipeline import triage

    listed = [item for item in triage.list_alerts(segmentation) if ended_too or item.alert.is_open]
    last_judged = segmentation.journal.last_judged()
    mutes: list[Mute] = [
        mute
        for mute in triage.mutes(segmentation)
        if mute.until > max(last_judged or datetime.min, mute.since or datetime.min)
    ]
    if as_json:
        print_json({"alerts": [item.to_json() for item in listed], "mutes": [mute.to_json() for mute in mutes]})
        return
    _print_listed(listed, with_sql)
    if not listed:
        judged = f"The last batch judged is {batch_text(last_judged)}." if last_judged else "No batch is judged yet."
        click.echo(f"{'No alerts.' if ended_too else 'No alert is open.'} {judged}")
    for mute in mutes:
        click.echo(f"{mute.words}.")


def _print_listed(listed: list["Listed"], with_sql: bool) -> None:
    for item in listed:
        click.echo(alert_text(item.alert) + "; acknowledged" * item.is_acknowledged + "; muted" * item.is_muted)
        if with_sql:
            click.echo(f"{item.alert.sql};\n")


def _print_clusters(segmentation: "Segmentation", as_json: bool) -> None:
    clusters = segmentation.tables.clusters(totals=False)
    found = [
        {
            "marker": row["marker"],
            "label": row["label"],
            "rows": int(row["rows"]),
            "first_batch": batch_text(row["first_batch"]) if row["first_rows"] else None,
            "new": bool(row["is_new"]),
            "rare": bool(row["is_rare"]),
        }
        for row in clusters[clusters["is_new"] | clusters["is_rare"]].to_dict("records")
    ]
    if as_json:
        print_json({"clusters": found})
        return
    for cluster in found:
        words = " and ".join(word for word in ("new", "rare") if cluster[word])
        click.echo(
            f"{cluster['marker']}  {cluster['rows']:>9,}  {words}, since {cluster['first_batch']}: {cluster['label']}"
        )
    if not found:
        click.echo("No cluster is new or rare.")
