"""Sending digests to Apprise URLs. A URL is a secret, so no message, log or entry of the journal may quote one."""

import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from quartiles.core.alerts import SEVERITIES, Severity
from quartiles.errors import InputError, RunError, require_extra
from quartiles.pipeline.delivery import Channel, Outbox
from quartiles.pipeline.digest import MAX_CHARACTERS, SLACK_CHARACTERS, Digest
from quartiles.pipeline.segmentation import Segmentation

#: As in Apprise's own command, commas or spaces can stand between URLs.
_SEPARATOR = re.compile(r"[,\s]+(?=\w+://)")
_NOTIFY_TYPES = {"critical": "failure", "warning": "warning", "info": "info"}


class Notifier:
    """The services behind some URLs, each of which is a channel with the same promises as a route in Airflow."""

    def __init__(self, urls: Sequence[str], severities: Collection[Severity] = SEVERITIES) -> None:
        require_extra("dbt", "apprise")
        from apprise import Apprise

        self._services: dict[Channel, Any] = {}
        for number, url in enumerate(dict.fromkeys(_SEPARATOR.split(" ".join(urls).strip())), 1):
            service: Any = Apprise.instantiate(url)
            if service is None:
                raise InputError(
                    f"Apprise does not accept notification URL number {number}, which is not shown because it is "
                    "a secret. `apprise --details` lists the services and the form of their URLs."
                )
            self._services[_channel(url, service, severities)] = service

    def notify(self, segmentation: Segmentation, checks: Sequence[Mapping[str, Any]] = ()) -> dict[str, int]:
        """Send each channel its news, and return the number of items that each got."""
        return Outbox(segmentation, checks).deliver(list(self._services), self._send)

    def _send(self, channel: Channel, digest: Digest) -> None:
        from apprise import Apprise

        kind = "success" if digest.subject.startswith("[resolved]") else _NOTIFY_TYPES[digest.severity]
        service = self._services[channel]
        # A service with no title puts it before the body, which already starts with the subject.
        title = digest.subject if service.title_maxlen else ""
        if not Apprise(service).notify(str(digest), title, kind, body_format=channel.style):
            # Apprise's own account of the failure can quote parts of the URL.
            raise RunError(f"{service.service_name} refused the message, or could not be reached.")


def _channel(url: str, service: Any, severities: Collection[Severity]) -> Channel:
    """The name holds a slow hash of the URL, so a reader of the journal cannot cheaply guess a password in it."""
    kind = str(service.service_name).lower()
    fingerprint = hashlib.scrypt(url.encode(), salt=b"quartiles", n=2**14, r=8, p=1, dklen=4).hex()
    limit = min(service.body_maxlen, SLACK_CHARACTERS if kind == "slack" else MAX_CHARACTERS)
    return Channel(f"{kind}:{fingerprint}", tuple(severities), service.resolve_format().value, limit)
