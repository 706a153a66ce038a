"""Where batches lie in the week and the month, how long they last, and which are holidays."""

from collections.abc import Sequence
from datetime import date, datetime
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from quartiles.core.policy import Policy
from quartiles.core.record import Floats, Integers
from quartiles.errors import InputError

#: How many earlier months show a monthly rhythm.
MONTHS = 4
_LENGTHS = {"hour": {"hours": 1}, "day": {"days": 1}, "week": {"days": 7}, "month": {"months": 1}}
_USUAL_HOURS = {"hour": 1, "day": 24, "week": 168, "month": 730.5}


class Calendar:
    """Each array has an item for each batch. An entity table's runs follow no calendar."""

    def __init__(self, batches: Sequence[datetime], policy: Policy) -> None:
        self.every, self.policy = policy.every, policy
        self.starts = pd.DatetimeIndex(list(batches))
        self.ends = self.starts + pd.DateOffset(**_LENGTHS[self.every]) if self.every else self.starts  # type: ignore[arg-type]
        self.days = self.starts.to_numpy().astype("datetime64[D]")
        #: The number of each batch's period, whose remainder is its place in a cycle.
        unit = {"hour": "h", "month": "M"}.get(self.every or "", "D")
        self.periods: Integers = self.starts.to_numpy().astype(f"datetime64[{unit}]").astype(np.int64)

    @cached_property
    def durations(self) -> Floats:
        """Relative to the usual one. Months differ, and so do the batches in which the clocks change."""
        if not self.every:
            return np.ones(len(self.starts))
        is_summer = np.ones(len(self.starts), dtype=bool)
        start, end = (
            times.tz_localize(self.policy.time_zone, ambiguous=is_summer, nonexistent="shift_forward")
            for times in (self.starts, self.ends)
        )
        return np.asarray((end - start).total_seconds()) / 3600 / _USUAL_HOURS[self.every]

    @cached_property
    def holidays(self) -> NDArray[np.datetime64]:
        years = range(self.starts[0].year - 1, self.ends[-1].year + 2)
        days = {day for holiday in self.policy.holidays for day in _holiday_dates(str(holiday), years)}
        return np.array(sorted(days), dtype="datetime64[D]")

    @cached_property
    def has_holiday(self) -> NDArray[np.bool_]:
        ends = np.maximum(self.ends.to_numpy().astype("datetime64[D]"), self.days + 1)
        is_spanned = np.searchsorted(self.holidays, ends) > np.searchsorted(self.holidays, self.days)
        return is_spanned & (self.every in ("hour", "day", "week"))

    @cached_property
    def is_working_day(self) -> NDArray[np.bool_]:
        return np.is_busday(self.days, holidays=self.holidays)

    @cached_property
    def monthly_peers(self) -> Integers:
        """By batch, way of counting and months back: the batch at the same place in that month, or -1.

        A place is counted from the month's start or its end, in days or in working days.
        """
        peers = np.full((len(self.days), 4, MONTHS), -1)
        if self.every not in ("day", "hour"):
            return peers
        month, times = self.days.astype("datetime64[M]"), self.starts.to_numpy()
        for back in range(1, MONTHS + 1):
            for side in (0, 1):
                edge, earlier_edge = ((month + side - shift).astype("datetime64[D]") for shift in (0, back))
                worked = np.busday_count(
                    np.minimum(edge, self.days), np.maximum(edge, self.days), holidays=self.holidays
                )
                working = np.busday_offset(earlier_edge, worked * (1 - 2 * side), "forward", holidays=self.holidays)
                for way, days in ((side, earlier_edge + (self.days - edge)), (side + 2, working)):
                    wanted = days + (times - self.days)
                    found = np.minimum(np.searchsorted(times, wanted), len(times) - 1)
                    is_found = (times[found] == wanted) & (days.astype("datetime64[M]") == month - back)
                    peers[:, way, back - 1] = np.where(is_found & (self.is_working_day | (way < 2)), found, -1)
        return peers


def _holiday_dates(holiday: str, years: range) -> list[date]:
    """`holiday` is an ISO date, or a country's code with an optional subdivision."""
    try:
        if holiday[:1].isdigit():
            return [date.fromisoformat(holiday)]
        # The package takes a tenth of a second to import, which most runs can spare.
        from holidays import country_holidays

        country, _, subdivision = holiday.upper().partition("-")
        return list(country_holidays(country, subdiv=subdivision or None, years=years))
    except (NotImplementedError, ValueError) as error:
        raise InputError(
            f"The holiday {holiday!r} is neither a date such as 2024-12-24 nor a country's code such as US or DE-BY."
        ) from error
