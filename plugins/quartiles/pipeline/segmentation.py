"""A segmentation in a dbt project: the one way in for commands, operators, expectations and the report."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from quartiles.core.alerts import Verdict, batch_text
from quartiles.errors import InputError, RunError
from quartiles.pipeline.pinning import PinFiles, propose
from quartiles.warehouse.builds import Builds
from quartiles.warehouse.definition import Definition
from quartiles.warehouse.interface import LOCK_WAIT_SECONDS, Warehouse
from quartiles.warehouse.journal import Journal, utc_now
from quartiles.warehouse.tables import HISTORY, Tables


@dataclass(frozen=True)
class Run:
    #: The version in force after the run. None while the source has had no rows to fit.
    version: int | None
    verdicts: list[Verdict]
    #: Why a recluster that was asked for added no version.
    not_reclustered: str | None = None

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
        self.builds = Builds(self.tables, self.journal)

    @property
    def pin_files(self) -> PinFiles | None:
        """Where the project would hold pinned boundaries."""
        return PinFiles(self.project.directory, self.name) if self.project.directory else None

    def build(self, as_of: datetime | None = None, *, recluster: bool = False, only: Sequence[str] = ()) -> int | None:
        """Build the segmentation's nodes (or `only` those models), not its source. Return the version in force."""
        _build([self], as_of, recluster=recluster, only=only)
        return self.tables.version()

    def judge(self, as_of: datetime | None = None) -> list[Verdict]:
        """Judge the complete batches that are counted and have no verdict or have changed, and store the verdicts."""
        from quartiles.pipeline.judging import judge_and_store  # It imports scipy, which tagging does without.

        if not self.definition.settings["is_monitored"]:
            return []
        if not self.project.exists(self.definition.relation("journal")):
            raise RunError(f"{self.name} has not been built. Build it, then judge it.")
        return judge_and_store(self.tables, self.journal, self.definition.as_of(as_of))

    def run(self, as_of: datetime | None = None, *, recluster: bool = False) -> Run:
        """Build and judge. A recluster comes last, so that the batches are judged by boundaries they did not shape."""
        as_of = self.definition.as_of(as_of)
        try:
            self.build(as_of)
        except InputError:
            if not recluster:
                raise
            # The old boundaries no longer suit the source, as when a number has become a date.
            self.build(as_of, recluster=True)
        return self._after_build(as_of, recluster)

    def _after_build(self, as_of: datetime, recluster: bool) -> Run:
        verdicts, version = self.judge(as_of), self.tables.version()
        if recluster and (pin := self.pin_files) and pin.json.exists():
            return Run(version, verdicts, propose(self.tables, pin, as_of))
        if not recluster or self.build(as_of, recluster=True) != version:
            return Run(self.tables.version(), verdicts)
        return Run(version, verdicts, self.why_not_reclustered(as_of))

    def fit_times(self) -> list[datetime]:
        """The as-of time of each version, oldest first."""
        return [time.to_pydatetime() for time in self.tables.versions()["as_of"]]

    def obstacle_to_recluster(self, as_of: datetime) -> str | None:
        """What rules out any recluster, even one that a person asks for."""
        fitted = self.fit_times()
        if not fitted:
            return "there are no boundaries yet: the source has had no rows to fit"
        if as_of < fitted[-1]:
            return f"the boundaries were fitted as of {batch_text(fitted[-1])}, and an earlier as-of never refits"
        return None

    def why_not_reclustered(self, as_of: datetime) -> str:
        """Why a recluster that has just been tried added no version."""
        same = f"a new fit gives the same boundaries as version {self.tables.version()}"
        return self.obstacle_to_recluster(as_of) or same


def run_all(
    segmentations: Sequence[Segmentation],
    as_of: datetime | None = None,
    *,
    recluster: bool = False,
    progress: Callable[[str], object] = lambda name: None,
) -> dict[str, Run | InputError | RunError]:
    """Run segmentations of one project, with one dbt build for all. One that fails does not stop the rest.

    `progress` is called with each name when that segmentation is done.
    """
    as_of, outcomes = in_utc(as_of), dict[str, Run | InputError | RunError]()
    are_built = False
    if len(segmentations) > 1:
        # If this fails, each is built again by itself, which shows whose fault it was.
        with suppress(InputError, RunError):
            _build(segmentations, as_of)
            are_built = True
    for each in segmentations:
        try:
            outcomes[each.name] = (
                each._after_build(as_of, recluster) if are_built else each.run(as_of, recluster=recluster)
            )
        except (InputError, RunError) as error:
            outcomes[each.name] = error
        progress(each.name)
    return outcomes


def _build(
    segmentations: Sequence[Segmentation], as_of: datetime | None, *, recluster: bool = False, only: Sequence[str] = ()
) -> None:
    project, as_of = segmentations[0].project, segmentations[0].definition.as_of(as_of)
    nodes: list[str] = []
    unchanged: list[str] = []
    whole: list[Segmentation] = []
    for each in segmentations:
        if each.pin_files:
            each.pin_files.check()
        own = [f"{each.name}_{model}" for model in only] or (None if recluster else each.builds.daily_nodes())
        nodes += own or [f"tag:quartiles_{each.name}"]
        unchanged += own if own and not only else []
        whole += [] if own else [each]
    reclustered = [each.name for each in segmentations if recluster]
    variables = {"quartiles_as_of": as_of.isoformat(), "quartiles_recluster": reclustered}
    try:
        project.build(" ".join(nodes), variables | {"quartiles_unchanged": unchanged})
    finally:
        for each in segmentations:
            each.tables.refresh()
    for each in segmentations:
        each.tables.refresh(built=only or HISTORY)
    for each in whole:
        each.builds.note_whole_build(as_of)


@contextmanager
def open_segmentation(
    name: str,
    project_dir: str | Path = ".",
    profiles_dir: str | Path | None = None,
    target: str | None = None,
    *,
    wait_seconds: float = LOCK_WAIT_SECONDS,
    variables: Mapping[str, Any] | None = None,
) -> Iterator[Segmentation]:
    from quartiles.warehouse.project import open_project  # It needs dbt, which nothing else here does.

    with open_project(project_dir, profiles_dir, target, wait_seconds=wait_seconds, variables=variables) as project:
        yield Segmentation(project, name)


def in_utc(time: datetime | None) -> datetime:
    """A naive time in UTC, in whole seconds, as the macros keep it."""
    time = time or utc_now()
    return datetime(*(time.astimezone(UTC) if time.tzinfo else time).timetuple()[:6])
