"""What the rest of the package asks of a warehouse, whether dbt reaches it or not."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd

from quartiles.warehouse.calls import Calls

PACKAGE = "quartiles"
LOCK_WAIT_SECONDS = 300.0
#: The column that numbers the rows of a file or a data frame, from 0.
ROW_NUMBER = "quartiles_row_number"


class Warehouse(Protocol):
    """A database, and the package's macros to run on it.

    `project.Project` reaches any engine through a dbt project. `local.LocalWarehouse` reaches DuckDB without dbt.
    """

    #: What the macros have said to the user, such as why a request was passed over.
    notes: list[str]
    calls: Calls

    def segmentation_names(self) -> list[str]:
        """Every segmentation, in alphabetical order."""

    @property
    def directory(self) -> Path | None:
        """The folder of the dbt project, if there is one."""

    def node_settings(self, name: str) -> dict[str, Any]:
        """For each node of a segmentation, what decides its build. With none, every run builds every node."""

    def changing_nodes(self, name: str) -> list[str]:
        """The nodes of a segmentation that a build can change although their settings and the version have not."""

    def definition(self, name: str) -> dict[str, Any] | None:
        """The definition of the segmentation called `name`, as the user gave it, or None."""

    def build(
        self, selector: str, variables: Mapping[str, Any] | None = None, *, empty: bool = False
    ) -> dict[str, float]:
        """Build the selected nodes, and return the seconds that each took. An `empty` build adds no history."""

    def node(self, name: str) -> Any:
        """The model or snapshot called `name`, or None."""

    def relation(self, name: str) -> Any:
        """Where the node called `name` is stored. As text, it is that relation's name in SQL."""

    def exists(self, relation: Any) -> bool:
        """Whether the relation has been built."""

    def query(self, sql: str) -> pd.DataFrame:
        """The result as the driver gives it, with lower-case column names."""

    def query_by_column(self, sql: str) -> pd.DataFrame:
        """As `query`, for a result with no decimal in it. DuckDB hands whole columns over, many times faster."""

    def execute(self, sql: str) -> None:
        """Run a statement, and commit it."""


def refusal_in(message: str) -> str | None:
    """The words of a macro's guard, without the trail that dbt adds."""
    found = re.search(r"^\s*quartiles: (.)(.*?)(?:\n\s*\n|\Z)", message, re.MULTILINE | re.DOTALL)
    return found[1].upper() + found[2] if found else None


def frame_by_column(result: Any) -> pd.DataFrame:
    """A DuckDB result, with floats for whole numbers that have nulls, as other drivers give them.

    Texts stay Python's, since converting them to pandas' own type takes twice as long as reading them.
    """
    columns = {name: _with_nulls(values) for name, values in result.fetchnumpy().items()}
    series = {name: pd.Series(values, dtype=values.dtype, copy=False) for name, values in columns.items()}
    return pd.DataFrame(series, copy=False)


def _with_nulls(values: Any) -> Any:
    if not np.ma.isMaskedArray(values):
        return values
    if values.dtype.kind in "iuf":
        return np.where(values.mask, np.nan, values.data)
    null = np.array("NaT", values.dtype) if values.dtype.kind in "mM" else np.array(None)
    return np.where(values.mask, null, values.data)
