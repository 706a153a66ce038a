"""The scan of regions on one attribute, and on two."""

from collections.abc import Iterator

import numpy as np

from quartiles.core.alerts import Kind
from quartiles.core.regions import Region
from quartiles.monitor.dispersion import Floor
from quartiles.monitor.findings import LINGER, Finding
from quartiles.monitor.sample import Sample
from quartiles.monitor.splits import Bands
from quartiles.monitor.surprise import Surprise, assess, screen
from quartiles.monitor.tables import Floats, Tables, deviance

BLATANT_ROWS, BLATANT_SHARE = 5, 0.9
#: A side has dwindled where the history has under this part of its share at the fit.
DWINDLED = 0.5
#: Crossed tests are assessed about this many at a time, which bounds the memory.
CHUNK = 1000

#: For each attribute of a test, its position and the split.
Test = dict[int, int]


def singles(sample: Sample, budget: float) -> Iterator[Finding]:
    """Has the share on either side of a split moved?"""
    splits = sample.lookup.splits
    tests = [{position: split} for position, own in enumerate(splits) for split in range(len(own))]
    tables = Tables.joined([own.single(sample.histogram(position)) for position, own in enumerate(splits)])
    limit = budget / (2 * len(tests))
    views = tables.summed(sample.baseline.views)
    chosen = screen(views, sample.baseline, limit * LINGER)
    # A side that has dwindled since the fit may fill again: the season of the fit is coming back.
    history, today = views.cells[:, 0], views.cells[:, -1]
    fit = np.concatenate([own.fit_shares for own in splits])
    has_dwindled = (history < DWINDLED * np.array([fit, 1 - fit]) * history.sum(axis=0)).any(axis=0)
    as_at_fit = np.where(has_dwindled, fit * today.sum(axis=0), np.nan)[chosen]
    return _findings(sample, tables.take(slice(None), chosen), [tests[test] for test in chosen], limit, as_at_fit)


def crossed(sample: Sample, budget: float) -> Iterator[Finding]:
    """Do two splits, each taken as it is in this batch, relate otherwise than they did?"""
    splits, pairs, baseline = sample.lookup.splits, sample.lookup.pairs, sample.baseline
    limit = budget / (2 * sum(len(splits[i]) * len(splits[j]) for i, j in pairs) or 1)
    tests: list[Test] = []
    parts = []
    for i, j in pairs:
        table = sample.pair(i, j)
        views = (baseline.views @ table.reshape(len(table), -1)).reshape(-1, *table.shape[1:])
        chosen = screen(splits[i].crossed(splits[j], views), baseline, limit * LINGER)
        if len(chosen):
            parts.append(splits[i].crossed(splits[j], table).take(slice(None), chosen))
            tests += [dict(zip((i, j), divmod(test, len(splits[j])), strict=True)) for test in chosen.tolist()]
        if tests and (len(tests) >= CHUNK or (i, j) == pairs[-1]):
            yield from _findings(sample, Tables.joined(parts), tests, limit)
            tests, parts = [], []


def blatant(sample: Sample) -> Iterator[Finding]:
    """Nearly all rows in an outermost band, or missing, where no earlier batch had more than half of its own."""
    baseline = sample.baseline
    if baseline.rows[-1] < BLATANT_ROWS:
        return
    for position, attribute in enumerate(sample.lookup.grid.attributes):
        rows = sample.lookup.histograms[position][baseline.entries[-1]]
        band = int(rows.argmax())
        is_outer = band <= 1 or (band == len(rows) - 1 and not attribute.is_category)
        if is_outer and rows[band] >= BLATANT_SHARE * baseline.rows[-1]:
            earlier = (sample.histogram(position)[:, band] / baseline.rows)[baseline.ordinary]
            if earlier.max() <= 0.5:
                yield finding(sample, {position: (band,)}, int(rows[band]), earlier.mean() * baseline.rows[-1])


def finding(
    sample: Sample, spans: dict[int, Bands], observed: int, expected: float, doubt: float = 0.0, strength: float = 0.0
) -> Finding:
    attributes = [(sample.lookup.grid.attributes[position], bands) for position, bands in spans.items()]
    kind: Kind = "share_shift"
    if len(spans) > 1 and expected < min(observed, sample.rare_share * sample.baseline.rows[-1]):
        kind = "rare_cluster"
    elif not observed and all(a.bands(*(a.band_tokens[band] for band in bands)) == bands for a, bands in attributes):
        kind = "vanished_cluster"
    region = Region(tuple((attribute.name, bands) for attribute, bands in attributes))
    return Finding(kind, region, observed, expected, doubt, strength)


def _findings(
    sample: Sample, tables: Tables, tests: list[Test], limit: float, also_usual: Floats | None = None
) -> Iterator[Finding]:
    def floor(test: int) -> Floor:
        # Whether a value is missing is another process than what the values are.
        return Floor() if list(tests[test].values()) == [0] else sample.floor(list(tests[test]))

    for surprise in assess(tables, sample.baseline, limit * LINGER, floor, also_usual=also_usual):
        cell, spans = _telling_cell(sample, tests[surprise.test], surprise)
        yield finding(sample, spans, *surprise.figures(limit, cell))


def _telling_cell(sample: Sample, test: Test, surprise: Surprise) -> tuple[int, dict[int, Bands]]:
    """The cell that differs most. One with too many rows counts double, since it has rows to look at."""
    splits = sample.lookup.splits
    scores = deviance(surprise.observed, surprise.expected) * (1 + (surprise.observed > surprise.expected))
    cells = [
        (
            cell,
            {
                position: splits[position].sides[test[position]][side]
                for position, side in zip(test, sides, strict=True)
            },
        )
        for cell, sides in enumerate(np.ndindex((2,) * len(test)))
        if all(side in splits[position].nameable(test[position]) for position, side in zip(test, sides, strict=True))
    ]
    return max(cells, key=lambda item: scores[item[0]])
