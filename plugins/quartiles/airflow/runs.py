"""What a DAG run means for a segmentation: its as-of time, and whether it is about the past."""

from datetime import UTC, datetime, timedelta
from typing import Any

#: A catch-up run that starts sooner than this after it was due still carries news.
NEWS = timedelta(days=1)


def as_of(dag_run: Any) -> datetime:
    """The end of the data interval, else the time at which the run was asked for; naive and in UTC.

    Every task and every try of a run gets the same time. It is never in the future, where a batch that has not
    happened yet would be judged as empty.
    """
    time = min(dag_run.data_interval_end or dag_run.run_after, dag_run.run_after)
    return datetime(*time.astimezone(UTC).timetuple()[:6])


def is_about_the_past(dag: Any, dag_run: Any) -> bool:
    """Whether the run belongs to a backfill, or is catching up and has a later run waiting behind it."""
    if dag_run.run_type == "backfill":
        return True
    started = dag_run.start_date
    if dag_run.run_type != "scheduled" or not dag.catchup or started - dag_run.run_after < NEWS:
        return False
    following = _next_run(dag, dag_run)
    return following is not None and following.run_after <= started


def _next_run(dag: Any, dag_run: Any) -> Any:
    from airflow.sdk.timezone import coerce_datetime
    from airflow.timetables.base import DataInterval, TimeRestriction

    if dag_run.data_interval_end is None:
        return None
    timetable = dag.timetable
    if not hasattr(timetable, "next_dagrun_info"):  # the Task SDK's timetables only describe a schedule
        from airflow.serialization.encoders import coerce_to_core_timetable

        timetable = coerce_to_core_timetable(timetable)
    interval = DataInterval(coerce_datetime(dag_run.data_interval_start), coerce_datetime(dag_run.data_interval_end))
    restriction = TimeRestriction(earliest=dag.start_date, latest=None, catchup=True)
    return timetable.next_dagrun_info(last_automated_data_interval=interval, restriction=restriction)
