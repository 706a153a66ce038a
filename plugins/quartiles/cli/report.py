from pathlib import Path
from typing import Any

import click

from quartiles.cli.options import merge_options, project_options
from quartiles.report.limits import MAX_EXAMPLE_ROWS


@click.command()
@click.argument("name", required=False)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write. Default: NAME.html, or quartiles.html for the whole project.",
)
@click.option("--merge", type=int, metavar="K", help="Show the clusters merged into at most K segments.")
@merge_options
@click.option("--compare", type=int, metavar="K", help="Show how other methods do with K clusters, on a sample.")
@click.option(
    "--example-rows",
    type=click.IntRange(0, MAX_EXAMPLE_ROWS),
    default=0,
    metavar="N",
    help="Put N source rows under the foremost alerts and clusters. Default: none.",
)
@project_options
def report(
    name: str | None,
    out: Path | None,
    merge: int | None,
    merge_method: str,
    scale: str,
    weights: dict[str, float] | None,
    compare: int | None,
    example_rows: int,
    **where: Any,
) -> None:
    """Write a report, as one HTML file that works offline.

    With a NAME it shows that segmentation in full. Without one it shows the health and the open alerts of every
    segmentation in the project.
    """
    from quartiles.analysis.comparison.settings import CompareSettings
    from quartiles.analysis.merging import merge_clusters
    from quartiles.pipeline.comparing import compare_segmentation
    from quartiles.pipeline.segmentation import Segmentation
    from quartiles.report.page import render_overview, render_report
    from quartiles.warehouse.project import open_project
    from quartiles.writing import write_text

    out = out or Path(f"{name or 'quartiles'}.html")
    if out.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError(f"--out is {out}, but the report is a web page. Give a name that ends in .html.")
    if name is None and (merge is not None or compare is not None or example_rows):
        raise click.UsageError("--merge, --compare and --example-rows are for one segmentation. Give its name.")
    with open_project(**where) as project:
        if name is None:
            page = render_overview(project)
        else:
            segmentation = Segmentation(project, name)
            tables, merging, comparison = segmentation.tables, None, None
            if merge is not None:
                options: dict[str, Any] = {"method": merge_method, "scale": scale, "weights": weights}
                merging = merge_clusters(tables.grid(), tables.clusters(), merge, **options)
            if compare is not None:
                comparison = compare_segmentation(segmentation, CompareSettings(compare, weights=weights or {}))
            page = render_report(segmentation, merging=merging, comparison=comparison, example_rows=example_rows)
    write_text(out, page)
    click.echo(f"Wrote {out}.")
