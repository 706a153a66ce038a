from typing import Any

import click

from quartiles.cli.options import by_option, every_option, group_by_option, project_options


@click.command()
@click.argument("name")
@click.option("--model", required=True, help="The model to segment, or a source as SOURCE.TABLE.")
@by_option
@click.option("--key", metavar="COL", help="The column that names an entity, to keep its moves between clusters.")
@click.option("--time", metavar="COL", help="The time column of an event table.")
@every_option
@group_by_option
@project_options
def init(
    name: str,
    model: str,
    attributes: list[Any],
    key: str | None,
    time: str | None,
    every: str,
    group_by: list[str] | None,
    **where: Any,
) -> None:
    """Add a segmentation to a dbt project, ready for `dbt build`."""
    from quartiles.pipeline.initializing import initialize
    from quartiles.pipeline.scaffold import VENDORED

    if not time and click.get_current_context().get_parameter_source("every") is click.core.ParameterSource.COMMANDLINE:
        raise click.UsageError("--every sets the length of an event table's batches, so it needs --time.")
    settings = {"attributes": attributes, "key": key, "time": time, "every": time and every, "group_by": group_by}
    result = initialize(name, model, settings, **where)
    for path in result.files:
        click.echo(f"Wrote {path}")
    if result.installed_package:
        click.echo(f"Installed the dbt package from a copy in {VENDORED}. Commit that folder with the project.")
    if result.unchecked:
        click.echo(f"The definition could not be checked yet: {result.unchecked}", err=True)
    click.echo(f"Next: `dbt build`, then `quartiles run {name}` on a schedule.")
