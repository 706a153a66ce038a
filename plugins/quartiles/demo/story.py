"""The demo's steps, in order."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path

from quartiles.demo import tools
from quartiles.demo.account import write_account
from quartiles.demo.folder import DemoFolder
from quartiles.errors import RunError

#: The example's DAG and its event segmentation share this name.
FLIGHTS = "flights"
FIRST_FIT = "2013-02-01"
#: A run judges the days before it that have no verdict. Each is its date, a title, and whether to recluster.
RUNS = (
    ("2013-02-09", "the week up to the storm", False),
    ("2013-02-11", "the weekend after it", False),
    ("2013-02-15", "four more days, then a recluster", True),
)
Say = Callable[[str], None]


def run_demo(root: Path, say: Say) -> None:
    """`say` gets the progress and the account, as text with its line ends."""
    folder = DemoFolder(root.resolve())
    folder.prepare()
    try:
        with _worker(folder) as dbt, _worker(folder) as airflow:
            found = _steps(folder, dbt, airflow, say)
    except BrokenExecutor as error:
        raise RunError(f"A process of the demo was killed. The logs are in {folder.logs}.") from error
    say(f"\n{found}\n\nWarehouse  {folder.warehouse}\nLogs       {folder.logs}\nReport     {folder.report}\n")


def _steps(folder: DemoFolder, dbt: Executor, airflow: Executor, say: Say) -> str:
    airflow_is_ready = airflow.submit(tools.logged, "airflow-setup", tools.set_up_airflow, folder)
    with _progress("Loading New York's flights of 2013, the cancelled ones too", say):
        say(f" {folder.load_flights():,} rows")
    with _progress("Building the dbt project, with boundaries fitted on January", say):
        dbt.submit(tools.logged, "dbt-build", tools.dbt_build, folder, FIRST_FIT).result()
        airflow_is_ready.result()
        say(" done")
    for day, title, recluster in RUNS:
        with _progress(f"Airflow, {day}: build, check and alert on {title}", say):
            run = airflow.submit(tools.logged, f"airflow-{day}", tools.run_dag, folder, FLIGHTS, day, recluster)
            passed = [check["success"] for check in run.result()]
            say(f" {sum(passed)} of {len(passed)} checks passed")
    with _progress("Writing the report", say):
        found = airflow.submit(tools.logged, "report", write_account, folder, FLIGHTS).result()
        say(" done")
    return str(found)


def _worker(folder: DemoFolder) -> Executor:
    return ProcessPoolExecutor(1, get_context("spawn"), tools.isolate, (folder,))


@contextmanager
def _progress(title: str, say: Say) -> Iterator[None]:
    say(f"{title} ...")
    started = time.monotonic()
    try:
        yield
    finally:
        say(f" ({time.monotonic() - started:.0f} s)\n")
