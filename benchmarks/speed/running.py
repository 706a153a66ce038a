"""Runs as users meet them: the statements of a daily run, many segmentations, a long history, and whole commands."""

import re
from datetime import datetime, timedelta

import pandas as pd

from benchmarks.speed import tables
from benchmarks.speed.timing import new_sandbox, print_ratio, print_row, timed, timed_command
from quartiles.demo.flights import flights_file
from quartiles.expectations.checking import run_checks

FLIGHT_ATTRIBUTES = ["dep_delay", "arr_delay", "air_time", "distance", "sched_dep_time"]
FIRST_DAY = datetime(2015, 1, 1)
#: dbt's log has a line of this form for each statement, and for the closing of a connection.
_LOGGED = re.compile(r"\]: On \S+: (?!BEGIN|COMMIT|ROLLBACK|Close|No close)")


def day(number):
    return FIRST_DAY + timedelta(days=number)


def create_events(sandbox, project, days, rows_a_day, more=""):
    happened = f", timestamp '{FIRST_DAY}' + to_days(cast(id // {rows_a_day} as integer)) as happened"
    tables.create(sandbox, project, "t", days * rows_a_day, more=happened + more)


def statements():
    """All that a daily run sends, from opening the project to storing the verdict, transaction control aside."""
    for kind, settings in {"an event table": {"time": "happened"}, "an entity table": {"key": "id"}}.items():
        with new_sandbox() as sandbox:
            sandbox.define("s", "t", attributes=tables.ATTRIBUTES, **settings)
            with sandbox.open("s") as s:
                create_events(sandbox, s.project, 402, 1_000)
                s.run(day(40))
                s.run(day(400))
            log = sandbox.dir / "logs" / "dbt.log"
            log.write_text("")
            with sandbox.open("s") as s:
                s.run(day(401))
            print_row(f"Statements in a daily run of {kind}", len(_LOGGED.findall(log.read_text())))


def ten_against_one(repeats):
    """`quartiles run` as a process, which builds and judges one new day of every segmentation."""
    seconds = {}
    for count in (1, 10):
        with new_sandbox() as sandbox:
            for number in range(count):
                sandbox.define(f"s{number}", "t", attributes=tables.ATTRIBUTES, time="happened")
            with sandbox.project() as project:
                create_events(sandbox, project, 40 + repeats, 1_000)
            times = [timed_command(sandbox, "quartiles", "run", "--as-of", day(40 + n)) for n in range(repeats + 1)]
            seconds[count] = min(times[1:])
    print_ratio("A daily run of ten segmentations", seconds[10], "One", seconds[1], as_speed=False)


def long_history(short, long):
    """Both histories have the same rows a day, which are as many as keep the long one within 1,000 days."""
    for attributes in (5, 12):
        rows_a_day = max(short // 100, long // 1_000)
        after_short, after_long = (_daily_run(rows // rows_a_day, rows_a_day, attributes) for rows in (short, long))
        work = f"A daily run with its checks after {long:,} rows, {attributes} attributes, {rows_a_day:,} rows a day"
        print_ratio(work, after_long, f"After {short:,}", after_short, as_speed=False)


def _daily_run(days, rows_a_day, attributes, repeats=3):
    more = [f"x{number}" for number in range(attributes - len(tables.ATTRIBUTES))]
    with new_sandbox() as sandbox:
        sandbox.define("s", "t", attributes=tables.ATTRIBUTES + more, time="happened")
        with sandbox.open("s") as s:
            create_events(sandbox, s.project, days + repeats, rows_a_day, "".join(f", random() as {x}" for x in more))
            s.run(day(days))
            return min(timed(s.run, day(days + n + 1)) + timed(run_checks, s) for n in range(repeats))


def commands(repeats):
    """Each command on the flights, beside a `dbt run` of one model in the same project."""
    flights = pd.read_csv(flights_file())
    flights["flown"] = pd.to_datetime(flights[["year", "month", "day"]])
    with new_sandbox() as sandbox:
        sandbox.load_frame("t", flights.sort_values("flown")[["flown", *FLIGHT_ATTRIBUTES]])
        sandbox.define("s", "t", attributes=FLIGHT_ATTRIBUTES, time="flown")
        sandbox.write("models/one.sql", "{{ config(materialized='table') }} select 1 as one")
        for as_of in ("2013-01-29", "2013-11-01"):
            timed_command(sandbox, "quartiles", "run", "s", "--as-of", as_of)
        dbt = min(timed_command(sandbox, "dbt", "run", "--select", "one") for _ in range(repeats))
        for command in ("run s --as-of 2013-11-{:02}", "alerts s", "merge s --k 8 --dry-run", "report s", "check s"):
            # January's boundaries have drifted by November, so the check fails. Its time is what counts here.
            seconds = min(
                timed_command(sandbox, "quartiles", *command.format(n + 2).split(), check=command != "check s")
                for n in range(repeats)
            )
            print_ratio(f"`{command.split()[0]}`", seconds, "`dbt run` of one model", dbt, as_speed=False)
