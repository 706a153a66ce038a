"""Filling the templates. Everything is escaped, and a page may run no script but its own, nor fetch anything."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
import vl_convert

from quartiles import __version__
from quartiles.core.alerts import batch_text
from quartiles.core.words import count_of


def fill(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


@cache
def scripts() -> dict[str, str]:
    """Each script under the name that a content security policy knows it by. Bundling Vega takes about a second."""
    texts = [vl_convert.javascript_bundle(), _static("charts.js"), _static("page.js")]  # type: ignore[call-arg]
    return {f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'": text for text in texts}


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters.update(number=_number, percent=_percent, counted=count_of, batch=_batch)
    environment.tests["opens"] = lambda word, text: text.startswith(f"{word} ")
    environment.globals.update(style=_static("report.css"), release=__version__)
    return environment


def _static(name: str) -> str:
    return (files(__package__) / "static" / name).read_text(encoding="utf-8")


def _number(value: float) -> str:
    """Whole from 10 up; below that, with two digits."""
    return (
        f"{value:,.0f}"
        if abs(value) >= 9.95 or value == int(value)
        else f"{value:.2g}"
        if abs(value) >= 0.01
        else "< 0.01"
    )


def _percent(share: float) -> str:
    return "< 0.01%" if 0 < share < 0.0001 else f"{share:.2%}" if 0 < share < 0.01 else f"{share:.1%}"


def _batch(time: Any) -> str:
    return batch_text(time).replace("T", " ").removesuffix(":00")
