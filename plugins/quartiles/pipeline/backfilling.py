"""`quartiles backfill`: an entity table's moves from before its first run.

No model of the user's is built at an old date. Those that read the as-of are compiled for each date, and stand as
scratch views beside the real ones, so today's tables stay as they are even if the command is killed.
"""

import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import count, takewhile
from typing import Any

import pandas as pd

from quartiles.errors import InputError
from quartiles.pipeline.segmentation import Segmentation, in_utc
from quartiles.warehouse.project import Project

MOST_DATES = 10_000


@dataclass(frozen=True)
class Backfilled:
    dates: list[datetime]
    #: The first run that was recorded before. Only earlier dates can be filled.
    first_run: datetime
    #: The version of the boundaries that tagged the past.
    version: int


def backfill(
    project: Project,
    name: str,
    since: datetime | None = None,
    to: datetime | None = None,
    every: str = "day",
    as_of: datetime | None = None,
    progress: Callable[[datetime], object] = lambda date: None,
) -> Backfilled:
    """Record the moves of each date from `since` (by default, a year back) to `to`. Nothing is judged or sent.

    If the segmentation has not been built, it is first built at `as_of`.
    """
    if since and to and in_utc(to) < in_utc(since):
        raise InputError(f"--to {to} is earlier than --from {since}.")
    segmentation = Segmentation(project, name)
    as_of = segmentation.definition.as_of(as_of)
    plan = _plan(project, segmentation, as_of)
    dates = _dates(since, to, every, plan["first_batch"])
    if dates:
        with _scratch_names(project, name, plan["moves"]) as scratch:
            past, source = scratch("moves"), _PastSource(project, segmentation, scratch, dates[0], as_of)
            project.execute(f"create table {past} as select * from {plan['moves']} where 1 = 0")
            for date in dates:
                step = {"source": source.at(date), "batch": date, "is_first": date == dates[0]}
                project.execute(project.calls.backfill_step(plan=plan, past=past, **step))
                progress(date)
            for transaction in project.calls.backfill_finish(plan=plan, past=past):
                project.execute(transaction)
    return Backfilled(dates, plan["first_batch"], plan["version"]["number"])


def _plan(project: Project, segmentation: Segmentation, as_of: datetime) -> dict[str, Any]:
    definition, name = segmentation.definition, segmentation.name
    if project.node(f"{name}_moves") is None:
        raise InputError(
            f"{name} has no model {name}_moves. Only an entity table with a key has a past to fill; "
            f"`quartiles run {name}` catches an event table up."
        )
    relations = {model: definition.relation(model) for model in ("boundaries", "moves")}
    plan = None
    if all(map(project.exists, relations.values())):
        # This adds no rows. It migrates an older format, and makes a clone of another target's table our own.
        project.build(f"{name}_boundaries {name}_moves", empty=True)
        plan = project.calls.backfill_plan(given=definition.given, **relations)
    if plan is None:
        if not project.exists(definition.given["relation"]):
            project.build(f"+{name}_boundaries", {"quartiles_as_of": as_of.isoformat()})
        segmentation.build(as_of)
        plan = project.calls.backfill_plan(given=definition.given, **relations)
    if plan is None:
        raise InputError(f"{name} has no boundaries to tag the past with: its source has no rows.")
    return plan


def _dates(since: datetime | None, to: datetime | None, every: str, first_run: datetime) -> list[datetime]:
    last = min(in_utc(to), first_run) if to else first_run
    start = pd.Timestamp(in_utc(since)) if since else pd.Timestamp(last).normalize() - pd.DateOffset(years=1)
    steps = ((start + pd.DateOffset(**{f"{every}s": n})).to_pydatetime() for n in count())  # type: ignore[arg-type]
    dates: list[datetime] = []
    for date in takewhile(lambda date: date <= last and date < first_run, steps):
        dates.append(date)
        if len(dates) > MOST_DATES:
            raise InputError(f"That is over {MOST_DATES:,} dates. Give a later --from, or a longer --every.")
    return dates


@contextmanager
def _scratch_names(project: Project, name: str, beside: Any) -> Iterator[Callable[[str], Any]]:
    """Names for relations that are dropped when the block ends, as are those that a killed backfill left."""
    own = f"{name}_backfill_{secrets.token_hex(4)}_"
    project.drop_matching(beside, f"{name}_backfill_[0-9a-f]{{8}}_(moves|[0-9]+)")
    try:
        yield lambda suffix: beside.incorporate(path={"identifier": own + suffix})
    finally:
        project.drop_matching(beside, f"{own}.*")


class _PastSource:
    """The source as of any date: a view for each model above it whose SQL depends on the as-of, directly or not."""

    def __init__(
        self, project: Project, segmentation: Segmentation, scratch: Callable[[str], Any], then: datetime, now: datetime
    ) -> None:
        self.project, source = project, segmentation.definition.given["relation"]
        boundaries = f"{segmentation.name}_boundaries"
        later, earlier, again = (self._compiled(f"+{boundaries}", time, boundaries) for time in (now, then, now))
        self.views: dict[str, Any] = {}
        for relation, model in earlier.items():
            # SQL that holds the time of its compilation differs every time, so there the date itself must show.
            is_steady = later[relation] == again[relation]
            reads_as_of = model != later[relation] if is_steady else then.date().isoformat() in model.sql
            if reads_as_of or self._on_views(model.sql) != model.sql:
                self.views[relation] = scratch(str(len(self.views)))
        if str(source) not in self.views:
            raise InputError(
                f"{source.identifier} is the same at every as-of, so it has no past to read. It must be a SQL model "
                "that leaves out what happened after var('quartiles_as_of'), or that reads such a model."
            )
        self.source = self.views[str(source)]
        self.selector = " ".join(earlier[relation].selector for relation in self.views)

    def at(self, date: datetime) -> Any:
        models = self._compiled(self.selector, date)
        for relation, view in self.views.items():
            self.project.execute(f"create or replace view {view} as\n{self._on_views(models[relation].sql)}\n")
        return self.source

    def _compiled(self, selector: str, as_of: datetime, exclude: str | None = None) -> dict[str, Any]:
        return self.project.compile(selector, {"quartiles_as_of": as_of.isoformat()}, exclude)

    def _on_views(self, sql: str) -> str:
        for relation, view in self.views.items():
            sql = str(view).join(re.split(rf"{re.escape(relation)}(?![\w$])", sql))
        return sql
