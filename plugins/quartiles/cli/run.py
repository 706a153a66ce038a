from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from quartiles.cli import options
from quartiles.cli.outcomes import Outcomes
from quartiles.cli.printing import print_table, print_verdicts, progress
from quartiles.core.alerts import SEVERITIES, Alert, Severity, batch_text
from quartiles.core.words import count_of

if TYPE_CHECKING:
    from quartiles.pipeline.segmentation import Run, Segmentation


@click.command()
@options.names_argument
@click.option("--recluster", is_flag=True, help="After judging, fit a new version and retag.")
@click.option(
    "--as-of", type=options.iso_time, metavar="DATE", help="Run as at this ISO date or time (UTC). Default: now."
)
@options.notify_options
@click.option(
    "--fail-on", type=click.Choice(SEVERITIES), help="Exit with 1 while an unmuted alert this severe, or more, is open."
)
@options.project_options
@options.vars_option
@options.json_option
def run(
    names: tuple[str, ...],
    recluster: bool,
    as_of: datetime | None,
    urls: tuple[str, ...],
    notify_on: Severity,
    fail_on: Severity | None,
    as_json: bool,
    **where: Any,
) -> None:
    """Build segmentations, and judge the batches that are due. With no NAME, take all of the project's."""
    runs: dict[str, Run] = {}
    open_alerts: dict[str, list[Alert]] = {}
    with progress("Opening the project") as say:
        from quartiles.cli.checking import why_nothing_is_judged
        from quartiles.pipeline.notifying import Notifier
        from quartiles.pipeline.segmentation import run_all
        from quartiles.warehouse.project import open_project

        notifier = Notifier(urls, options.at_least(notify_on)) if urls else None
        with open_project(**where) as project:
            outcomes = Outcomes(project, names)
            segmentations = {each.name: each for each in outcomes.segmentations}
            numbers = {name: f"{number} of {len(segmentations)}" for number, name in enumerate(segmentations, 1)}
            say(f"Building {count_of(len(segmentations), 'segmentation')}")
            found = run_all(
                outcomes.segmentations, as_of, recluster=recluster, progress=lambda name: say(f"Judged {numbers[name]}")
            )
            for name, result in found.items():
                with outcomes.catching(name):
                    if isinstance(result, Exception):
                        raise result
                    runs[name], outcomes.results[name] = result, result.to_json()
                    open_alerts[name] = _unmuted_open_alerts(segmentations[name])
                    if notifier and not why_nothing_is_judged(segmentations[name]):
                        say(f"Sending the news of {name}")
                        outcomes.results[name]["sent"] = notifier.notify(segmentations[name])

    if as_json:
        outcomes.print_json()
    elif not outcomes.is_single:
        _print_project(outcomes, runs, open_alerts)
    elif runs:
        _print_one(names[0], runs[names[0]], open_alerts.get(names[0], []))
    _print_notes(outcomes, runs)
    failing = (
        sum(own.severity in options.at_least(fail_on) for each in open_alerts.values() for own in each)
        if fail_on
        else 0
    )
    if failing:
        click.echo(
            f"Failing, as --fail-on {fail_on} asks: {count_of(failing, 'such alert is', 'such alerts are')} open.",
            err=True,
        )
    outcomes.finish(has_failed=failing > 0)


def _unmuted_open_alerts(segmentation: "Segmentation") -> list[Alert]:
    """The most harmful first."""
    from quartiles.pipeline.incidents import open_incidents

    return [own.listed.alert for own in open_incidents(segmentation) if not own.listed.is_muted]


def _print_one(name: str, result: "Run", open_alerts: list[Alert]) -> None:
    if result.version is None:
        click.echo(f"{name} has no boundaries yet: its source has no rows to fit.")
        return
    print_verdicts(result.verdicts)
    click.echo(f"Version {result.version} of {name} is in force. Open alerts: {_by_severity(open_alerts)}.")


def _print_project(outcomes: Outcomes, runs: dict[str, "Run"], open_alerts: dict[str, list[Alert]]) -> None:
    def row(name: str) -> tuple[object, ...]:
        if name not in open_alerts:
            return name, "failed", "", ""
        version = runs[name].version or "none: no rows to fit"
        return name, version, f"{len(runs[name].verdicts):,}", _by_severity(open_alerts[name])

    print_table(("Segmentation", "Version", "Batches judged", "Open alerts"), map(row, outcomes.names))
    alerts = [(name, alert) for name, each in open_alerts.items() for alert in each]
    if alerts:
        alerts.sort(key=lambda pair: -SEVERITIES.index(pair[1].severity))
        click.echo()
        print_table(
            ("Segmentation", "Severity", "Since", "Id", "Alert"),
            [(name, own.severity, batch_text(own.opened), own.id, own.headline) for name, own in alerts],
        )


def _print_notes(outcomes: Outcomes, runs: dict[str, "Run"]) -> None:
    """On standard error, which leaves standard output to the result."""
    for name, result in runs.items():
        if result.not_reclustered:
            click.echo(f"{name} was not reclustered: {result.not_reclustered}.", err=True)
    outcomes.print_deliveries()


def _by_severity(alerts: list[Alert]) -> str:
    severities = [alert.severity for alert in alerts]
    return ", ".join(f"{severities.count(own):,} {own}" for own in reversed(SEVERITIES) if own in severities) or "none"
