import copy
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from airflow.sdk import BaseNotifier, Context

from quartiles.airflow import runs
from quartiles.airflow.assets import alerts_asset
from quartiles.airflow.digest import Style, make_digest
from quartiles.airflow.lineage import Datasets
from quartiles.airflow.operators.base import QuartilesOperator
from quartiles.airflow.operators.check import CHECKS_KEY
from quartiles.airflow.settings import ASSET_CHANNEL, Route
from quartiles.errors import InputError, RunError

if TYPE_CHECKING:
    from quartiles.pipeline.delivery import Notice, Outbox
    from quartiles.pipeline.segmentation import Segmentation

#: Where a notifier such as SmtpNotifier leaves these out, its own default would speak of the task and not the alerts.
_DEFAULT_TEMPLATES = {"subject": "{{ digest.subject }}", "html_content": "{{ digest }}"}


class QuartilesAlertOperator(QuartilesOperator):
    """Send each route one digest of the stored alerts that it has not heard of, and of those that have resolved.

    :param routes: The notifiers, each with its channel's name and its severities. Their templates can use ``digest``.
    :param check_task_id: A check task of this run. A check that begins to fail, or passes again, joins the digest.
    """

    emits_events = True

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

    def step(self, segmentation: "Segmentation", as_of: datetime, context: Context) -> dict[str, int]:
        from quartiles.pipeline.delivery import Outbox

        if segmentation.tables.version() is None:
            self.log.info("%s has no boundaries yet, and so no alerts.", self.segmentation)
            return {}
        checks = context["ti"].xcom_pull(task_ids=self.check_task_id, key=CHECKS_KEY) if self.check_task_id else None
        outbox = Outbox(segmentation, checks or ())
        if runs.is_about_the_past(self.dag, context["dag_run"]):
            self.log.info("This run is about the past, and sends nothing. A later run sends what is still open.")
            for channel in (ASSET_CHANNEL, *(route.channel for route in self.routes)):
                outbox.withhold_the_past(channel, as_of)
            return {}

        # Airflow stores an event only when the task succeeds, so each try of a run offers the same one.
        run = f"{self.dag_id}/{context['run_id']}"
        news = [notice for notice in outbox.due(ASSET_CHANNEL, repeat=run) if notice.alert]
        self.log.info("%s", make_digest(self.segmentation, news) if news else "No alert has opened or resolved.")
        sent = self._send_all(outbox, context)
        if news:
            ids = {status: [n.id for n in news if n.status == status] for status in ("opened", "resolved")}
            extra = {"version": segmentation.tables.version(), "as_of": as_of.isoformat(), **ids}
            self.emit(context, alerts_asset(self.segmentation), extra)
            outbox.record(ASSET_CHANNEL, news, note=run)
        return sent

    def lineage(self, datasets: Datasets) -> Any:
        return datasets.read("alerts")

    def _send_all(self, outbox: "Outbox", context: Context) -> dict[str, int]:
        """A channel that is down holds no other back."""
        sent, failed = {}, []
        for route, notices in [(route, outbox.due(route.channel, route.severities)) for route in self.routes]:
            try:
                if notices:
                    self._send(route.notifier, notices, context)
            except Exception as error:
                # As text, which Airflow masks wherever it goes. A webhook's address is a secret.
                self.log.error("Could not send to %s: %s", route.channel, repr(error))
                failed.append(route.channel)
            else:
                outbox.record(route.channel, notices)
                sent[route.channel] = len(notices)
        if failed:
            raise RunError(f"Could not send to {', '.join(failed)}. The next try or run sends the same alerts.")
        return sent

    def _send(self, notifier: BaseNotifier, notices: Sequence["Notice"], context: Context) -> None:
        notifier = copy.copy(notifier)  # rendering replaces its templates with their results
        for field, template in _DEFAULT_TEMPLATES.items():
            if field in notifier.template_fields and getattr(notifier, field) is None:
                setattr(notifier, field, template)
        notifier({**context, "digest": make_digest(self.segmentation, notices, _style(notifier))})


def _style(notifier: BaseNotifier) -> Style:
    if any(kind.__module__.startswith("airflow.providers.slack.") for kind in type(notifier).__mro__):
        return "slack"
    return "html" if "html_content" in notifier.template_fields else "text"
