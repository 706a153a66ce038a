from datetime import datetime
from typing import Any

import click

from quartiles.cli.options import every_option, iso_time, project_options


@click.command()
@click.argument("name")
@click.option("--from", "since", type=iso_time, metavar="DATE", help="The first date (UTC). Default: a year back.")
@click.option("--to", type=iso_time, metavar="DATE", help="The last date. Default: up to the first recorded run.")
@every_option
@click.option("--as-of", type=iso_time, metavar="DATE", help="The as-of of the first build, if there has been none.")
@project_options
def backfill(
    name: str, since: datetime | None, to: datetime | None, every: str, as_of: datetime | None, **where: Any
) -> None:
    """Fill in an entity table's moves from before its first run."""
    from quartiles.core.alerts import batch_text
    from quartiles.pipeline import backfilling
    from quartiles.warehouse.project import open_project

    def show(date: datetime) -> None:
        click.echo(f"Read the source as of {batch_text(date)}.", err=True)

    with open_project(**where) as project:
        done = backfilling.backfill(project, name, since, to, every, as_of, show)
    if not done.dates:
        click.echo(f"Nothing to fill: the moves of {name} are recorded from {batch_text(done.first_run)} on.")
        return
    first, last = batch_text(done.dates[0]), batch_text(done.dates[-1])
    click.echo(f"Filled {name}_moves from {first} to {last}, with the boundaries of version {done.version}.")
