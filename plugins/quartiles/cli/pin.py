from datetime import datetime
from pathlib import Path
from typing import Any

import click

from quartiles.cli.options import iso_time, project_options


@click.command()
@click.argument("name")
@click.option("--version", type=int, help="The stored version to pin. Default: the one in force.")
@click.option("--recluster", is_flag=True, help="Pin a new fit of the source instead.")
@click.option("--as-of", type=iso_time, metavar="DATE", help="The as-of of that fit (UTC). Default: now.")
@click.option("--from", "file", type=click.Path(path_type=Path), help="Pin the boundaries of this JSON file instead.")
@project_options
def pin(
    name: str, version: int | None, recluster: bool, as_of: datetime | None, file: Path | None, **where: Any
) -> None:
    """Write a segmentation's boundaries into the project, so that every target tags alike."""
    from quartiles.core.pins import read_pin
    from quartiles.pipeline.pinning import PinFiles, check_suits, fitted_pin, stored_pin
    from quartiles.pipeline.segmentation import open_segmentation

    if (version is not None) + recluster + (file is not None) > 1:
        raise click.UsageError("Give only one of --version, --recluster and --from.")
    if as_of and not recluster:
        raise click.UsageError("--as-of dates a new fit, so it needs --recluster.")
    with open_segmentation(name, **where) as segmentation:
        tables = segmentation.tables
        pinned = read_pin(file) if file else fitted_pin(tables, as_of) if recluster else stored_pin(tables, version)
        check_suits(tables, pinned)
    files = PinFiles(where["project_dir"], name)
    files.write(pinned)
    click.echo(f"Wrote {files.json}, and its copy for dbt, {files.macro}.")
    click.echo("Commit both. From its next build, every target tags with these boundaries.")
