"""Runs in processes of their own, which can be killed at a chosen commit or started side by side.

Each is forked from one server that has dbt loaded and has never opened a database, whose threads would not survive.
"""

import gc
import multiprocessing
import os
import signal
from itertools import count
from pathlib import Path

from dbt.adapters.sql.connections import SQLConnectionManager

from quartiles.pipeline.segmentation import open_segmentation

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.support.warm_dbt", __name__])
os.environ["PYTHONPATH"] = os.pathsep.join([str(Path(__file__).parents[2]), *filter(None, [os.getenv("PYTHONPATH")])])


def start_run(shop, as_of, recluster=False, kill_at=None):
    """`kill_at` counts, from 0, the run's commits. The process dies just before that one."""
    process = _FORKS.Process(target=_run, args=(shop.dir, as_of, recluster, kill_at))
    process.start()
    return process


def was_killed(shop, as_of, kill_at, recluster=False):
    """False if the run ended before it came that far."""
    process = start_run(shop, as_of, recluster, kill_at)
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


def _run(folder, as_of, recluster, kill_at):
    gc.disable()
    commit, commits = SQLConnectionManager.add_commit_query, count()

    def counted(self):
        if next(commits) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)
        return commit(self)

    SQLConnectionManager.add_commit_query = counted
    with open_segmentation("s", folder, folder) as segmentation:
        segmentation.run(as_of, recluster=recluster)
