from pathlib import Path
from typing import Any

import click

from quartiles.cli.file_options import (
    NAME,
    PATH,
    note,
    reading,
    reading_options,
    report_option,
    word_list,
    write_report,
)
from quartiles.cli.options import by_option, every_option, group_by_option, json_option
from quartiles.cli.printing import print_json, print_verdicts
from quartiles.core.alerts import batch_text
from quartiles.core.attributes import comma_list
from quartiles.core.policy import Every, Policy
from quartiles.core.words import count_of

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)


def watch_entry(text: str) -> dict[str, Any]:
    """`Q4Q1`, `Q4Q1=20` or `Q4Q1=2.5%`, as an entry of the monitor's `watch`. The macros check the pattern."""
    pattern, equals, limit = (part.strip() for part in text.partition("="))
    try:
        if limit.endswith("%") and 0 < (share := float(limit[:-1]) / 100) < 1:
            return {"pattern": pattern, "max_share": share}
        return {"pattern": pattern, "max_rows": int(limit) if equals else 0}
    except ValueError:
        raise ValueError(f"{text!r} is not a pattern with a limit, such as Q4Q1=20 or Q4Q1=2.5%.") from None


@click.command()
@click.argument("file", type=PATH)
@by_option
@click.option("--time", required=True, metavar="COL", help="The column of dates or times that makes the batches.")
@every_option
@click.option(
    "--warmup", type=click.IntRange(min=1), default=28, metavar="N", help="Fit on the first N batches; 28 by default."
)
@group_by_option
@click.option(
    "--slices",
    type=word_list,
    metavar="COLS",
    help="Columns that say where a fault lies, such as a store. By default they are picked; '' gives none.",
)
@click.option("--time-zone", default="UTC", show_default=True, metavar="NAME", help="For the edges of batches.")
@click.option("--holidays", type=comma_list, metavar="CODE|DATES", help="A country's code, such as US, or ISO dates.")
@click.option(
    "--week-start", type=click.Choice(_WEEKDAYS, case_sensitive=False), default="monday", help="Monday by default."
)
@click.option("--by-group", is_flag=True, help="Judge each group too, besides all rows together.")
@click.option(
    "--false-alarm-rate",
    type=_SHARE,
    default=Policy.false_alarm_rate,
    show_default=True,
    metavar="SHARE",
    help="The share of ordinary batches that may raise an alert.",
)
@click.option(
    "--rare-share",
    type=_SHARE,
    default=Policy.rare_share,
    show_default=True,
    metavar="SHARE",
    help="A cluster with less than this share of the rows is rare.",
)
@click.option("--every-new-cluster", is_flag=True, help="Raise an alert on every new cluster.")
@click.option("--every-rare-cluster", is_flag=True, help="Raise an alert on every row in a rare cluster.")
@click.option(
    "--watch",
    type=watch_entry,
    multiple=True,
    metavar="PATTERN[=LIMIT]",
    help="Alert when a batch has more rows there than the limit: 20, 2.5%, or 0 by default. Repeat it for more.",
)
@report_option
@reading_options
@json_option
def replay(
    file: Path,
    attributes: list[Any],
    time: str,
    every: Every,
    warmup: int,
    group_by: list[str] | None,
    slices: tuple[str, ...] | None,
    time_zone: str,
    holidays: list[str] | None,
    week_start: str,
    by_group: bool,
    false_alarm_rate: float,
    rare_share: float,
    every_new_cluster: bool,
    every_rare_cluster: bool,
    watch: tuple[dict[str, Any], ...],
    report: Path | None,
    as_json: bool,
    **how_to_read: Any,
) -> None:
    """Show the alerts that the history in a CSV, TSV, Excel or Parquet file would have raised."""
    from quartiles.files.output import check_targets
    from quartiles.pipeline.replaying import replay_history

    if by_group and not group_by:
        raise click.UsageError("--by-group judges each group, so it needs --group-by.")
    check_targets(file, None, report)
    definition = {
        "attributes": attributes,
        "time": time,
        "every": every,
        "fit_batches": warmup,
        "group_by": group_by or [],
        "slices": None if slices is None else list(slices),
        "time_zone": time_zone,
        "holidays": holidays or [],
        "week_start": week_start,
        "rare_share": rare_share,
        "monitor": {
            "false_alarm_rate": false_alarm_rate,
            "every_new_cluster": every_new_cluster,
            "every_rare_cluster": every_rare_cluster,
            "watch": watch,
            "by_group": by_group,
        },
    }
    with reading(file, definition, how_to_read) as (warehouse, source):
        replayed = replay_history(warehouse, NAME, source.relation)
        segmentation, verdicts = replayed.segmentation, replayed.verdicts
        if replayed.rows_without_time:
            note(f"Rows with no time in {time}, which are in no batch: {replayed.rows_without_time:,}.")
        if report:
            segmentation.journal.record(verdicts)
            write_report(report, segmentation, file.name)

    if as_json:
        fit = {"from": batch_text(replayed.start), "until": batch_text(replayed.fit_until), "rows": replayed.fit_rows}
        totals = {"rows": source.rows, "rows_without_time": replayed.rows_without_time, "fit": fit}
        print_json(
            {
                **totals,
                "slices": segmentation.definition.given["slices"],
                "batches": [verdict.to_json() for verdict in verdicts],
            }
        )
        return
    batches = count_of(warmup, "batch", "batches")
    click.echo(f"Fitted on {count_of(replayed.fit_rows, 'row')} in {batches} from {batch_text(replayed.start)}.")
    print_verdicts(verdicts)
