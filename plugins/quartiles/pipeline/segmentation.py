"""A segmentation in a dbt project: the one way in for commands, operators, expectations and the report."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from quartiles.core.alerts import Verdict
from quartiles.errors import InputError, RunError
from quartiles.pipeline.judging import due_verdicts
from quartiles.warehouse.definition import Definition
from quartiles.warehouse.interface import LOCK_WAIT_SECONDS, Warehouse
from quartiles.warehouse.journal import Journal, utc_now
from quartiles.warehouse.tables import Tables


@dataclass(frozen=True)
class Run:
    #: The version in force after the run. None while the source has had no rows to fit.
    version: int | None
    verdicts: list[Verdict]

    def to_json(self) -> dict[str, Any]:
        return {"version": self.version, "batches": [verdict.to_json() for verdict in self.verdicts]}


class Segmentation:
    """Each step takes an as-of time, which is now by default, and in UTC if it has no zone. Each is idempotent."""

    def __init__(self, project: Warehouse, name: str) -> None:
        self.name = name
        self.project = project
        self.definition = Definition.load(project, name)
        self.tables = Tables(self.definition)
        self.journal = Journal(self.tables)

    def build(self, as_of: datetime | None = None, *, recluster: bool = False, only: Sequence[str] = ()) -> int | None:
        """Build the segmentation's nodes (or `only` those models), not its source. Return the version in force."""
        variables = {"quartiles_as_of": in_utc(as_of).isoformat(), "quartiles_recluster": [self.name] * recluster}
        selector = " ".join(f"{self.name}_{model}" for model in only) or f"tag:quartiles_{self.name}"
        self.project.build(selector, variables)
        return self.tables.version()

    def judge(self, as_of: datetime | None = None) -> list[Verdict]:
        """Judge the complete batches that have been built and have no verdict, and store the verdicts."""
        if not self.project.exists(self.definition.relation("journal")):
            raise RunError(f"{self.name} has not been built. Build it, then judge it.")
        verdicts = due_verdicts(self.tables, self.journal, in_utc(as_of))
        self.journal.record(verdicts)
        return verdicts

    def run(self, as_of: datetime | None = None, *, recluster: bool = False) -> Run:
        """Build and judge. A recluster comes last, so that the batches are judged by boundaries they did not shape."""
        as_of = in_utc(as_of)
        try:
            version = self.build(as_of)
        except InputError:
            if not recluster:
                raise
            # The old boundaries no longer suit the source, as when a number has become a date.
            version = self.build(as_of, recluster=True)
        verdicts = self.judge(as_of)
        return Run(self.build(as_of, recluster=True) if recluster else version, verdicts)


@contextmanager
def open_segmentation(
    name: str,
    project_dir: str | Path = ".",
    profiles_dir: str | Path | None = None,
    target: str | None = None,
    *,
    wait_seconds: float = LOCK_WAIT_SECONDS,
) -> Iterator[Segmentation]:
    from quartiles.warehouse.project import open_project  # It needs dbt, which nothing else here does.

    with open_project(project_dir, profiles_dir, target, wait_seconds=wait_seconds) as project:
        yield Segmentation(project, name)


def in_utc(time: datetime | None) -> datetime:
    """A naive time in UTC, in whole seconds, as the macros keep it."""
    time = time or utc_now()
    return datetime(*(time.astimezone(UTC) if time.tzinfo else time).timetuple()[:6])
