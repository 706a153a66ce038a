"""The rows of a selection, read from the record."""

import re

import numpy as np

from quartiles.core.findings import Selection
from quartiles.core.record import CONDITIONS, Integers, Record
from quartiles.core.regions import Region, marker_expression
from quartiles.monitor.series import Batches


def selected_rows(record: Record, rows: Selection, *, distinct: bool = False) -> Integers:
    """By entry, how many rows the selection's query gives. Where `rows.needs_version`, the version must be its own."""
    tally = record.distinct if distinct else record.every
    if rows.where and rows.where not in record.slices:
        return np.zeros_like(record.rows)
    scope = record.slices.index(rows.where) + 1 if rows.where else 0
    positions = [record.grid.names.index(name) for name in rows.attributes]
    match rows.condition:
        case None if rows.region.spans:
            return np.sum([_region_rows(record, own, distinct) for own in (rows.region, *rows.others)], axis=0)
        case None:
            return tally.sizes[:, scope]
        case "repeated" if distinct:
            return tally.repeated[:, scope]
        case "repeated":
            return record.every.sizes[:, scope] - record.distinct.sizes[:, scope]
        case "less":
            return tally.orders[:, positions[0], positions[1]]
        case condition:
            return tally.conditions[:, scope, positions[0], CONDITIONS.index(str(condition))]


def share_of(batch: Batches, rows: Selection) -> tuple[float, float]:
    """The share of one batch's evidence that the selection holds, and the rows that it is a share of."""
    distinct = not batch.is_coarse[0] or rows.condition == "repeated"
    scope = Selection(where=rows.where if rows.condition else None)
    found, total = (float(selected_rows(batch.record, own, distinct=distinct)[0]) for own in (rows, scope))
    return found / max(total, 1), total


def _region_rows(record: Record, region: Region, distinct: bool) -> Integers:
    """On three attributes or more, the region must be a pattern, and only listed clusters count."""
    tally = record.distinct if distinct else record.every
    spans = sorted((record.grid.names.index(name), list(bands)) for name, bands in region.spans)
    match spans:
        case [(i, bands)]:
            return tally.histogram(i)[:, bands].sum(axis=1)
        case [(i, first), (j, second)]:
            return tally.pairs[i, j][:, first][:, :, second].sum(axis=(1, 2))
    allowed = dict(spans)
    tokens = (
        {attribute.band_tokens[band] for band in allowed.get(position, range(len(attribute.band_tokens)))}
        for position, attribute in enumerate(record.grid.attributes)
    )
    listed, pattern = record.listed, re.compile(marker_expression(tokens))
    inside = set(filter(pattern.fullmatch, set(listed["marker"])))
    rows = listed["distinct_rows" if distinct else "rows"] * [marker in inside for marker in listed["marker"]]
    return np.bincount(listed["entry"], rows, len(record.batches)).astype(np.int64)
