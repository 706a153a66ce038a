from pathlib import Path
from typing import Any, get_args

import click

from quartiles.cli.file_options import word_list
from quartiles.cli.options import group_by_option, project_options
from quartiles.core.attributes import attribute_list, comma_list
from quartiles.core.policy import Every


@click.command()
@click.argument("name", required=False)
@click.option("--model", help="The model to segment, or a source as SOURCE.TABLE.")
@click.option(
    "--by",
    "attributes",
    type=attribute_list,
    metavar="ATTRS",
    help="The attributes, as in amount,items:half,recency:5:low,plan:category. Without it, they and the time column "
    "are chosen from the built table.",
)
@click.option("--key", type=comma_list, metavar="COLS", help="What names an entity, to keep its moves.")
@click.option("--time", metavar="COL", help="The time column of an event table.")
@click.option("--every", type=click.Choice(get_args(Every)), help="The length of a batch. With --by, a day by default.")
@group_by_option
@click.option("--slices", type=word_list, metavar="COLS", help="Where a fault can lie. Default: picked; '' gives none.")
@click.option("--time-zone", metavar="NAME", help="For the edges of batches, such as Europe/Berlin. Default: UTC.")
@click.option("--holidays", type=comma_list, metavar="CODE|DATES", help="A country's code, such as US, or ISO dates.")
@click.option("--only", type=click.Choice(["segments", "monitor"]), help="Leave out what only the other part needs.")
@click.option("--upgrade", is_flag=True, help="Only replace the project's copy of the dbt package with this release's.")
@project_options
def init(
    name: str | None,
    model: str | None,
    only: str | None,
    upgrade: bool,
    project_dir: Path,
    profiles_dir: Path | None,
    target: str | None,
    **given: Any,
) -> None:
    """Add a segmentation to a dbt project, ready for `dbt build`."""
    from quartiles.pipeline.scaffold import VENDORED, upgrade_package

    if upgrade:
        if name or model or only or any(value is not None for value in given.values()):
            raise click.UsageError("--upgrade changes no segmentation, so give it no NAME and no settings.")
        upgrade_package(project_dir)
        click.echo(f"Replaced the dbt package in {VENDORED}. Commit that folder.")
        return
    if not name or not model:
        raise click.UsageError("Give a NAME for the segmentation, and its --model.")

    from quartiles.pipeline.initializing import initialize

    result = initialize(name, model, _settings(given), project_dir, profiles_dir, target, only)
    for line in (*result.choices, *(f"Wrote {path}" for path in result.files)):
        click.echo(line)
    if result.installed_package:
        click.echo(f"Installed the dbt package from a copy in {VENDORED}. Commit that folder with the project.")
    if result.unchecked:
        click.echo(f"The definition could not be checked yet: {result.unchecked}", err=True)
    click.echo("Next: `dbt build`" + ("." if only == "segments" else f", then `quartiles run {name}` on a schedule."))


def _settings(given: dict[str, Any]) -> dict[str, Any]:
    """In the order of the definition. None is what was not given."""
    is_entity_table = not given["time"] and (given["attributes"] or given["key"])
    if given["every"] and is_entity_table:
        raise click.UsageError("--every sets the length of an event table's batches, so it needs --time.")
    order = ("attributes", "key", "time", "every", "group_by", "slices", "time_zone", "holidays")
    return {name: given[name] for name in order} | {
        "key": given["key"][0] if given["key"] and len(given["key"]) == 1 else given["key"],
        "every": given["every"] or ("day" if given["time"] and given["attributes"] else None),
        "slices": None if given["slices"] is None else list(given["slices"]),
    }
