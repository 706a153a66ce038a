"""Showing a stored report inside another program, with that program's controls in the cards of open alerts.

The page marks the places with HTML comments. Users' text is escaped there, so it cannot forge one.
"""

import re
from collections.abc import Callable

from markupsafe import Markup

from quartiles.report.layout import content_policy

_CONTROLS = re.compile(r"<!--controls (\S+) (\S+)-->.*?<!--/controls-->", re.DOTALL)


def policy() -> str:
    """A content security policy for the host to send, under which only this release's own script runs."""
    return content_policy(forms="'self'")


def open_alerts(page: str) -> list[tuple[str, str]]:
    """The segmentation's name and the id of each open alert that has a card."""
    return [_named(found) for found in _CONTROLS.finditer(page)]


def embed(page: str, *, controls: Callable[[str, str], str] | None = None, banner: str = "") -> str:
    """Return `page` with `banner` at its top, and with controls in place of each open alert's shell commands.

    `controls` takes a segmentation's name and an alert's id. It and `banner` give HTML, which the caller must have
    escaped. Forms may then be sent to the page's own origin; no further script may run.
    """
    if controls:
        page = _CONTROLS.sub(lambda found: controls(*_named(found)), page)
    return page.replace("<!--banner-->", banner, 1).replace("form-action 'none'", "form-action 'self'", 1)


def _named(found: re.Match[str]) -> tuple[str, str]:
    return Markup(found[1]).unescape(), Markup(found[2]).unescape()
