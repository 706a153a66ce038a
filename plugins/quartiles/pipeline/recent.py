"""For the checks and the report: the latest batches beside those of the fit, and the versions side by side."""

from datetime import timedelta

import numpy as np
import pandas as pd

from quartiles.errors import RunError
from quartiles.monitor.baseline import TIMES
from quartiles.monitor.measures import Recent
from quartiles.warehouse.frames import ALL_GROUPS
from quartiles.warehouse.tables import Tables

#: The unit that the `boundaries` model measures a time in, as its seconds.
SECONDS = {"date": 86_400, "timestamp": 1}


def read_recent(tables: Tables, batches: int | None = None) -> Recent:
    """An entity table's last run, or an event table's last `batches` complete batches up to the last with rows."""
    definition, grid, clusters = tables.definition, tables.grid(), tables.clusters(labels=False)
    clusters = clusters.assign(**{name: pd.to_datetime(clusters[name]) for name in ("first_batch", "last_batch")})
    if definition.is_entity_table:
        entries = tables.entries()
        fitted, latest = [entry for entry in entries if entry[1] == grid.version][:1], entries[-1:]
    else:
        fit = tables.versions().iloc[-1]
        fitted = tables.entries(fit["fit_from"].to_pydatetime(), fit["fit_until"].to_pydatetime())
        end = max([fit["fit_until"], *(clusters["last_batch"].dropna().nlargest(1) + timedelta(seconds=1))])
        latest = tables.entries(until=end.to_pydatetime())[-(batches or TIMES[definition.policy.every].drift) :]
    if not fitted or latest[-1][1] != grid.version or (clusters["version"] != grid.version).any():
        raise RunError(f"The models of {definition.name} are behind its boundaries. Build the segmentation again.")
    return Recent(grid, tables.counts(grid, fitted), tables.counts(grid, latest), clusters, definition.is_entity_table)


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
