from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from quartiles.cli.file_options import NAME, PATH, reading, reading_options, report_option, write_report
from quartiles.cli.options import by_option, group_by_option, json_option, merge_options
from quartiles.cli.printing import print_json, print_merging
from quartiles.core.words import count_of

if TYPE_CHECKING:
    from quartiles.analysis.profiles import Profile
    from quartiles.analysis.structure import Structure
    from quartiles.files.summary import Summary


@click.command()
@click.argument("file", type=PATH)
@by_option
@group_by_option
@click.option("--merge", "k", type=click.IntRange(min=1), metavar="K", help="Merge into at most K named segments.")
@merge_options
@click.option("--top", type=click.IntRange(min=1), default=10, metavar="N", help="Show N clusters at each end; 10.")
@click.option("--profiles", is_flag=True, help="Add each cluster's lift, and the attributes on which it stands out.")
@click.option("--suggest-grains", is_flag=True, help="Suggest a grain for each attribute.")
@click.option("--out", type=PATH, metavar="FILE", help="Write the rows with their markers: .csv, .tsv or .parquet.")
@report_option
@reading_options
@json_option
def cluster(
    file: Path,
    attributes: list[Any],
    group_by: list[str] | None,
    k: int | None,
    merge_method: str,
    scale: str,
    weights: dict[str, float] | None,
    top: int,
    profiles: bool,
    suggest_grains: bool,
    out: Path | None,
    report: Path | None,
    as_json: bool,
    **how_to_read: Any,
) -> None:
    """Cut a CSV, TSV, Excel or Parquet file at its quartiles, and show its clusters."""
    from quartiles.analysis.merging import merge_clusters, segments_of
    from quartiles.files import output
    from quartiles.files.summary import summarize
    from quartiles.pipeline.segmentation import Segmentation

    if k is None and (weights or (merge_method, scale) != ("best", "rank")):
        raise click.UsageError("--merge-method, --scale and --weights shape a merge, so they need --merge K.")
    output.check_targets(file, out, report)
    definition = {"attributes": attributes, "group_by": group_by or [], "outlier_score": True}
    with reading(file, definition, how_to_read) as (warehouse, source):
        segmentation = Segmentation(warehouse, NAME)
        segmentation.build(only=[] if report else ["boundaries", "clusters", "segments"])
        summary = summarize(
            warehouse, segmentation, with_profiles=profiles, with_grains=suggest_grains, to_merge=bool(k)
        )
        grid, clusters, merging, segments = summary.grid, summary.clusters, None, None
        if k:
            merging = merge_clusters(grid, clusters, k, method=merge_method, scale=scale, weights=weights)
            names = segments_of(grid, merging.patterns, clusters["marker"])
            segments = dict(zip(clusters["marker"], names, strict=True))
        if report:
            write_report(report, segmentation, file.name, merging=merging)
        if out:
            output.write_tagged(warehouse, source, f"{NAME}_segments", segments, out)
            click.echo(f"Wrote {out}", err=True)

    if as_json:
        print_json(summary.to_json() | (asdict(merging) if merging else {}))
        return
    _print_boundaries(summary)
    _print_clusters(summary, top)
    click.echo(f"\n{_structure_text(summary.structure)}")
    if summary.grains:
        click.echo("\nSuggested grains:")
        for grain in summary.grains:
            click.echo(f"  {grain.attribute}:{grain.grain or 'none'}, because {grain.reason}")
    if merging:
        click.echo()
        print_merging(merging)


def _print_boundaries(summary: "Summary") -> None:
    grid = summary.grid
    click.echo(f"{count_of(summary.rows, 'row')} in {count_of(len(summary.clusters), 'cluster')}.\n")
    click.echo("Boundaries of all rows together:" if grid.group_by else "Boundaries:")
    width = max(map(len, grid.names))
    for attribute in grid.attributes:
        levels = (f"C{number} {level}" for number, level in enumerate(attribute.levels, 1))
        missing = f"  ({attribute.band_rows[0]:,} missing)" if attribute.band_rows[0] else ""
        click.echo(f"  {attribute.name:<{width}}  {', '.join([*attribute.boundaries, *levels]) or 'none'}{missing}")
    if grid.group_by:
        own = count_of(len(summary.group_boundaries), "group")
        click.echo(f"They serve the small groups. --json lists the boundaries of the {own} with enough rows.")


def _print_clusters(summary: "Summary", top: int) -> None:
    clusters = summary.clusters
    parts = {"Largest clusters": clusters.head(top), "Rarest clusters": clusters.tail(top)[::-1]}
    for heading, part in ({"Clusters": clusters} if len(clusters) <= 2 * top else parts).items():
        click.echo(f"\n{heading}:")
        width, digits = part["marker"].str.len().max(), len(f"{part['rows'].max():,}")
        for marker, rows, label in zip(part["marker"], part["rows"], part["label"], strict=True):
            share = f"{rows / summary.rows:.1%}" if rows * 1000 >= summary.rows else "<0.1%"
            click.echo(f"  {marker:<{width}}  {rows:>{digits},}  {share:>6}  {label}")
            if marker in summary.profiles:
                click.echo(" " * (width + digits + 14) + _profile_text(summary.profiles[marker]))


def _profile_text(profile: "Profile") -> str:
    standings = (
        f"{s.attribute} {'infinite' if s.distance is None else f'{s.distance:+.1f}'}" for s in profile.standings
    )
    return f"lift {profile.lift:,.2f}; in standard deviations: {', '.join(standings)}"


def _structure_text(structure: "Structure") -> str:
    if not structure.found:
        return f"Joint structure: {structure.verdict}. Independent attributes would give much the same clusters."
    strongest = " and ".join(structure.dependences[0].attributes)
    return f"Joint structure: {structure.verdict} ({structure.strength:.2f} of 1), most of all between {strongest}."
