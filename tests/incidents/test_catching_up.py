"""A verdict depends neither on later batches nor on how far back a run happens to read."""

import numpy as np
import pandas as pd
import pytest

from quartiles.errors import InputError
from quartiles.monitor.scoring import Scorer
from quartiles.warehouse import slices
from quartiles.warehouse.local import LocalWarehouse, connect
from tests.incidents.shop import Shop, day, days, sales


def restless_sales(times):
    """Each batch's amounts move together, a month's 15th is a peak, and 400 tills open and close by turns."""
    frame, random = sales(times, lambda time: 600 if time.day == 15 else 150), np.random.default_rng(1)
    batch = pd.Index(times).get_indexer(frame["t"])
    levels = np.exp(random.normal(0, 0.3, len(times)) * np.sin(np.arange(len(times)) / 40))
    till = batch * 300 // len(times) + random.integers(0, 100, len(frame))
    return frame.assign(amount=frame["amount"] * levels[batch], till=till.astype(str))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("every", "times", "column"),
    [("day", days(420), "till"), ("hour", [day(0, hours) for hours in range(1450)], "store")],
    ids=["day", "hour"],
)
def test_a_long_catch_up_scores_every_figure_as_the_scheduled_runs_do(every, times, column, monkeypatch):
    scores, score = [], Scorer.score

    def noting(scorer, entry, *arguments):
        found = score(scorer, entry, *arguments)
        if scorer.context.record.batches[entry] in watched:
            pairs = zip(scorer.figures.items, zip(found.deviations, found.scores, strict=True), strict=True)
            scores[-1] |= {(scorer.context.record.batches[entry], figure): own for figure, own in pairs if own[0]}
        return found

    monkeypatch.setattr(Scorer, "score", noting)
    frame, watched, stories = restless_sales(times), times[-40:-36], []
    for runs in ([times[30], times[-1]], [times[30], *times[-40:-35], times[-1]]):
        shop = Shop(LocalWarehouse(connect()), frame, every=every, slices=[column], monitor={"false_alarm_rate": 0.2})
        scores.append({})
        for as_of in runs:
            shop.segmentation.run(as_of)
        stories.append([verdict.to_json() for verdict in shop.segmentation.journal.verdicts()])
    assert len(scores[0]) > 500 and scores[0].keys() == scores[1].keys()
    assert np.allclose(list(scores[0].values()), [scores[1][key] for key in scores[0]], rtol=1e-4, atol=1e-4)
    assert stories[0] == stories[1]


def test_a_run_with_too_many_slices_for_its_batches_names_the_column(local, monkeypatch):
    monkeypatch.setattr(slices, "MAX_SLICE_BATCHES", 6000)
    shop = Shop(local, restless_sales(days(50)), slices=["store", "till"])
    shop.run(20)
    with pytest.raises(InputError, match=r"over the limit of 6,000: 'till' alone has \d+ or more"):
        shop.run(50)
    assert len(shop.run(22).verdicts) == 2
