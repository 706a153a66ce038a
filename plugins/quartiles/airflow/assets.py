"""The assets of a segmentation, for other DAGs to be scheduled on. Each event's `extra` holds the `version`."""

from airflow.sdk import Asset


def segments_asset(segmentation: str) -> Asset:
    """It has an event after each build and each recluster."""
    return _asset(segmentation, "segments")


def boundaries_asset(segmentation: str) -> Asset:
    """It has an event when a version is added."""
    return _asset(segmentation, "boundaries")


def alerts_asset(segmentation: str) -> Asset:
    """It has an event when alerts open or end."""
    return _asset(segmentation, "alerts")


def _asset(segmentation: str, model: str) -> Asset:
    return Asset(name=f"{segmentation}_{model}", uri=f"quartiles://{segmentation}/{model}")
