"""The demo's steps, in order."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from datetime import datetime
from multiprocessing import get_context
from pathlib import Path

from quartiles.demo import account, tools
from quartiles.demo.folder import BROKEN_CARRIER, DemoFolder
from quartiles.errors import RunError

#: The example's DAG and its event segmentation share this name.
FLIGHTS = "flights"
#: The as-of times of the first fit and of the three DAG runs. A run judges the days before it that have no verdict.
FIRST_FIT, AFTER_STORM, AFTER_DEPLOY, AFTER_MEND = (datetime(2013, 2, day) for day in (1, 15, 16, 17))
Say = Callable[[str], None]


def run_demo(root: Path, say: Say) -> None:
    """`say` gets the story as it happens, as text with its line ends."""
    folder = DemoFolder(root.resolve())
    folder.prepare()
    try:
        with _worker(folder) as dbt, _worker(folder) as airflow:
            _Story(folder, dbt, airflow, say).tell()
    except BrokenExecutor as error:
        raise RunError(f"A process of the demo was killed. The logs are in {folder.logs}.") from error
    say(
        f"\nThe report while the alert was open  {folder.incident_report}\n"
        f"The report at the end                {folder.report}\n"
        f"The warehouse                        {folder.warehouse}\n"
        f"The logs of dbt and Airflow          {folder.logs}\n"
    )


class _Story:
    def __init__(self, folder: DemoFolder, dbt: Executor, airflow: Executor, say: Say) -> None:
        self.folder, self.dbt, self.airflow, self.say = folder, dbt, airflow, say
        #: How many of the journal's alert events have been told.
        self.told = 0

    def tell(self) -> None:
        self.say("1. Segments, from New York's real flights of 2013\n")
        self._build()

        self.say("\n2. A real event: a blizzard reached New York on 8 February, and cancelled flights have no times\n")
        self._run(AFTER_STORM)

        self.say(
            "\n3. A staged fault: the demo now deploys a bug, which is not in the real data\n"
            f"   models/staging/departures.sql gives air_time in seconds, not minutes, for carrier {BROKEN_CARRIER}.\n"
            "   The monitor is told nothing of this.\n"
        )
        self.folder.deploy_bug()
        self._run(AFTER_DEPLOY, self.folder.incident_report)

        self.say("\n4. The mend: the demo reverts that change, and asks for new boundaries on the sound data\n")
        self.folder.revert_bug()
        self._run(AFTER_MEND, self.folder.report, recluster=True)

    def _build(self) -> None:
        folder = self.folder
        airflow_is_ready = self.airflow.submit(tools.logged, "airflow-setup", tools.set_up_airflow, folder)
        with self._progress("Loading the flights, the cancelled ones too"):
            self.say(f" {folder.load_flights():,} rows")
        with self._progress("Building the dbt project, with boundaries fitted on January"):
            self.dbt.submit(tools.logged, "dbt-build", tools.dbt_build, folder, FIRST_FIT).result()
            found = self.dbt.submit(tools.logged, "report", account.clusters, folder, FLIGHTS).result()
            airflow_is_ready.result()
            self.say(" done")
        self.say(found)

    def _run(self, as_of: datetime, report: Path | None = None, *, recluster: bool = False) -> None:
        folder, day = self.folder, f"{as_of:%Y-%m-%d}"
        with self._progress(f"Airflow's run of {day}: build, check and alert"):
            run = self.airflow.submit(tools.logged, f"airflow-{day}", tools.run_dag, folder, FLIGHTS, as_of, recluster)
            passed = [check["success"] for check in run.result()]
            told = self.dbt.submit(tools.logged, "report", account.news, folder, FLIGHTS, as_of, report, self.told)
            news, self.told = told.result()
            self.say(f" {sum(passed)} of {len(passed)} checks passed")
        self.say(news)

    @contextmanager
    def _progress(self, title: str) -> Iterator[None]:
        self.say(f"   {title} ...")
        started = time.monotonic()
        try:
            yield
        finally:
            self.say(f" ({time.monotonic() - started:.0f} s)\n")


def _worker(folder: DemoFolder) -> Executor:
    return ProcessPoolExecutor(1, get_context("spawn"), tools.isolate, (folder,))
