"""What `cluster`, `replay` and `compare` share."""

import signal
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from quartiles.cli.options import stacked
from quartiles.core.attributes import comma_list
from quartiles.files.settings import MISSING, ReadSettings, column_roles

if TYPE_CHECKING:
    from quartiles.files.reading import Source
    from quartiles.pipeline.segmentation import Segmentation
    from quartiles.warehouse.local import LocalWarehouse

#: The name of the segmentation on a file.
NAME = "file"
PATH = click.Path(path_type=Path)


def separator(text: str) -> str:
    return "\t" if text.lower() in ("tab", "\\t") else text


def word_list(text: str) -> tuple[str, ...]:
    return tuple(comma_list(text)) if text else ()


#: Their values are the fields of `ReadSettings`.
reading_options = stacked(
    click.option("--separator", type=separator, metavar="CHAR", help="Between cells, if not , ; | or a tab."),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet; by default, the first that has the columns."),
    click.option("--encoding", default="utf-8", show_default=True, metavar="NAME", help="Such as cp1252 or utf-16."),
    click.option("--decimal", type=click.Choice([".", ","]), default=".", help="The decimal mark; a point by default."),
    click.option("--thousands", type=click.Choice([",", ".", " ", "'"]), help="The mark between thousands."),
    click.option("--date-format", metavar="FORMAT", help="day-first, month-first, year-first, unix, or like %d/%m/%Y."),
    click.option(
        "--missing",
        type=word_list,
        default=",".join(MISSING),
        show_default=True,
        metavar="WORDS",
        help="What stands for a missing value, besides an empty cell.",
    ),
)
report_option = click.option("--report", type=PATH, metavar="FILE", help="Write a report, as one HTML file.")


@contextmanager
def reading(
    path: Path, definition: Mapping[str, Any], options: Mapping[str, Any], others: Sequence[str] = ()
) -> Iterator[tuple["LocalWarehouse", "Source"]]:
    """A warehouse in which the segmentation `NAME` has this definition, and the file's rows as its source.

    `others` are more columns to read, as text. A `slices` of None is picked.
    The user is told what they should know about the reading.
    """
    from quartiles.files.reading import TABLE, read_file
    from quartiles.pipeline.picking import picked_slices
    from quartiles.warehouse.interface import ROW_NUMBER
    from quartiles.warehouse.local import open_local

    with ExitStack() as stack:

        def stop(number: int, _: Any) -> None:
            stack.callback(sys.exit, 128 + number)  # DuckDB turns the first exit into a failure of its own.
            sys.exit(128 + number)

        # Left to itself, SIGTERM ends the process at once, and a copy of the user's rows stays on the disk.
        for number in (signal.SIGTERM, signal.SIGINT):
            stack.callback(signal.signal, number, signal.signal(number, stop))
        warehouse = stack.enter_context(open_local())
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="quartiles-")))
        definition = dict(definition)

        def pick(rows: str) -> list[str]:
            slices = definition["slices"] = picked_slices(warehouse, rows, definition)
            if slices:
                note(f"Picked the slices {', '.join(slices)}. Give --slices for others, or --slices '' for none.")
            return slices

        roles, is_picking = column_roles(definition, others), definition.get("slices", ()) is None
        source = read_file(
            warehouse.database, path, roles, ReadSettings(**options), folder, pick if is_picking else None
        )
        for text in source.notes:
            note(text)
        warehouse.define(NAME, TABLE, **definition, columns=[ROW_NUMBER])
        yield warehouse, source


def note(text: str) -> None:
    click.echo(f"Note: {text}", err=True)


def write_report(path: Path, segmentation: "Segmentation", title: str, from_file: bool = True, **parts: Any) -> None:
    from quartiles.report.page import render_report
    from quartiles.writing import write_text

    write_text(path, render_report(segmentation, title=title, from_file=from_file, **parts))
    click.echo(f"Wrote {path}", err=True)
