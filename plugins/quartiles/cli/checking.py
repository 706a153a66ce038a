"""Loading the checks, and telling whether a segmentation has anything to check, for commands and tasks alike."""

from collections.abc import Callable, Iterable
from importlib import import_module

from quartiles.errors import InputError, require_extra
from quartiles.expectations.results import CheckReport
from quartiles.pipeline.segmentation import Segmentation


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


def why_nothing_is_judged(segmentation: Segmentation) -> str | None:
    """Why a segmentation has nothing to check or to alert on, or None if it has."""
    if not segmentation.definition.settings["is_monitored"]:
        return f"{segmentation.name} has no monitor"
    return f"{segmentation.name} has no boundaries yet" if segmentation.tables.version() is None else None
