from pathlib import Path
from typing import Any

import click

from quartiles.cli import options
from quartiles.cli.outcomes import Outcomes
from quartiles.cli.printing import progress
from quartiles.core.alerts import Severity
from quartiles.core.words import count_of

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@options.names_argument
@click.option("--suite", help="A saved suite to run in place of the default one. Needs --context-dir.")
@click.option("--context-dir", type=_FOLDER, help="The folder of the Great Expectations context that holds the suite.")
@click.option(
    "--import", "imports", metavar="MODULE", multiple=True, help="A module that defines your own expectations."
)
@click.option("--docs-dir", type=_FOLDER, help="Add the result to a Data Docs site in this folder.")
@click.option("--recent-batches", type=int, metavar="N", help="Measure the last N batches. Default: 28 for days.")
@options.notify_options
@options.project_options
@options.vars_option
@options.json_option
def check(
    names: tuple[str, ...],
    imports: tuple[str, ...],
    urls: tuple[str, ...],
    notify_on: Severity,
    as_json: bool,
    **given: Any,
) -> None:
    """Run Great Expectations checks. A failed critical check exits with 1. With no NAME, take all segmentations."""
    settings = {name: given.pop(name) for name in ("suite", "context_dir", "docs_dir", "recent_batches")}
    with progress("Opening the project") as say:
        from quartiles.cli.checking import checker, why_nothing_is_judged
        from quartiles.pipeline.notifying import Notifier

        run_checks = checker(imports)  # If both extras are absent, this names `gx`, which includes `dbt`.
        from quartiles.warehouse.project import open_project

        notifier = Notifier(urls, options.at_least(notify_on)) if urls else None
        with open_project(**given) as project:
            outcomes = Outcomes(project, names)
            for number, segmentation in enumerate(outcomes.segmentations, 1):
                say(f"Checking {segmentation.name}, {number} of {len(outcomes.segmentations)}")
                with outcomes.catching(segmentation.name):
                    if not names and (reason := why_nothing_is_judged(segmentation)):
                        click.echo(f"Nothing to check: {reason}.", err=True)
                        continue
                    result = outcomes.results[segmentation.name] = run_checks(segmentation, **settings).to_json()
                    if notifier:
                        result["sent"] = notifier.notify(segmentation, result["checks"])

    if as_json:
        outcomes.print_json()
    elif outcomes.results:
        for name, result in outcomes.results.items():
            _print_checks(result["checks"], None if outcomes.is_single else name)
        if settings["docs_dir"]:
            click.echo(f"Data Docs: {settings['docs_dir'] / 'index.html'}")
    outcomes.print_deliveries()
    outcomes.finish(has_failed=not all(result["success"] for result in outcomes.results.values()))


def _print_checks(checks: list[dict[str, Any]], name: str | None) -> None:
    """Among several segmentations, each has its `name`, and only the checks that failed are spelled out."""
    count = f"{sum(own['success'] for own in checks)} of {count_of(len(checks), 'check')} passed."
    if name:
        click.echo(f"{name}: {count}")
    for own in checks:
        if not (name and own["success"]):
            outcome = "pass" if own["success"] else "FAIL" if own["severity"] == "critical" else "warn"
            click.echo(
                f"{outcome}  {own['name']}\n      expected: {own['expected']}\n      observed: {own['observed']}"
            )
    if not name:
        click.echo(count)
