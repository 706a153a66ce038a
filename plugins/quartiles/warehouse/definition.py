"""A segmentation's definition, as the user's macro returns it and the package's macros have checked it."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd

from quartiles.core.policy import Policy, Watch
from quartiles.errors import InputError
from quartiles.warehouse.interface import Warehouse

_MONITOR_MODELS = ("counts", "journal")
_FREQUENCIES = {"hour": "h", "day": "D", "week": "7D", "month": "MS"}


@dataclass(frozen=True)
class Definition:
    project: Warehouse
    name: str
    #: What the user's macro returned, which the package's macros take.
    given: dict[str, Any]
    #: The same with its defaults, and the attributes spelled out.
    settings: dict[str, Any]

    @classmethod
    def load(cls, project: Warehouse, name: str) -> "Definition":
        given = project.definition(name) if project.node(f"{name}_boundaries") else None
        if given is None:
            others = ", ".join(other for other in project.segmentation_names() if other != name)
            raise InputError(
                f"The project has no segmentation called {name!r}: it needs a macro of that name and the model "
                f"{name}_boundaries. `quartiles init` writes them." + (f" It has: {others}." if others else "")
            )
        settings = project.calls.definition(given=given)
        for model in _MONITOR_MODELS:
            if settings["is_monitored"] and project.node(f"{name}_{model}") is None:
                raise InputError(
                    f"The project has no model {name}_{model}. `quartiles init` writes it. For segments without "
                    "a monitor, put 'monitor': false in the definition."
                )
        if settings["name"] != name:
            raise InputError(f"The macro {name} defines the name {settings['name']!r}. The two must be the same.")
        return cls(project, name, given, settings)

    @property
    def is_entity_table(self) -> bool:
        return not self.settings["time"]

    @property
    def policy(self) -> Policy:
        monitor = dict(self.settings["monitor"])
        watch = tuple(Watch(**entry) for entry in monitor.pop("watch", ()))
        shared = {key: self.settings[key] for key in ("every", "rare_share", "fit_batches", "time_zone")}
        return Policy(**shared, holidays=tuple(self.settings["holidays"]), watch=watch, **monitor)

    def relation(self, model: str) -> Any:
        if self.project.node(f"{self.name}_{model}") is None:
            raise InputError(
                f"This needs the model {self.name}_{model}, which the project does not have. "
                "`quartiles init` leaves some out when it is given --only."
            )
        return self.project.relation(f"{self.name}_{model}")

    def as_of(self, time: datetime | None) -> datetime:
        """`time`, or now, as a naive time in UTC and in whole seconds. One in the future is refused."""
        return self.project.calls.as_of(given=time or datetime.now(UTC))

    def batch_start(self, time: datetime, shift: int = 0) -> datetime:
        return self.project.calls.batch_start(definition=self.settings, time=time, shift=shift)

    def batches(self, since: datetime, until: datetime) -> list[datetime]:
        """The start of each of an event table's batches, from `since` and before `until`."""
        every, zone = self.settings["every"], self.settings["time_zone"]
        starts = pd.date_range(self.batch_start(since), until, freq=_FREQUENCIES[every], unit="s")
        starts = starts[starts.to_series().between(since, until, inclusive="left").to_numpy()]
        if every == "hour" and zone != "UTC":
            # An hour is no batch if the clocks skip both its first minute and its last.
            is_summer = np.full(len(starts), True)
            first, last = ((starts + timedelta(minutes=m)).tz_localize(zone, is_summer, "NaT") for m in (0, 59))
            starts = starts[np.logical_or(first.notna(), last.notna())]
        return starts.to_pydatetime().tolist()

    def complete_until(self, as_of: datetime) -> datetime:
        return self.project.calls.complete_until(definition=self.settings, as_of=as_of)
