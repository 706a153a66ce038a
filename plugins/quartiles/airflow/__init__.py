"""The Airflow provider. Importing it opens nothing, and loads neither dbt, pandas nor Great Expectations."""

from importlib import import_module
from typing import Any

# Airflow imports this package while it looks for providers, before its own classes can be imported.
_MODULES = {
    "QuartilesAlertOperator": "operators.alert",
    "QuartilesBuildOperator": "operators.build",
    "QuartilesCheckOperator": "operators.check",
    "QuartilesPreviewOperator": "operators.recluster",
    "QuartilesReclusterOperator": "operators.recluster",
    "QuartilesTaskGroup": "task_group",
    "ReclusterRule": "settings",
    "Route": "settings",
    "alerts_asset": "assets",
    "as_of": "runs",
    "boundaries_asset": "assets",
    "segments_asset": "assets",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
