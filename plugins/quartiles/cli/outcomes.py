"""What the commands that take several segmentations share: one that fails does not stop the rest."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from quartiles.cli.printing import print_json
from quartiles.core.words import count_of
from quartiles.errors import InputError, RunError

if TYPE_CHECKING:
    from quartiles.warehouse.interface import Warehouse


class Outcomes:
    """The result or the error of each segmentation that was named, or with no name of each in the project."""

    def __init__(self, project: "Warehouse", names: Sequence[str]) -> None:
        from quartiles.pipeline.segmentation import Segmentation

        #: With one name, the command speaks of that segmentation alone.
        self.is_single = len(names) == 1
        self.names = list(dict.fromkeys(names)) or project.segmentation_names()
        if not self.names:
            raise InputError("The project has no segmentation. `quartiles init` adds one.")
        self.results: dict[str, dict[str, Any]] = {}
        self.errors: dict[str, Exception] = {}
        self.segmentations: list[Segmentation] = []
        for name in self.names:
            with self.catching(name):
                self.segmentations.append(Segmentation(project, name))

    @contextmanager
    def catching(self, name: str) -> Iterator[None]:
        try:
            yield
        except (InputError, RunError) as error:
            self.errors[name] = error

    def print_json(self) -> None:
        if not self.is_single:
            errors = {name: str(error) for name, error in self.errors.items()}
            found = [{"name": name, **self.results.get(name, {}), "error": errors.get(name)} for name in self.names]
            print_json({"segmentations": found})
        elif self.results:
            print_json(self.results[self.names[0]])

    def print_deliveries(self) -> None:
        for name, result in self.results.items():
            for channel, count in result.get("sent", {}).items():
                if count:
                    click.echo(f"Sent {count_of(count, 'item')} of {name} to {channel}.", err=True)

    def finish(self, *, has_failed: bool) -> None:
        """Print the errors, and exit: with 2 after any bad input, and with 1 after any other failure."""
        for name, error in self.errors.items():
            click.echo(f"Error: {error}" if self.is_single else f"Error in {name}: {error}", err=True)
        if any(isinstance(error, InputError) for error in self.errors.values()):
            sys.exit(2)
        if self.errors or has_failed:
            sys.exit(1)
