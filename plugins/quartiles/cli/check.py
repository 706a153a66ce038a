import sys
from pathlib import Path
from typing import Any

import click

from quartiles.cli.options import json_option, project_options
from quartiles.cli.printing import print_json
from quartiles.core.words import count_of
from quartiles.errors import require_extra

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("name")
@click.option("--suite", help="A saved suite to run in place of the default one. Needs --context-dir.")
@click.option("--context-dir", type=_FOLDER, help="The folder of the Great Expectations context that holds the suite.")
@click.option("--docs-dir", type=_FOLDER, help="Add the result to a Data Docs site in this folder.")
@click.option("--recent-batches", type=int, metavar="N", help="Measure the last N batches. Default: 28 for days.")
@project_options
@json_option
def check(
    name: str,
    suite: str | None,
    context_dir: Path | None,
    docs_dir: Path | None,
    recent_batches: int | None,
    as_json: bool,
    **where: Any,
) -> None:
    """Run Great Expectations checks on a segmentation. A failed critical check exits with 1."""
    require_extra("gx", "great_expectations")
    from quartiles.expectations.checking import run_checks
    from quartiles.pipeline.segmentation import open_segmentation

    with open_segmentation(name, **where) as segmentation:
        report = run_checks(
            segmentation, context_dir=context_dir, suite=suite, docs_dir=docs_dir, recent_batches=recent_batches
        )
    if as_json:
        print_json(report.to_json())
    else:
        for own in report.checks:
            outcome = "pass" if own.success else "FAIL" if own.severity == "critical" else "warn"
            click.echo(f"{outcome}  {own.name}\n      expected: {own.expected}\n      observed: {own.observed}")
        click.echo(f"{sum(own.success for own in report.checks)} of {count_of(len(report.checks), 'check')} passed.")
        if docs_dir:
            click.echo(f"Data Docs: {docs_dir / 'index.html'}")
    if not report.success:
        sys.exit(1)
