"""Readable, versioned quartile segments, and a monitor of how rows fall into them.

boundaries = quartiles.fit(orders, by="amount,items:half")
boundaries.tag(orders)
boundaries.save("cuts.json")
quartiles.load("cuts.json")
quartiles.replay(orders, by="amount,items", time="ordered_at")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from quartiles.errors import InputError

if TYPE_CHECKING:
    from quartiles.frames.boundaries import Boundaries, fit, load
    from quartiles.frames.replaying import replay

__version__ = "0.2.0"
__all__ = ["Boundaries", "InputError", "fit", "load", "replay"]


def __getattr__(name: str) -> Any:
    """pandas and DuckDB are imported on first use, since Airflow imports this package whenever it parses a DAG."""
    if name not in __all__:
        raise AttributeError(f"module 'quartiles' has no attribute {name!r}")
    return getattr(import_module(f"quartiles.frames.{'replaying' if name == 'replay' else 'boundaries'}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
