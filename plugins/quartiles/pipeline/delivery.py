"""What each channel has still to be told, from the journal alone.

A channel hears of an alert when it opens, if its severity rises, and when it ends. The journal's `delivered` entries
say how far each channel has got with each alert. Their `status` is one of these:

- `opened`, `resolved`, `accepted`: this was sent, at the entry's `severity`;
- `owed`: a send was about to be tried, so the alert is sent in the end even if it is over by then;
- `withheld`: the alert ended, and the channel is not to hear of it;
- `subscribed`, with no alert: the channel's first run. What had ended over a week before it is withheld.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal

from quartiles.core.alerts import SEVERITIES, Alert, Severity, lives
from quartiles.errors import RunError
from quartiles.pipeline import triage
from quartiles.pipeline.digest import MAX_CHARACTERS, Digest, Style, make_digest
from quartiles.pipeline.segmentation import Segmentation
from quartiles.warehouse.journal import utc_now

#: Few enough for the longest statement that any engine takes.
_ENTRIES_AT_ONCE = 300
#: A new channel hears of alerts that came and went, if they ended no longer than this before the last judged batch.
RECENT = timedelta(days=7)
Entry = dict[str, Any]


@dataclass(frozen=True)
class Channel:
    """Where digests go. The journal knows it by `name`."""

    name: str
    severities: Collection[Severity] = SEVERITIES
    style: Style = "text"
    max_characters: int = MAX_CHARACTERS


@dataclass(frozen=True)
class Notice:
    """One piece of news: of an alert, or of a check that began to fail or passes again."""

    id: str
    status: Literal["opened", "resolved", "accepted"]
    severity: Severity
    #: The event to show. For an alert that was over before the channel heard of it, that is its first.
    alert: Alert | None = None
    #: The event that ended the alert.
    end: Alert | None = None
    #: Whether the channel has not heard of the alert before.
    is_first_news: bool = True
    #: The names of the failed checks that only repeat the alert.
    failed_checks: tuple[str, ...] = ()
    #: The name, success, observed, expected and severity of a check.
    check: Mapping[str, Any] | None = None

    @property
    def has_risen(self) -> bool:
        return self.status == "opened" and not self.is_first_news


class Outbox:
    """Call `deliver`. Or call `due`, send what it returns, and call `record`: a kill between the two sends it again."""

    def __init__(self, segmentation: Segmentation, checks: Sequence[Mapping[str, Any]] = ()) -> None:
        self._name, self._journal = segmentation.name, segmentation.journal
        # Of two checks with one name, a failed one speaks for both.
        self._checks = {f"check:{check['name']}": check for check in sorted(checks, key=lambda c: not c["success"])}
        self._mutes, self._acknowledged = triage.mutes(segmentation), triage.acknowledged_ids(segmentation)
        self._records = sorted(self._journal.read("delivered"), key=lambda row: row["recorded_at"])
        self._lives = lives(self._journal.alerts())

    def deliver(
        self, channels: Sequence[Channel], send: Callable[[Channel, Digest], None], report_url: str | None = None
    ) -> dict[str, int]:
        """Send each channel one digest, and return its number of items. A channel that is down holds no other back.

        `send` raises `RunError` if it fails.
        """
        sent, failures = {}, []
        for channel, notices in [(channel, self.due(channel.name, channel.severities)) for channel in channels]:
            try:
                if notices:
                    options: dict[str, Any] = {"max_characters": channel.max_characters, "report_url": report_url}
                    send(channel, make_digest(self._name, notices, channel.style, **options))
            except RunError as error:
                failures.append(f"Could not send to {channel.name}. {error}")
            else:
                self.record(channel.name, notices)
                sent[channel.name] = len(notices)
        if failures:
            raise RunError(" ".join([*failures, "The next try or run sends the same alerts."]))
        return sent

    def due(
        self, channel: str, severities: Collection[Severity] = SEVERITIES, *, repeat: str | None = None
    ) -> list[Notice]:
        """What to send now, the gravest first. What was recorded with the note `repeat` counts as not sent."""
        states = self._states(channel, repeat)
        since = datetime.min if states else (self._journal.last_judged() or datetime.max) - RECENT
        notices, withheld = [], []
        for alert_id, life in self._lives.items():
            state = states.get(alert_id, {})
            if state.get("status") in ("resolved", "accepted", "withheld"):
                continue
            notice = self._notice(life, state, severities)
            if notice and (notice.end is None or notice.end.batch >= since):
                notices.append(replace(notice, failed_checks=self._checks_that_repeat(alert_id)))
            elif not life[-1].is_open:
                withheld.append({"alert_id": alert_id, "status": "withheld"})
        owed = [{"alert_id": notice.id, "status": "owed"} for notice in notices if notice.id not in states]
        self._append(channel, [*withheld, *owed, *([] if states else [{"alert_id": None, "status": "subscribed"}])])
        notices += self._check_notices(states, severities)
        return sorted(notices, key=_gravest_first)

    def record(self, channel: str, notices: Iterable[Notice], note: str | None = None) -> None:
        entries = [{"alert_id": own.id, "status": own.status, "severity": own.severity} for own in notices]
        self._append(channel, entries, note)

    def withhold_the_past(self, channel: str, as_of: datetime) -> None:
        """Never send what was over by `as_of`, unless it is owed. What is still open waits for the next `due`."""
        states = self._states(channel)
        ends = [life[-1] for alert_id, life in self._lives.items() if alert_id not in states]
        over = [end for end in ends if not end.is_open and end.batch <= as_of]
        self._append(channel, [{"alert_id": end.id, "status": "withheld"} for end in over])

    def _notice(self, life: list[Alert], state: Entry, severities: Collection[Severity]) -> Notice | None:
        last = life[-1]
        severity = max((event.severity for event in life), key=SEVERITIES.index)
        end = None if last.is_open else last
        status: Any = end.status if end else "opened"
        if state.get("status") == "opened":
            # Deliveries of format 1 have no severity.
            has_risen = SEVERITIES.index(severity) > SEVERITIES.index(state["severity"] or severity)
            is_news = (end or (has_risen and severity in severities)) and not self._is_muted(last)
            return Notice(last.id, status, severity, last, end, is_first_news=False) if is_news else None
        # A mute may end while an alert is open. Its batches after that are news.
        audible = [event for event in life if event.is_open and not self._is_muted(event)]
        # A person who has acknowledged or accepted an alert knows of it.
        is_known = last.id in self._acknowledged or last.by is not None
        if not audible or severity not in severities or is_known:
            return None
        return Notice(last.id, status, severity, audible[0] if end else audible[-1], end)

    def _is_muted(self, alert: Alert) -> bool:
        return any(mute.covers(alert) for mute in self._mutes)

    def _checks_that_repeat(self, alert_id: str) -> tuple[str, ...]:
        failed = [check for check in self._checks.values() if not check["success"]]
        return tuple(check["name"] for check in failed if alert_id in check.get("alerts", ()))

    def _check_notices(self, states: Mapping[str | None, Entry], severities: Collection[Severity]) -> list[Notice]:
        notices = []
        for name, check in self._checks.items():
            was_failing = states.get(name, {}).get("status") == "opened"
            if check["success"] and was_failing:
                notices.append(Notice(name, "resolved", check["severity"], check=check))
            elif not (check["success"] or was_failing) and check["severity"] in severities:
                # A channel that takes the alert hears of that alone. One that does not still hears of the check.
                repeated = [self._lives[own][-1] for own in check.get("alerts", ()) if own in self._lives]
                if not any(alert.severity in severities or self._is_muted(alert) for alert in repeated):
                    notices.append(Notice(name, "opened", check["severity"], check=check))
        return notices

    def _states(self, channel: str, repeat: str | None = None) -> dict[str | None, Entry]:
        """The channel's latest entry for each alert and check."""
        rows = [row for row in self._records if row["channel"] == channel and (not repeat or row["note"] != repeat)]
        return {row["alert_id"]: row for row in rows}

    def _append(self, channel: str, entries: Sequence[Entry], note: str | None = None) -> None:
        shared = {"entry": "delivered", "channel": channel, "note": note, "recorded_at": utc_now()}
        rows = [shared | entry for entry in entries]
        for at in range(0, len(rows), _ENTRIES_AT_ONCE):
            self._journal.append(rows[at : at + _ENTRIES_AT_ONCE])
        self._records += rows


def _gravest_first(notice: Notice) -> tuple[bool, int, float]:
    size = notice.alert.misplaced_rows if notice.alert else 0
    return notice.status != "opened", -SEVERITIES.index(notice.severity), -size
