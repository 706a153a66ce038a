from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from quartiles.cli.options import iso_time, json_option, project_options
from quartiles.cli.printing import alert_text, print_json
from quartiles.core.alerts import batch_text

if TYPE_CHECKING:
    from quartiles.pipeline.segmentation import Segmentation


@click.command()
@click.argument("name")
@click.option("--all", "resolved_too", is_flag=True, help="List resolved alerts too.")
@click.option("--sql", "with_sql", is_flag=True, help="Show the query that selects each alert's rows.")
@click.option("--clusters", "of_clusters", is_flag=True, help="List the new and rare clusters instead, alert or not.")
@click.option("--acknowledge", metavar="ID", help="Record that someone has seen this alert.")
@click.option("--mute", metavar="PATTERN", help="Send no alert that lies within this pattern. Needs --until.")
@click.option("--until", type=iso_time, metavar="DATE", help="The end of the mute. A past date lifts it.")
@click.option("--note", help="A remark to keep with the acknowledgement or the mute.")
@project_options
@json_option
def alerts(
    name: str,
    resolved_too: bool,
    with_sql: bool,
    of_clusters: bool,
    acknowledge: str | None,
    mute: str | None,
    until: datetime | None,
    note: str | None,
    as_json: bool,
    **where: Any,
) -> None:
    """List a segmentation's open alerts, acknowledge one, or mute a pattern."""
    from quartiles.pipeline import triage
    from quartiles.pipeline.segmentation import in_utc, open_segmentation

    if (mute is None) != (until is None):
        raise click.UsageError("--mute and --until go together, as in --mute Q4F --until 2027-03-01.")
    with open_segmentation(name, **where) as segmentation:
        segmentation.tables.grid()  # refuses a segmentation that has never been built
        if acknowledge:
            triage.acknowledge(segmentation, acknowledge, note)
        if mute is not None:
            triage.mute(segmentation, mute, in_utc(until), note)
        if of_clusters:
            _print_clusters(segmentation, as_json)
        else:
            _print_alerts(segmentation, resolved_too, with_sql, as_json)


def _print_alerts(segmentation: "Segmentation", resolved_too: bool, with_sql: bool, as_json: bool) -> None:
    from quartiles.pipeline import triage

    listed = [item for item in triage.list_alerts(segmentation) if resolved_too or item.alert.status != "resolved"]
    last_judged = segmentation.journal.last_judged() or datetime.min
    mutes = {mute.pattern: batch_text(mute.until) for mute in triage.mutes(segmentation) if mute.until > last_judged}
    if as_json:
        alerts = [{**i.alert.to_json(), "acknowledged": i.is_acknowledged, "muted": i.is_muted} for i in listed]
        print_json({"alerts": alerts, "mutes": [{"pattern": pattern, "until": end} for pattern, end in mutes.items()]})
        return
    for item in listed:
        click.echo(alert_text(item.alert) + "; acknowledged" * item.is_acknowledged + "; muted" * item.is_muted)
        if with_sql:
            click.echo(f"{item.alert.sql};\n")
    if not listed:
        click.echo("No alerts." if resolved_too else "No alert is open.")
    for pattern, end in mutes.items():
        click.echo(f"{pattern} is muted until {end}.")


def _print_clusters(segmentation: "Segmentation", as_json: bool) -> None:
    clusters = segmentation.tables.clusters()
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
