"""Run and score every method on one sample."""

import pandas as pd

from quartiles.analysis.comparison.results import Comparison, MethodResult
from quartiles.analysis.comparison.settings import CompareSettings
from quartiles.core.grid import Grid
from quartiles.errors import require_extra


def compare_methods(
    grid: Grid, values: pd.DataFrame, markers: pd.Series, settings: CompareSettings, labels: pd.Series | None = None
) -> Comparison:
    """`values` has a column for each attribute; `markers` and `labels` follow its rows in order."""
    require_extra("compare", "sklearn", "kmedoids", "minisom")
    from quartiles.analysis.comparison.methods import PARTITIONS
    from quartiles.analysis.comparison.sample import draw_sample
    from quartiles.analysis.comparison.scores import score

    sample = draw_sample(grid, values, markers, labels, settings)

    def run(method: str, k: int, *, describe: bool) -> MethodResult:
        takes_k = method != "quartiles"
        partition = PARTITIONS[method](sample, k)
        return score(sample, method, k if takes_k else None, partition, describe=describe and takes_k)

    methods = dict.fromkeys(settings.methods)
    return Comparison(
        rows=len(sample.points),
        rows_unusable=sample.unusable,
        rows_over_limit=sample.over_limit,
        scaling=settings.scaling,
        distance=settings.distance,
        methods=tuple(run(method, settings.k, describe=True) for method in methods),
        sweep=tuple(
            run(method, k, describe=False)
            for method in methods
            if method != "quartiles"
            for k in sorted(set(settings.sweep))
        ),
    )
