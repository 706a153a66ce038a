"""Where a batch's misplaced rows lie: in which region, and in which slice."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import xlogy

from quartiles.core.findings import Selection
from quartiles.core.grid import MISSING, Attribute
from quartiles.core.record import CONDITIONS, Floats, Record, Slice
from quartiles.core.regions import Region
from quartiles.monitor.constants import Constants


def fullest_region(
    batch: Record, usual: Record, names: Sequence[str], within: Floats | None = None
) -> tuple[float, Region]:
    """On one attribute or two, the range of bands whose rows most exceed the usual ones, and by what deviance.

    Where none stands out, it is all rows. `within` limits a pair to some combinations of its bands of values.
    """
    positions = sorted(map(batch.grid.names.index, names))
    attributes = [batch.grid.attributes[position] for position in positions]
    today, before = (
        own.pairs[positions[0], positions[1]].sum(axis=0)[1:, 1:]
        if positions[1:]
        else own.histogram(positions[0]).sum(axis=0)[1:]
        for own in (batch, usual)
    )
    expected = (before + 0.1) * today.sum() / (before.sum() + 0.1 * before.size)
    spans = [_spans(attribute) for attribute in attributes]
    masks = [
        np.array([np.isin(np.arange(1, size + 1), span) for span in own]) * 1.0
        for own, size in zip(spans, today.shape, strict=True)
    ]

    def totals(values: Floats) -> Floats:
        return masks[0] @ values @ masks[1].T if positions[1:] else masks[0] @ values

    observed, expected = totals(today), totals(expected) + 1e-9
    deviance = np.where(observed > expected, xlogy(observed, observed / expected) - observed + expected, 0)
    if within is not None:
        deviance = np.where(totals(1.0 - within) > 0, -1, deviance)
    best = np.unravel_index(deviance.argmax(), deviance.shape)
    region = tuple((a.name, own[place]) for a, own, place in zip(attributes, spans, best, strict=True))
    return float(deviance[best]), Region(region if deviance[best] >= 1 or within is not None else ())


def _spans(attribute: Attribute) -> list[tuple[int, ...]]:
    bands = tuple(range(1, len(attribute.band_tokens)))
    ranges = [] if attribute.is_category else [own for cut in bands[:-1] for own in (bands[:cut], bands[cut:])]
    return ranges + [(band,) for band in bands]


def as_regions(names: Sequence[str], is_chosen: Floats, first: Region) -> Selection:
    """A pair's chosen combinations of bands, as `first` and as few other regions as are needed to hold the rest."""
    rest = is_chosen.astype(bool)
    rest[np.ix_(*(np.array(bands) - 1 for _, bands in first.spans))] = False
    alike: dict[tuple[int, ...], list[int]] = {}
    for band, row in enumerate(rest, 1):
        alike.setdefault(tuple((np.flatnonzero(row) + 1).tolist()), []).append(band)
    others = (Region(((names[0], tuple(bands)), (names[1], second))) for second, bands in alike.items() if second)
    return Selection(first, tuple(others))


def with_region(batch: Record, rows: Selection) -> Selection:
    """`rows`, with the region that holds all that meet its condition."""
    if not rows.attributes:
        return rows
    last = len(batch.grid.attributes[batch.grid.names.index(rows.attributes[0])].band_tokens) - 1
    bands = {"missing": (MISSING,), "far_below": (1,), "far_above": (last,), "low": (1, 2), "high": (last - 1, last)}
    present = tuple(range(1, last + 1))
    return replace(rows, region=Region(((rows.attributes[0], bands.get(rows.condition or "", present)),)))


def holding_slice(
    batch: Record, usual: Record, rows: Selection, constants: Constants
) -> tuple[Slice, float, float] | None:
    """The slice that holds most of the extra rows that meet a condition, if chance cannot explain that.

    With it come the extra rows that it holds, and those of the whole batch.
    """
    if not batch.slices or rows.condition not in (*CONDITIONS, "repeated"):
        return None

    def counts(record: Record, distinct: bool) -> Floats:
        if rows.condition == "repeated":
            return (record.distinct.repeated if distinct else record.every.sizes - record.distinct.sizes).sum(axis=0)
        tally, position = record.distinct if distinct else record.every, record.grid.names.index(rows.attributes[0])
        return tally.conditions[:, :, position, CONDITIONS.index(rows.condition)].sum(axis=0)

    def extra(distinct: bool) -> tuple[Floats, Floats]:
        now, before = ((own.distinct if distinct else own.every).sizes.sum(axis=0) for own in (batch, usual))
        return counts(batch, distinct) - counts(usual, distinct) * now / np.maximum(before, 1), now / max(now[0], 1)

    found, sizes = extra(usual.distinct.sizes[:, 0].sum() >= constants.coarse_share * usual.rows.sum())
    if found[0] <= 0:
        return None
    held, sizes = np.clip(found[1:] / found[0], 0, 1), np.clip(sizes[1:], 1e-9, 1 - 1e-9)
    odds = found[0] * (xlogy(held, held / sizes) + xlogy(1 - held, (1 - held) / (1 - sizes)))
    odds = np.where((held >= constants.slice_share) & (held > sizes), odds, 0)
    best = int(odds.argmax())
    if odds[best] < constants.slice_odds + np.log(int((sizes > 1e-9).sum()) or 1):
        return None
    found, _ = extra(False)
    return batch.slices[best], float(found[best + 1]), float(found[0])
