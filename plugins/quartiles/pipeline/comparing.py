"""A segmentation's clusters beside other methods, on a sample of its source."""

from dataclasses import replace

from quartiles.analysis.comparison.compare import compare_methods
from quartiles.analysis.comparison.results import Comparison
from quartiles.analysis.comparison.settings import CompareSettings
from quartiles.pipeline.segmentation import Segmentation

#: More rows are fetched than can be compared, so that those with a missing value seldom leave too few.
FETCHED_ROWS = 50_000


def compare_segmentation(segmentation: Segmentation, settings: CompareSettings, label: str | None = None) -> Comparison:
    """`label` is a column of the source, against which purity is measured."""
    project, grid = segmentation.project, segmentation.tables.grid()
    sample = segmentation.tables.sample(FETCHED_ROWS, settings.seed, label)
    values = sample.rename(columns={f"value_{number}": name for number, name in enumerate(grid.names, 1)})
    comparison = compare_methods(
        grid, values.iloc[:, 2:], sample["marker"], settings, sample["label"] if label else None
    )
    count = project.calls.select(relation=segmentation.definition.settings["relation"], columns=["count(*)"])
    unfetched = project.query(count).to_numpy().item() - len(sample)
    return replace(comparison, rows_over_limit=comparison.rows_over_limit + int(unfetched))
