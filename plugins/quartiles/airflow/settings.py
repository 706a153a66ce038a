"""Settings that a DAG's author gives to the operators. They check themselves as the DAG is parsed."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from airflow.sdk import BaseNotifier
from croniter import croniter  # type: ignore[import-untyped]

from quartiles.core.alerts import SEVERITIES, Severity
from quartiles.errors import InputError
from quartiles.pipeline.digest import MAX_CHARACTERS

#: The journal's name for the events of the alerts asset.
ASSET_CHANNEL = "asset"


@dataclass(frozen=True)
class Route:
    """Where alerts of some severities go. The journal records deliveries under `channel`, so keep it unchanged."""

    channel: str
    notifier: BaseNotifier
    severities: Collection[Severity] = SEVERITIES
    #: The length that the message must keep within. One in Slack's markup always fits Slack.
    max_characters: int = MAX_CHARACTERS

    def __post_init__(self) -> None:
        if not isinstance(self.channel, str) or self.channel in ("", ASSET_CHANNEL):
            raise InputError(f"{self.channel!r} cannot name a route's channel. Use a name such as 'email'.")
        if not isinstance(self.notifier, BaseNotifier):
            raise InputError(f"The route {self.channel!r} needs an Airflow notifier, such as SmtpNotifier(to=...).")
        if not self.severities or not set(self.severities) <= set(SEVERITIES):
            raise InputError(
                f"The route {self.channel!r} has the severities {self.severities!r}. "
                f"Give a list of some of {', '.join(SEVERITIES)}."
            )
        if type(self.max_characters) is not int or self.max_characters < 1:
            raise InputError(f"max_characters is {self.max_characters!r}. Give a whole number, such as 2000.")


@dataclass(frozen=True, kw_only=True)
class ReclusterRule:
    """When to recluster. Any one of the three is enough."""

    #: A cron expression or preset in the DAG's time zone, or the time since the last recluster.
    schedule: str | timedelta | None = None
    #: The number of batches for which a `boundary_drift` alert has been open.
    drift_batches: int | None = None
    #: The name of a boolean DAG parameter. The task adds it to the DAG if it is absent.
    param: str | None = None

    def __post_init__(self) -> None:
        schedule, batches = self.schedule, self.drift_batches
        if schedule is None and batches is None and not self.param:
            raise InputError("A ReclusterRule needs a schedule, drift_batches or a param.")
        is_span = isinstance(schedule, timedelta) and schedule > timedelta(0)
        if not (schedule is None or is_span or (isinstance(schedule, str) and croniter.is_valid(schedule))):
            raise InputError(
                f"{schedule!r} is no recluster schedule. Give a cron expression such as '@monthly', "
                "or a positive timedelta."
            )
        if not isinstance(self.param, str | None):
            raise InputError(f"param is {self.param!r}. Give the name of a DAG parameter, such as 'recluster'.")
        if batches is not None and (type(batches) is not int or batches < 1):
            raise InputError(f"drift_batches is {batches!r}. Give a whole number of batches, 1 or more.")

    def scheduled_at(self, as_of: datetime, zone: tzinfo) -> datetime | None:
        """Boundaries from before this time are due. Both times are naive and in UTC."""
        if self.schedule is None:
            return None
        after = as_of + timedelta(seconds=1)
        if isinstance(self.schedule, timedelta):
            return after - self.schedule
        last = croniter(self.schedule, after.replace(tzinfo=UTC).astimezone(zone)).get_prev(datetime)
        return datetime.fromtimestamp(last.timestamp(), UTC).replace(tzinfo=None)
