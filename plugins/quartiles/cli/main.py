"""The `quartiles` command, and its exit statuses: 0 done, 1 a failed check or run, 2 bad input."""

import gc
import sys
from importlib import import_module

import click

from quartiles import __version__
from quartiles.errors import InputError, RunError

COMMANDS = (
    "demo",
    "cluster",
    "replay",
    "compare",
    "init",
    "run",
    "check",
    "alerts",
    "merge",
    "pin",
    "backfill",
    "report",
    "step",
)


class Commands(click.Group):
    """Each command lives in the module of its name, which is imported when it is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"quartiles.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def quartiles() -> None:
    """Cut a table's attributes at their quartiles, name each row by where it falls, and watch the clusters."""


def main() -> None:
    # Importing dbt makes a million objects that all stay alive. Scanning them again and again, and once more at exit,
    # takes a fifth of a short command's time.
    gc.set_threshold(500_000)
    # dbt writes the process's arguments to its log, and those of --notify are secrets.
    arguments, sys.argv[1:] = sys.argv[1:], []
    try:
        quartiles(arguments, prog_name="quartiles")
    except (InputError, RunError) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        gc.freeze()
