import copy
from collections.abc import Sequence
from functools import partial
from typing import Any

from airflow.sdk import BaseNotifier, Context

from quartiles.airflow import runs
from quartiles.airflow.assets import alerts_asset
from quartiles.airflow.lineage import Datasets
from quartiles.airflow.operators.base import QuartilesOperator
from quartiles.airflow.operators.check import CHECKS_KEY
from quartiles.airflow.settings import ASSET_CHANNEL, Route
from quartiles.airflow.triage import queued_decisions
from quartiles.errors import InputError
from quartiles.pipeline.digest import Digest, Style

#: Where a notifier such as SmtpNotifier leaves these out, its own default would speak of the task and not the alerts.
_DEFAULT_TEMPLATES = {"subject": "{{ digest.subject }}", "html_content": "{{ digest }}"}


class QuartilesAlertOperator(QuartilesOperator):
    """Send each route one digest of the stored alerts that it has not heard of, and of those that have ended.

    :param routes: The notifiers, each with its channel's name and its severities. Their templates can use ``digest``.
    :param check_task_id: A check task of this run. A check that begins to fail, or passes again, joins the digest.
    """

    alias_suffix = "alerts"

    def __init__(
        self, *, routes: Sequence[Route] = (), check_task_id: str | None = None, retries: int = 3, **kwargs: Any
    ) -> None:
        super().__init__(retries=retries, **kwargs)
        if not isinstance(routes, Sequence) or not all(isinstance(route, Route) for route in routes):
            raise InputError("routes must be a list, such as [Route('email', SmtpNotifier(to=...))].")
        if len({route.channel for route in routes}) < len(routes):
            raise InputError("Two routes have one channel. Give each its own name.")
        self.routes = routes
        self.check_task_id = check_task_id

    def execute(self, context: Context) -> dict[str, int]:
        channels = [
            {"name": route.channel, "severities": list(route.severities), "max_characters": route.max_characters}
            for route in self.routes
        ]
        options = {
            "channels": channels,
            "checks": self.check_task_id and context["ti"].xcom_pull(task_ids=self.check_task_id, key=CHECKS_KEY),
            "is_about_the_past": runs.is_about_the_past(self.dag, context["dag_run"]),
            "asset_channel": ASSET_CHANNEL,
            "run": f"{self.dag_id}/{context['run_id']}",
            "report_url": self.report_url,
        }
        decisions = queued_decisions(self.dag_id, self.subject)
        result = self.run_step(context, "alert", options, triage=decisions, send=partial(self._send, context))
        if result["news"]:
            self._announce(context, result["news"], result["datasets"]["version"])
        return result["sent"]

    def lineage(self, datasets: Datasets) -> Any:
        return datasets.read("alerts")

    def _announce(self, context: Context, news: list[dict[str, Any]], version: int) -> None:
        """Each try of a run is offered the same news, since Airflow stores an event only when the task succeeds."""
        asset = alerts_asset(self.segmentation)
        announced = [alert for extra in self.emitted(context, asset) for alert in extra.get("alerts", ())]
        alerts = [alert for alert in news if alert not in announced]
        if alerts:
            ids = {
                status: [alert["id"] for alert in alerts if alert["status"] == status]
                for status in ("opened", "resolved", "accepted")
            }
            as_of = runs.as_of(context["dag_run"]).isoformat()
            self.emit(context, asset, {"version": version, "as_of": as_of, **ids, "alerts": alerts})

    def _send(self, context: Context, channel: str, parts: dict[str, Any]) -> str | None:
        route = next(route for route in self.routes if route.channel == channel)
        notifier = copy.copy(route.notifier)  # rendering replaces its templates with their results
        for field, template in _DEFAULT_TEMPLATES.items():
            if field in notifier.template_fields and getattr(notifier, field) is None:
                setattr(notifier, field, template)
        try:
            notifier({**context, "digest": Digest.of(parts, _style(notifier))})
        except Exception as error:
            # Only to the task's log, and as text, which Airflow masks. A webhook's address is a secret.
            self.log.error("Could not send to %s: %s", channel, repr(error))
            return f"Its notifier raised {type(error).__name__}."
        return None


def _style(notifier: BaseNotifier) -> Style:
    if any(kind.__module__.startswith("airflow.providers.slack.") for kind in type(notifier).__mro__):
        return "slack"
    return "html" if "html_content" in notifier.template_fields else "text"
