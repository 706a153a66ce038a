from datetime import datetime
from typing import Any

import click

from quartiles.cli.options import iso_time, json_option, project_options
from quartiles.cli.printing import print_json, print_verdicts


@click.command()
@click.argument("name")
@click.option("--recluster", is_flag=True, help="After judging, fit a new version and retag.")
@click.option("--as-of", type=iso_time, metavar="DATE", help="Run as at this ISO date or time (UTC). Default: now.")
@project_options
@json_option
def run(name: str, recluster: bool, as_of: datetime | None, as_json: bool, **where: Any) -> None:
    """Build a segmentation, and judge the batches that are due."""
    from quartiles.pipeline.segmentation import open_segmentation

    with open_segmentation(name, **where) as segmentation:
        result = segmentation.run(as_of, recluster=recluster)
    if as_json:
        print_json(result.to_json())
    elif result.version is None:
        click.echo(f"{name} has no boundaries yet: its source has no rows to fit.")
    else:
        print_verdicts(result.verdicts)
        click.echo(f"Version {result.version} of {name} is in force.")
