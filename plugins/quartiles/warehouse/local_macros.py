"""The package's macros in plain Jinja, with the little that they use of dbt's context."""

import datetime
import hashlib
import json
import logging
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

import jinja2
import pytz

from quartiles import bundled
from quartiles.errors import InputError, RunError
from quartiles.warehouse.interface import PACKAGE, refusal_in

_MACRO = re.compile(r"{%-?\s*macro\s+(\w+)\s*\(.*?{%-?\s*endmacro\s*-?%}", re.DOTALL)


class Macros(dict[str, Callable[..., Any]]):
    """What the macros know as `quartiles`. Each is compiled when it is first called, since most never are."""

    def __init__(self, context: Mapping[str, Any]) -> None:
        """`context` holds the names that depend on the database and on the model being built."""
        self._context = {**_JINJA.globals, **_CONSTANT_CONTEXT, **context, PACKAGE: self}

    def __missing__(self, name: str) -> Callable[..., Any]:
        macro = vars(_JINJA.get_template(name).make_module(self._context, shared=True))[_alias(name)]

        def call(*arguments: Any, **keywords: Any) -> Any:
            try:
                return macro(*arguments, **keywords)
            except _Return as result:
                return result.args[0]

        self[name] = call
        return call

    def dispatch(self, name: str, macro_namespace: str = PACKAGE) -> Callable[..., Any]:
        """As dbt's `adapter.dispatch`: DuckDB's own version of a macro, or else the default."""
        return self[f"duckdb__{name}" if f"duckdb__{name}" in _sources() else f"default__{name}"]


@cache
def _sources() -> dict[str, str]:
    files = (bundled.ROOT / "macros").rglob("*.sql")
    return {found[1]: found[0] for file in files for found in _MACRO.finditer(file.read_text(encoding="utf-8"))}


def _exported_source(name: str) -> str:
    return re.sub(rf"macro\s+{name}", f"macro {_alias(name)}", _sources()[name], count=1)


def _alias(name: str) -> str:
    """Jinja does not export a name that starts with an underscore."""
    return f"{PACKAGE}_{name}"


class _BytecodeCache(jinja2.FileSystemBytecodeCache):
    """Compiling takes most of a small fit's time. Jinja checks that each entry still matches its macro."""

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with suppress(OSError):  # The package may be installed read-only.
            Path(self.directory).mkdir(exist_ok=True)
            super().dump_bytecode(bucket)


_JINJA = jinja2.Environment(
    loader=jinja2.FunctionLoader(_exported_source),
    bytecode_cache=_BytecodeCache(str(Path(__file__).with_name("__pycache__")), f"%s.jinja-{jinja2.__version__}"),
    extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
    cache_size=-1,
    optimized=False,  # Folding constants takes longer than it saves in a macro that runs a few times.
)


class _Return(Exception):
    """Carries the value of `return()` out of a macro."""


def _return(value: Any) -> NoReturn:
    raise _Return(value)


def _raise_compiler_error(message: str) -> NoReturn:
    refusal = refusal_in(message)
    raise InputError(refusal) if refusal else RunError(message)


def _log(message: str, info: bool = False) -> str:
    logging.getLogger(PACKAGE).info(message)
    return ""


_CONSTANT_CONTEXT = {
    "execute": True,
    "return": _return,
    "invocation_args_dict": {},
    "flags": SimpleNamespace(WHICH="build", EMPTY=False, FULL_REFRESH=False),
    "target": SimpleNamespace(name="local", schema="main", type="duckdb"),
    "modules": SimpleNamespace(datetime=datetime, pytz=pytz, re=re),
    "local_md5": lambda text: hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
    "tojson": json.dumps,
    "fromjson": json.loads,
    # The macros render text only to look for a macro of the user's project, and there is no project.
    "render": lambda text: "",
    "zip": zip,
    "set": set,
    "exceptions": SimpleNamespace(raise_compiler_error=_raise_compiler_error, warn=_log),
    "log": _log,
}
