"""What a user may ask of the monitor. The macros check these settings; the defaults live here."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

Every = Literal["hour", "day", "week", "month"]
#: The most batches that one run judges.
MAX_BATCHES = 100_000


@dataclass(frozen=True)
class Watch:
    """A pattern that alerts when a batch has more rows in it, or a larger share, than the limit."""

    pattern: str
    max_rows: int | None = None
    max_share: float | None = None


@dataclass(frozen=True)
class Policy:
    #: The length of an event table's batches. None for an entity table.
    every: Every | None = None
    #: The sensitivity: the share of ordinary batches on which the whole scan may raise an alert.
    false_alarm_rate: float = 0.01
    #: A cluster that holds rows, but under this share of them, is rare.
    rare_share: float = 0.001
    every_new_cluster: bool = False
    every_rare_cluster: bool = False
    watch: tuple[Watch, ...] = ()
    #: Judge each group too, besides all rows together.
    by_group: bool = False
    #: The batches that an event table is fitted on, and so those that a recluster would learn from.
    fit_batches: int = 90
    #: The IANA name of the zone whose wall clock the batches follow.
    time_zone: str = "UTC"
    #: Countries' codes, such as "US" or "DE-BY", and dates.
    holidays: tuple[str | date, ...] = ()

    @property
    def history(self) -> int:
        """How many earlier entries have figures that count towards a verdict. A new record starts with as many."""
        return 840 if self.every == "hour" else 147
