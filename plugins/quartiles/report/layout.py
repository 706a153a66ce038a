"""Filling the templates. Everything is escaped, and a page may run no script but its own, nor fetch anything."""

import base64
import hashlib
import shlex
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from quartiles import __version__
from quartiles.core.words import count_of
from quartiles.report import formats


def fill(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


def content_policy(forms: str = "'none'") -> str:
    """The content security policy. `forms` says where a form may be sent."""
    digest = base64.b64encode(hashlib.sha256(_script().encode()).digest()).decode()
    return (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; "
        f"form-action {forms}; script-src 'sha256-{digest}'"
    )


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=formats.number, percent=formats.percent, batch=formats.batch, counted=count_of, quoted=shlex.quote
    )
    environment.tests["opens"] = lambda word, text: text.startswith(f"{word} ")
    environment.globals.update(
        style="".join(map(_static, ("page.css", "charts.css", "tables.css"))),
        script=_script(),
        policy=content_policy(),
        release=__version__,
    )
    return environment


@cache
def _script() -> str:
    return _static("page.js") + _static("tables.js")


def _static(name: str) -> str:
    return (files(__package__) / "static" / name).read_text(encoding="utf-8")
