"""The tab's routes. Airflow leaves a plugin's app open to anyone, so this one checks the DAG's permissions."""

import hashlib
import hmac
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl, quote, urlencode

from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity
from airflow.api_fastapi.core_api.security import get_user, requires_access_dag
from airflow.configuration import conf
from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from pydantic import BaseModel, Field, ValidationError

from quartiles.airflow.ui import pages, store
from quartiles.report.embedding import policy

User = Annotated[Any, Depends(get_user)]
#: The check that Airflow makes of someone who triggers the DAG.
_requires_trigger = requires_access_dag("POST", DagAccessEntity.RUN)


class Form(BaseModel):
    """What the controls in an alert's card send."""

    action: Literal["acknowledge", "accept", "mute"]
    alert_id: str
    until: date | None = None
    note: str | None = Field(None, max_length=500)
    token: str


def _requires_the_tab() -> None:
    if not conf.getboolean("quartiles", "report_page", fallback=True):
        raise HTTPException(403, "An administrator has turned this tab off, with AIRFLOW__QUARTILES__REPORT_PAGE.")


async def _form(request: Request) -> Form:
    try:
        return Form.model_validate(dict(parse_qsl((await request.body()).decode(errors="replace"))))
    except ValidationError as error:
        raise HTTPException(422, " ".join(f"{own['loc'][0]}: {own['msg']}." for own in error.errors())) from None


app = FastAPI(openapi_url=None, dependencies=[Depends(requires_access_dag("GET")), Depends(_requires_the_tab)])


@app.get("/dags/{dag_id}")
def dag_page(request: Request, user: User, dag_id: str, run_id: str | None = None) -> Response:
    """The report of the DAG's one segmentation, or a list of several. With `run_id`, as that run stored them."""
    # Airflow's UI puts the run's id into the address as it is, so the + of its time arrives as a space.
    run_id = run_id and run_id.replace(" ", "+")
    subjects = store.subjects(dag_id, run_id)
    if len(subjects) == 1:
        return _report(request, user, dag_id, subjects[0], run_id, root=f"./{quote(dag_id)}/")
    reports = [found for subject in subjects if (found := store.latest_report(dag_id, subject, run_id))]
    return _html(pages.listing(dag_id, reports, run_id)) if reports else _html(pages.no_report(run_id), 404)


@app.get("/dags/{dag_id}/{subject}")
def report_page(request: Request, user: User, dag_id: str, subject: str, run_id: str | None = None) -> Response:
    return _report(request, user, dag_id, subject, run_id, root="./")


@app.post("/dags/{dag_id}/{subject}", dependencies=[Depends(_requires_trigger)])
def decide(user: User, dag_id: str, subject: str, form: Annotated[Form, Depends(_form)]) -> Response:
    """Queue a decision on an alert that the latest report shows as open."""
    if not hmac.compare_digest(form.token.encode(), _token(user, dag_id).encode()):
        raise HTTPException(403, "This form is not from your own copy of the report. Open the tab again.")
    found = store.latest_report(dag_id, subject)
    alert = next((own for own in found.report.alerts if own["id"] == form.alert_id), None) if found else None
    if alert is None:
        raise HTTPException(409, "That alert is not open in the latest report. Open the tab again.")
    if form.action == "mute" and not (form.until and form.until.isoformat() > alert["batch"]):
        raise HTTPException(422, f"A mute needs an end that lies after the alert's latest batch, {alert['batch']}.")
    decision = {
        "action": form.action,
        "alert": {name: alert[name] for name in ("id", "kind", "pattern", "where")},
        "until": form.until.isoformat() if form.until and form.action == "mute" else None,
        "note": form.note,
        "by": user.get_name(),
        "at": datetime.now(UTC).replace(tzinfo=None).isoformat(),
    }
    store.queue_decision(dag_id, subject, decision)
    return RedirectResponse(f"./{quote(subject, safe='')}#alert-{quote(form.alert_id)}", 303)


@app.exception_handler(HTTPException)
def refusal(request: Request, error: HTTPException) -> Response:
    """A browser gets a page. One that followed a digest's link with no session goes through Airflow's login."""
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"detail": error.detail}, error.status_code)
    if error.status_code == 401 and request.method == "GET":
        up = "../" * request.url.path.partition("/quartiles/")[2].count("/")
        address = f"{request.url.path}?{request.url.query}".removesuffix("?")
        return RedirectResponse(f"{up}../api/v2/auth/login?{urlencode({'next': address})}", 303)
    return _html(pages.notice("That did not work", error.detail), error.status_code)


def _report(request: Request, user: Any, dag_id: str, subject: str, run_id: str | None, root: str) -> Response:
    """`root` leads to the DAG's subjects. Addresses are relative, since the UI need not lie at the server's root."""
    latest = store.latest_report(dag_id, subject)
    found = store.latest_report(dag_id, subject, run_id) if run_id else latest
    if found is None:
        return _html(pages.no_report(run_id), 404)
    page = pages.report(
        found,
        address=root + quote(subject, safe=""),
        is_latest=found == latest,
        decisions=store.queued_decisions(dag_id, subject),
        token=_token(user, dag_id) if _may_trigger(request, user) else None,
    )
    return _html(page)


def _may_trigger(request: Request, user: Any) -> bool:
    try:
        _requires_trigger(request, user)
    except HTTPException:
        return False
    return True


def _token(user: Any, dag_id: str) -> str:
    """Another site cannot know it, and so cannot send a form with a visitor's session."""
    message = f"quartiles/{dag_id}/{user.get_id()}"
    return hmac.new(str(conf.get("api", "secret_key")).encode(), message.encode(), hashlib.sha256).hexdigest()


def _html(page: str, status: int = 200) -> HTMLResponse:
    """A worker made the page. The policy lets no script in it run but this server's own copy of the report's."""
    return HTMLResponse(page, status, {"Cache-Control": "no-store", "Content-Security-Policy": policy()})
