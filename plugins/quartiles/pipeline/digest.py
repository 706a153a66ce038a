"""One run's news for one channel, from the templates beside this file. It loads no heavy library."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import quote

import jinja2

from quartiles.core.alerts import SEVERITIES, batch_text
from quartiles.core.words import count_of

if TYPE_CHECKING:
    from quartiles.pipeline.delivery import Notice

Style = Literal["text", "html", "markdown", "slack"]
#: Nobody reads a longer message.
MAX_CHARACTERS = 12_000
#: Slack splits a message at 4,000 characters, even inside a code block. This leaves room for a template's own words.
SLACK_CHARACTERS = 3_800
_MAX_ITEMS, _MAX_SQL, _MAX_LINE = 50, 1_500, 600


class Digest(str):
    """What a notifier's templates know as `digest`. By itself it is the message, in the style that was asked for."""

    subject: str
    text: str
    html: str
    markdown: str
    slack: str
    #: The highest severity of the news.
    severity: str
    #: Every alert of the digest as JSON, those that the message had no room for included.
    alerts: list[dict[str, Any]]

    @classmethod
    def of(cls, parts: dict[str, Any], style: Style) -> "Digest":
        """The digest whose attributes are `parts`, as `vars` gives them."""
        digest = cls(parts[style])
        vars(digest).update(parts)
        return digest


@dataclass(frozen=True)
class _Item:
    heading: str
    #: These hold the user's data, and so does the SQL. The heading does not.
    lines: list[str]
    sql: str = ""
    link: str = ""


def make_digest(
    segmentation: str,
    notices: Sequence["Notice"],
    style: Style = "text",
    *,
    max_characters: int = MAX_CHARACTERS,
    report_url: str | None = None,
) -> Digest:
    """The message in every style, each within `max_characters`. With `report_url`, each alert links to its card."""
    items = [_item(notice, report_url) for notice in notices]
    alerts = [{**notice.alert.to_json(), "status": notice.status} for notice in notices if notice.alert]
    severity = max((notice.severity for notice in notices), key=SEVERITIES.index)
    subject = _subject(segmentation, notices, severity)
    values = {"segmentation": segmentation, "subject": subject, "has_alerts": bool(alerts), "report_url": report_url}
    limits = dict.fromkeys(("text", "html", "markdown"), max_characters)
    limits["slack"] = min(max_characters, SLACK_CHARACTERS)
    messages = {name: _fitted(name, items, limit, values) for name, limit in limits.items()}
    return Digest.of({**messages, "subject": subject, "severity": severity, "alerts": alerts}, style)


def _subject(segmentation: str, notices: Sequence["Notice"], severity: str) -> str:
    """It holds none of the user's data, so it is safe in a mail header."""
    states = Counter(map(_state, notices))
    counts = ", ".join(f"{count} {state}" for state, count in states.items())
    is_all_clear = set(states) <= {"resolved", "passing again"}
    return f"[{'resolved' if is_all_clear else severity}] {segmentation}: {counts}"


def _state(notice: "Notice") -> str:
    if notice.check:
        return "failed" if notice.status == "opened" else "passing again"
    if notice.has_risen:
        return "worsened"
    return "came and went" if notice.status == "resolved" and notice.is_first_news else notice.status


def _item(notice: "Notice", report_url: str | None) -> _Item:
    state = _state(notice).capitalize()
    if notice.alert is None:
        check = notice.check or {}
        lines = [str(check["name"]), f"Observed: {check['observed']}", f"Expected: {check['expected']}"]
        return _Item(f"{state}: a check ({notice.severity})", [_clipped(line) for line in lines])

    alert = notice.alert
    facts = [f"{'Open since' if notice.status == 'opened' else 'Opened'} {batch_text(alert.opened)}"]
    if notice.end:
        facts.append(f"{notice.status} {batch_text(notice.end.batch)}")
    if alert.pattern:
        facts.append(f"pattern {alert.pattern}")
    lines = alert.label.splitlines()
    for column, value in (alert.where or {}).items():
        lines.append(f"Where: {column} is missing" if value is None else f"Where: {column} = {value}")
    lines.append(
        f"{batch_text(alert.batch)}: {count_of(alert.observed, 'row')}, against {alert.expected:,.1f} expected"
    )
    if notice.end and notice.status == "accepted":
        lines.append(f"The change was accepted as the new normal{f' by {notice.end.by}' if notice.end.by else ''}.")
    if notice.end and notice.end.note:
        lines.append(notice.end.note)
    lines += [f"It also fails the check {name}" for name in notice.failed_checks]
    lines.append(", ".join([*facts, f"version {alert.version}", f"id {alert.id}"]))
    has_sql = alert.is_open and len(alert.sql) <= _MAX_SQL
    return _Item(
        f"{state}: {alert.kind} ({notice.severity})",
        [_clipped(line) for line in lines],
        alert.sql if has_sql else "",
        f"{report_url}#alert-{quote(alert.id)}" if report_url else "",
    )


def _clipped(line: str) -> str:
    return line if len(line) <= _MAX_LINE else line[:_MAX_LINE] + "..."


def _fitted(style: str, items: list[_Item], limit: int, values: dict[str, Any]) -> str:
    """The fullest message that fits. Items and queries are left out whole, so that no code block is cut."""
    template = _templates().get_template(f"digest.{'markdown' if style == 'slack' else style}")
    for shown in _ever_shorter(items[:_MAX_ITEMS]):
        left_out = len(items) - len(shown)
        message = template.render(items=shown, left_out=left_out, bold="*" if style == "slack" else "**", **values)
        # Slack reads these three characters as markup everywhere. Apprise escapes them in Markdown on its way there.
        escaped = html.escape(message.strip(), quote=False)
        if len(escaped if style in ("slack", "markdown") else message) <= limit:
            return escaped if style == "slack" else message.strip()
    return values["subject"][:limit]


def _ever_shorter(items: list[_Item]) -> Iterator[list[_Item]]:
    """The queries go first, then the items. Both go from the end, where the mildest news is."""
    without_sql = [replace(item, sql="") for item in items]
    for count in range(len(items), 0, -1):
        yield items[:count] + without_sql[count:]
    for count in range(len(items), -1, -1):
        yield without_sql[:count]


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # Slack has no escape for the end of a code block.
    environment.filters["without_fences"] = lambda text: re.sub("`{3,}", lambda run: "'" * len(run[0]), text)
    return environment
