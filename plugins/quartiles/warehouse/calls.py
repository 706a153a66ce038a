"""The one way in which Python calls the package's macros."""

from collections.abc import Callable
from typing import Any


class Calls:
    """`calls.select(relation=...)` calls the macro `_select`, if `macros/python/interface.sql` offers it.

    The arguments reach the macro as they are, unrendered.
    """

    def __init__(self, call_macro: Callable[..., Any]) -> None:
        self._call_macro = call_macro

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda **arguments: self._call_macro("_from_python", name=name, arguments=arguments)
