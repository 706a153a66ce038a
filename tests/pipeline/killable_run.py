"""Runs a segmentation in forked copies of one warm process, each killed without warning, then runs it again.

Usage: killable_run.py PROJECT NAME AS_OF SEED. Prints a JSON list: for each kill, whether it struck and the tables.
"""

import gc
import json
import os
import random
import shutil
import signal
import sys
import threading
import time
from datetime import datetime
from pathlib import Path

import duckdb
from dbt.adapters.sql.connections import SQLConnectionManager

from quartiles.pipeline.segmentation import open_segmentation

project, name, as_of, seed = Path(sys.argv[1]), sys.argv[2], datetime.fromisoformat(sys.argv[3]), int(sys.argv[4])
database, saved, dump = project / "warehouse.duckdb", project / "saved.duckdb", project / "tables.json"


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def run(commits=None, seconds=None):
    """Die just before the commit that follows `commits` others, or after `seconds`."""
    commit, done = SQLConnectionManager.add_commit_query, []

    def counted(self):
        if len(done) == commits:
            die()
        done.append(1)
        return commit(self)

    SQLConnectionManager.add_commit_query = counted
    if seconds:
        threading.Timer(seconds, die).start()
    with open_segmentation(name, project, project) as segmentation:
        segmentation.run(as_of, recluster=True)


def run_and_dump():
    run()
    with duckdb.connect(database) as connection:
        names = [table for (table,) in connection.execute("show tables").fetchall()]
        tables = {table: sorted(map(repr, connection.execute(f"from {table}").fetchall())) for table in names}
    dump.write_text(json.dumps(tables))


def was_killed(action, **arguments):
    if not (child := os.fork()):
        try:
            action(**arguments)
        except BaseException as error:
            print(repr(error), file=sys.stderr)
            os._exit(1)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0


def trial(**kill):
    Path(f"{database}.wal").unlink(missing_ok=True)
    shutil.copy(saved, database)
    struck = bool(kill) and was_killed(run, **kill)
    was_killed(run_and_dump)
    return {"kill": kill, "struck": struck, "tables": json.loads(dump.read_text())}


gc.disable()
shutil.copy(database, saved)
started = time.monotonic()
trials = [trial()]
took = time.monotonic() - started
while len(trials) == 1 or trials[-1]["struck"]:
    trials.append(trial(commits=len(trials) - 1))
trials += [trial(seconds=random.Random(seed + n).uniform(0.2, 0.95) * took) for n in range(3)]
print(json.dumps(trials))
