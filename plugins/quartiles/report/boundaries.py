"""Each attribute's bins, its boundaries over their versions, and how recent data falls among them."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from quartiles.core.grid import Attribute
from quartiles.pipeline.recent import read_boundaries
from quartiles.report import charts
from quartiles.report.sources import Sources
from quartiles.report.tokens import Token, attribute_tokens, brief_range, brief_value

MAX_VERSIONS = 24


@dataclass(frozen=True)
class Bin:
    token: Token
    range: str
    is_reachable: bool
    #: Of all rows, missing values included.
    fit_share: float
    recent_share: float | None


@dataclass(frozen=True)
class Panel:
    name: str
    bins: list[Bin]
    #: None where no rows have come since the fit.
    drift: float | None
    has_drifted: bool
    #: Each is None where it would have a single point.
    by_version: charts.Chart | None
    by_batch: charts.Chart | None


def panels(sources: Sources) -> list[Panel]:
    recent, boundaries, made = sources.recent, read_boundaries(sources.tables), []
    drifts = recent.drifts.at(len(recent.history.batches) - 1) if recent and recent.rows_since_fit else {}
    # An alert on drift stays open until the drift is well below what opened it.
    alerts = [incident.listed.alert for incident in sources.health.open]
    alerting = {
        name
        for alert in alerts
        if (alert.kind, alert.version, alert.group) == ("boundary_drift", sources.grid.version, None)
        for name in alert.region.names
    }
    for position, attribute in enumerate(sources.grid.attributes):
        bins, drift = _bins(sources, position), drifts.get(attribute.name)
        has_drifted = attribute.name in alerting or bool(drift and drift.has_drifted)
        by_version = _by_version(attribute, boundaries[boundaries["attribute"] == attribute.name])
        by_batch = _by_batch(sources, position, bins)
        made.append(Panel(attribute.name, bins, drift.gap if drift else None, has_drifted, by_version, by_batch))
    return made


def _bins(sources: Sources, position: int) -> list[Bin]:
    attribute = sources.grid.attributes[position]
    recent = ever = np.zeros(len(attribute.band_tokens), dtype=np.int64)
    if sources.recent and sources.history:
        recent, ever = (record.histogram(position).sum(axis=0) for record in (sources.recent.counts, sources.history))
    bins = []
    for text, token in attribute_tokens(attribute).items():
        bands = attribute.bands(text)
        fitted = sum(attribute.band_rows[band] for band in bands)
        if fitted or ever[list(bands)].any() or text not in ("X", "C0"):
            share = float(recent[list(bands)].sum() / recent.sum()) if recent.any() else None
            is_reachable = text not in attribute.unreachable
            words = brief_range(attribute, bands) if is_reachable else "no value: boundaries tie"
            bins.append(Bin(token, words, is_reachable, fitted / max(sum(attribute.band_rows), 1), share))
    return bins


def _by_batch(sources: Sources, position: int, bins: list[Bin]) -> charts.Chart | None:
    history, attribute = sources.history, sources.grid.attributes[position]
    if history is None or np.count_nonzero(history.rows) < 2:
        return None
    filled = history.rows > 0
    histogram = history.histogram(position)[filled]
    shares = histogram / histogram.sum(axis=1, keepdims=True)
    layers = [
        charts.Layer(
            f"{own.token.text} {own.range}",
            own.token.colour,
            shares[:, list(attribute.bands(own.token.text))].sum(axis=1).tolist(),
            own.fit_share,
        )
        for own in bins
    ]
    return charts.layers([batch for batch, keep in zip(history.batches, filled, strict=True) if keep], layers)


def _by_version(attribute: Attribute, boundaries: pd.DataFrame) -> charts.Chart | None:
    if attribute.is_category or boundaries.empty:
        return None
    unit, versions = boundaries["unit"].iloc[-1], boundaries["version"].unique()[-MAX_VERSIONS:]
    shown = boundaries[(boundaries["unit"] == unit) & boundaries["version"].isin(versions)]
    lines: dict[str, list[charts.Point]] = {}
    for row in shown.to_dict("records"):
        if math.isfinite(row["magnitude"]):
            point = charts.Point(int(row["version"]), row["magnitude"], brief_value(row["boundary"]))
            lines.setdefault(row["token"], []).append(point)
    return charts.lines(lines) if any(len(line) > 1 for line in lines.values()) else None
