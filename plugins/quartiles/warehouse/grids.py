"""From the rows of `boundaries` to a `Grid`."""

import json
from typing import Any

import pandas as pd

from quartiles.core.grid import Attribute, Grid


def grid_from_frame(name: str, bins: pd.DataFrame) -> Grid:
    """`bins` are the rows of one version and one group."""
    definition = json.loads(bins["definition"].iloc[0])
    records = bins.sort_values("bin").astype(object).where(bins.notna(), None).to_dict("records")
    attributes = [
        _attribute([row for row in records if row["attribute_number"] == number], spec, bool(definition["group_by"]))
        for number, spec in enumerate(definition["attributes"], 1)
    ]
    fit_until = pd.Timestamp(records[0]["fit_until"]).to_pydatetime() if records[0]["fit_until"] else None
    return Grid(name, int(bins["version"].iloc[0]), tuple(attributes), tuple(definition["group_by"]), fit_until)


def _attribute(rows: list[Any], spec: dict[str, Any], is_grouped: bool) -> Attribute:
    *bins, missing = rows
    band_rows = [row["fit_rows"] for row in bins]
    edges: list[str] = []
    if spec["grain"] != "category":
        low, high = bins[0], bins[-1]
        band_rows = [*_split_at_tails(low), *band_rows[1:-1], *reversed(_split_at_tails(high))]
        cuts = [row["upper_value"] for row in bins[:-1]]
        edges = [low["outer_tail"], low["inner_tail"], *cuts, high["inner_tail"], high["outer_tail"]]
    is_float = bins[0]["value_type"] == "float"
    return Attribute(
        name=spec["column"],
        tokens=tuple(row["token"] for row in bins),
        band_rows=tuple(map(int, [missing["fit_rows"], *band_rows])),
        edges=() if is_grouped else tuple(f"{float(edge):.12g}" if is_float else edge for edge in edges if edge),
        boundaries=tuple(row["boundary"] for row in bins if row["boundary"]),
        levels=tuple(row["category"] for row in bins if row["category"] is not None),
        unreachable=frozenset(() if is_grouped else (row["token"] for row in bins if not row["is_reachable"])),
        low_is_good=spec["low_is_good"],
        median=float(bins[0]["median"] or 0),
        spread=float(bins[0]["spread"] or 1),
        fences=(float(bins[0]["fence_low"] or 0), float(bins[0]["fence_high"] or 0)),
        unit=bins[0]["value_type"] if bins[0]["value_type"] in ("date", "timestamp") else "number",
    )


def _split_at_tails(outer_bin: Any) -> list[int]:
    """An outer bin's rows, from its far end inwards."""
    outer, inner = outer_bin["outer_tail_rows"], outer_bin["inner_tail_rows"]
    return [outer, inner - outer, outer_bin["fit_rows"] - inner]
