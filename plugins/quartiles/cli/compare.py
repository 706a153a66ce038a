from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from quartiles.cli.file_options import NAME, reading, reading_options, report_option, write_report
from quartiles.cli.options import (
    group_by_option,
    json_option,
    project_options,
    weights_option,
)
from quartiles.cli.printing import print_json
from quartiles.core.attributes import attribute_list, comma_list

_MOST_SWEPT = 100


def sweep_list(text: str) -> tuple[int, ...]:
    """`2,4,8` or `2-10`."""
    try:
        ranges = [range(int(entry.partition("-")[0]), int(entry.rpartition("-")[2]) + 1) for entry in comma_list(text)]
    except ValueError:
        ranges = []
    if not ranges or not all(ranges) or sum(len(part[: _MOST_SWEPT + 1]) for part in ranges) > _MOST_SWEPT:
        raise ValueError(f"{text!r} is not a list of up to {_MOST_SWEPT} values of K, such as 2,4,8 or 2-10.")
    return tuple(k for part in ranges for k in part)


@click.command()
@click.argument("source", metavar="FILE|NAME")
@click.option("--by", "attributes", type=attribute_list, metavar="ATTRS", help="A file's attributes, as for cluster.")
@group_by_option
@click.option("--k", "-k", type=int, required=True, help="The number of clusters that the other methods make.")
@click.option("--label", metavar="COL", help="A column of known classes, against which to measure purity.")
@click.option("--scaling", metavar="NAME", help="none (the default), mean, range, z or rank.")
@weights_option
@click.option("--distance", metavar="NAME", help="euclidean (the default), angle or matching.")
@click.option("--sweep", type=sweep_list, metavar="KS", help="Score each method at these K too, as in 2,4,8 or 2-10.")
@click.option("--methods", type=comma_list, metavar="NAMES", help="Run only these, as in quartiles,k-means,pam.")
@click.option("--max-rows", type=int, metavar="N", help="The size of the sample: 2,000 by default, 10,000 at most.")
@click.option("--seed", type=int, help="Of the sample and the methods; 0 by default.")
@report_option
@reading_options
@project_options
@json_option
def compare(
    source: str,
    attributes: list[Any] | None,
    group_by: list[str] | None,
    label: str | None,
    report: Path | None,
    project_dir: Path,
    profiles_dir: Path | None,
    target: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Score quartile clusters beside k-means and other methods.

    With --by, on a CSV, TSV, Excel or Parquet file. Without, on the segmentation of that name in a dbt project.
    """
    from quartiles.analysis.comparison.settings import CompareSettings
    from quartiles.analysis.comparison.text import comparison_text
    from quartiles.errors import require_extra
    from quartiles.files.output import check_targets
    from quartiles.pipeline.segmentation import Segmentation, open_segmentation

    if not attributes and (group_by or Path(source).is_file() or not source.isidentifier()):
        raise click.UsageError("A file needs its attributes, as in --by amount,items. A segmentation has its own.")
    require_extra("compare", "sklearn", "kmedoids", "minisom")
    given = {name: options.pop(name) for name in CompareSettings.__dataclass_fields__}
    settings = CompareSettings(**{name: value for name, value in given.items() if value is not None})
    check_targets(Path(source), None, report)

    with ExitStack() as stack:
        if attributes:
            definition = {"attributes": attributes, "group_by": group_by or []}
            warehouse, _ = stack.enter_context(reading(Path(source), definition, options, [label] if label else []))
            segmentation = Segmentation(warehouse, NAME)
            segmentation.build(only=[] if report or group_by else ["boundaries"])
        else:
            segmentation = stack.enter_context(open_segmentation(source, project_dir, profiles_dir, target))
        from quartiles.pipeline.comparing import compare_segmentation

        comparison = compare_segmentation(segmentation, settings, label)
        if report:
            write_report(report, segmentation, Path(source).name, bool(attributes), comparison=comparison)
    if as_json:
        print_json(asdict(comparison))
    else:
        click.echo(comparison_text(comparison))
