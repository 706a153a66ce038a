"""The data frame that the expectations validate. Great Expectations cannot query DuckDB, and need not."""

import pandas as pd

from quartiles.core.grid import Grid
from quartiles.errors import InputError
from quartiles.monitor import measures
from quartiles.pipeline.recent import read_boundaries, read_recent
from quartiles.pipeline.segmentation import Segmentation
from quartiles.warehouse.tables import Tables

COLUMNS = (
    *("kind", "name", "rows", "tokens", "drift", "chance_drift", "mendable_drift", "move"),
    *("invalid_rows", "chance_rows", "is_filled", "is_emptied"),
)


def read_measures(segmentation: Segmentation, recent_batches: int | None = None) -> pd.DataFrame:
    """A row for the segmentation, and for each attribute, cluster and pair of tokens. It holds no source rows.

    `recent_batches` is how many of an event table's latest batches to measure. The default is the monitor's.
    """
    if recent_batches is not None and recent_batches < 1:
        raise InputError(f"The number of recent batches is {recent_batches}. It must be at least 1.")
    recent = read_recent(segmentation.tables, recent_batches)
    grid = recent.grid
    clusters, chance_rows = measures.cluster_changes(recent)
    whole = {
        "rows": recent.counts.rows.sum(),
        "invalid_rows": clusters["invalid_rows"].sum(),
        "chance_rows": chance_rows,
    }
    parts = {
        "segmentation": pd.DataFrame(whole, index=[segmentation.name]),
        "attribute": measures.recent_drift(recent).assign(
            tokens=[" ".join(attribute.tokens) for attribute in grid.attributes],
            move=pd.Series(_moves(segmentation.tables, grid), dtype=float),
        ),
        "cluster": clusters,
        "pair": measures.pair_rows(grid, recent.counts).to_frame("rows"),
    }
    frame = pd.concat(parts, names=["kind", "name"]).reset_index()[list(COLUMNS)]
    return frame.assign(is_filled=frame["is_filled"].eq(True), is_emptied=frame["is_emptied"].eq(True))


def _moves(tables: Tables, grid: Grid) -> dict[str, float]:
    """For the ordered attributes that the version before had too, at the same grain and in the same unit."""
    moves = {}
    for name, own in read_boundaries(tables).groupby("attribute"):
        earlier, later = own[own["version"] == grid.version - 1], own[own["version"] == grid.version]
        if len(earlier) == len(later) > 0 and earlier["unit"].iloc[0] == later["unit"].iloc[0]:
            values = earlier["magnitude"].to_numpy(), later["magnitude"].to_numpy()
            moves[str(name)] = measures.boundary_move(*values, spread=earlier["spread"].iloc[0])
    return moves
