from dataclasses import asdict
from typing import Any

import click

from quartiles.cli.options import json_option, merge_options, project_options
from quartiles.cli.printing import print_json, print_merging


@click.command()
@click.argument("name")
@click.option("--k", "-k", type=int, required=True, help="The most segments to make.")
@merge_options
@click.option("--replace", is_flag=True, help="Replace the named segments that an earlier merge wrote.")
@click.option("--dry-run", is_flag=True, help="Show the segments, and write nothing.")
@project_options
@json_option
def merge(
    name: str,
    k: int,
    merge_method: str,
    scale: str,
    weights: dict[str, float] | None,
    replace: bool,
    dry_run: bool,
    as_json: bool,
    **where: Any,
) -> None:
    """Merge a segmentation's clusters into K named segments, and write them into the project."""
    from quartiles.analysis.merging import merge_clusters
    from quartiles.pipeline.scaffold import write_named_segments
    from quartiles.pipeline.segmentation import open_segmentation

    with open_segmentation(name, **where) as segmentation:
        tables, has_own = segmentation.tables, "segments" in segmentation.definition.given
        grid, clusters = tables.grid(), tables.clusters(labels=False)
    merging = merge_clusters(grid, clusters, k, method=merge_method, scale=scale, weights=weights)
    path = None
    if not dry_run:
        attributes = [attribute.name for attribute in grid.attributes]
        path = write_named_segments(where["project_dir"], name, merging.patterns, attributes, replace=replace)
    if as_json:
        print_json({**asdict(merging), "file": path and str(path)})
        return
    print_merging(merging)
    if path:
        step = "Remove 'segments' from the definition to use them." if has_own else "The next build applies them."
        click.echo(f"Wrote {path}. Rename them as you like. {step}")
