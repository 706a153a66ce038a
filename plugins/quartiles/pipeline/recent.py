"""For the checks and the report: the latest batches beside those of the fit, and the versions side by side."""

from datetime import timedelta

import numpy as np
import pandas as pd

from quartiles.core.grid import ALL_GROUPS
from quartiles.errors import RunError
from quartiles.monitor.measures import Recent
from quartiles.warehouse.record import POOLED_BANDS, StoredRecord
from quartiles.warehouse.tables import Tables

#: The unit that the `boundaries` model measures a time in, as its seconds.
SECONDS = {"date": 86_400, "timestamp": 1}


def read_recent(tables: Tables, batches: int | None = None) -> Recent:
    """An entity table's last run, or an event table's last `batches` complete batches up to the last with rows.

    It reads the record alone, and never the source.
    """
    definition, grid, stored = tables.definition, tables.grid(), StoredRecord(tables)
    build, fit = stored.last_build(grid.version), stored.at_fit(grid.version, POOLED_BANDS)
    last = stored.last_with_rows(build) if build and not definition.is_entity_table else None
    length = max(min(definition.policy.fit_batches, definition.policy.history), batches or 0)
    latest = stored.latest(grid.version, until=last and last + timedelta(seconds=1), last=length)
    if not (fit and latest):
        raise RunError(f"The models of {definition.name} are behind its boundaries. Build the segmentation again.")
    summaries, revisions = fit
    return Recent(summaries.record(grid, revisions), latest, definition.policy, batches)


def read_boundaries(tables: Tables) -> pd.DataFrame:
    """A row for each version, attribute and boundary, of all rows together.

    `boundary` is exact text. `magnitude` and `spread` are doubles, whose `unit` is `date`, `timestamp` or `number`.
    """
    columns = ("version", "attribute", "bin", "token", "value_type", "boundary", "spread")
    bins = tables.select("boundaries", columns, [("group_key", "=", ALL_GROUPS)]).dropna(subset="boundary")
    return bins.assign(
        unit=[kind if kind in SECONDS else "number" for kind in bins["value_type"]],
        magnitude=list(map(_magnitude, bins["boundary"], bins["value_type"])),
        spread=pd.to_numeric(bins["spread"]).fillna(0.0),
    ).sort_values(["version", "bin"])


def _magnitude(text: str, value_type: str) -> float:
    if value_type not in SECONDS or "inf" in text.lower():
        return float(text)
    return float(np.datetime64(text, "us").astype(np.int64)) / 1e6 / SECONDS[value_type]
