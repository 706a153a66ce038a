"""Loading Great Expectations, for `quartiles check` and for the check task."""

from collections.abc import Callable, Iterable
from importlib import import_module

from quartiles.errors import InputError, require_extra
from quartiles.expectations.results import CheckReport


def checker(imports: Iterable[str]) -> Callable[..., CheckReport]:
    """`run_checks`, once the modules that define the user's own expectations have been imported."""
    require_extra("gx", "great_expectations")
    from quartiles.expectations.checking import run_checks

    for module in imports:
        try:
            import_module(module)
        except ImportError as error:
            raise InputError(f"Cannot import {module}: {error}.") from error
    return run_checks
