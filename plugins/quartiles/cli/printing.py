"""What commands print."""

import json
import re
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import click

from quartiles.core.alerts import Alert, Verdict, batch_text
from quartiles.core.words import count_of

if TYPE_CHECKING:
    from quartiles.analysis.merging import Merging

_COLOURS = {"critical": "bold red", "FAIL": "bold red", "failed": "bold red", "warning": "yellow", "warn": "yellow"}


def print_json(value: dict[str, Any]) -> None:
    """A Decimal keeps all its digits. JSON has no infinity, so an infinite one is 1e999, which readers take for it."""
    mark = uuid.uuid4().hex

    def marked(number: Decimal) -> str:
        return mark + (str(number) if number.is_finite() else f"{'-' * number.is_signed()}1e999")

    click.echo(re.sub(f'"{mark}([^"]+)"', r"\1", json.dumps(value, indent=2, allow_nan=False, default=marked)))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Cells are text, never markup. Only a terminal wraps them, so each row of a log stays on one line."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(name, overflow="fold") for name in columns), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(str(cell), style=_COLOURS.get(str(cell), "")) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=10_000)).print(table)


@contextmanager
def progress(words: str) -> Iterator[Callable[[str], None]]:
    """Show `words` beside a spinner, if standard error is a terminal. The block gets a function that changes them."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(words)
        yield lambda words: bar.update(task, description=words)


def alert_text(alert: Alert) -> str:
    head = f"{batch_text(alert.batch)}  {alert.status:<8}  {alert.kind} ({alert.severity})  {alert.id}"
    ending = " ".join(filter(None, [alert.by and f"Accepted by {alert.by}.", alert.note]))
    figures = f"{count_of(alert.observed, 'row')}, against {alert.expected:,.1f} expected"
    # An ended alert keeps the words of its last wrong batch.
    figures = figures if alert.is_open else f"Now {figures}"
    return "\n    ".join([head, *alert.label.splitlines(), *ending.splitlines(), figures])


def print_verdicts(verdicts: Sequence[Verdict]) -> None:
    """Alerts as they open and resolve, then a line on the batches."""
    if not verdicts:
        click.echo("No batch was due to be judged.")
        return
    alerts = [alert for verdict in verdicts for alert in verdict.alerts]
    for alert in alerts:
        if alert.status != "ongoing" or alert.batch == verdicts[-1].batch:
            click.echo(alert_text(alert))
    opened = sum(alert.status == "opened" for alert in alerts)
    period = " to ".join(dict.fromkeys(batch_text(verdict.batch) for verdict in (verdicts[0], verdicts[-1])))
    click.echo(f"Judged {count_of(len(verdicts), 'batch', 'batches')}, {period}: {count_of(opened, 'alert')} opened.")
    if noted := [verdict for verdict in verdicts if verdict.note]:
        others = f" (the last of {len(noted):,} notes)" if len(noted) > 1 else ""
        click.echo(f"Note on {batch_text(noted[-1].batch)}{others}: {noted[-1].note}")


def print_merging(merging: "Merging") -> None:
    click.echo(
        f"Segments, which explain {merging.variance_explained:.0%} of the variance on the {merging.scale} scale:"
    )
    width = max(len(segment.pattern or "") for segment in merging.segments)
    for segment in merging.segments:
        click.echo(f"  {segment.pattern or '':<{width}}  {segment.rows:>11,}  {segment.name}: {segment.label}")
