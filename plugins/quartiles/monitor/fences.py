"""Values far beyond any that the fit saw, such as those of a unit bug.

An outermost band holds a large value and an absurd one alike, and whole batches can land in it by nature. The rows
beyond its fence tell the two apart.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import betainc

from quartiles.monitor.findings import Finding
from quartiles.monitor.sample import Sample
from quartiles.monitor.scan import finding

#: The rows beyond a fence must be this share of the batch, and this many times their share in any ordinary batch.
LEAST_SHARE, TIMES_THE_RECORD = 0.02, 4
#: And chance must be this unlikely to put so many of all such rows in one batch.
CHANCE = 1e-4


def beyond_fences(sample: Sample) -> Iterator[Finding]:
    baseline, fenced = sample.baseline, sample.lookup.counts.fenced_rows
    if fenced is None:
        return
    rows, earlier_rows = baseline.rows[-1], baseline.rows[baseline.ordinary]
    today, earlier = fenced[baseline.entries[-1]], fenced[baseline.entries[baseline.ordinary]]
    for position, side in np.argwhere(today >= max(2, LEAST_SHARE * rows)).tolist():
        far, before = int(today[position, side]), earlier[:, position, side]
        chance = betainc(far, before.sum() + 1, rows / (rows + earlier_rows.sum()))
        if chance <= CHANCE and far / rows > TIMES_THE_RECORD * (before / earlier_rows).max():
            histogram = sample.lookup.histograms[position][baseline.entries]
            band = histogram.shape[1] - 1 if side else 1
            observed = int(histogram[-1, band])
            usual = histogram[baseline.ordinary, band].sum() / earlier_rows.sum() * rows
            found = finding(sample, {position: (band,)}, observed, min(usual, observed - far))
            yield replace(found, remark=f"{far:,} of them far beyond the fit's range")
