"""What `cluster` found in a file."""

from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from typing import Any

import pandas as pd

from quartiles.analysis.grains import GrainSuggestion, suggest_grains
from quartiles.analysis.profiles import Profile, profile_clusters
from quartiles.analysis.structure import Structure, joint_structure
from quartiles.core.grid import ALL_GROUPS, Grid
from quartiles.files.reading import TABLE
from quartiles.pipeline.segmentation import Segmentation
from quartiles.warehouse.local import LocalWarehouse

#: By attribute: exact numbers, or dates and times in ISO. A category has none.
Boundaries = dict[str, list[Decimal | str]]


@dataclass(frozen=True)
class Summary:
    grid: Grid
    clusters: pd.DataFrame
    boundaries: Boundaries
    #: For each group that has its own.
    group_boundaries: dict[str, Boundaries]
    structure: Structure
    #: By marker. These two are empty unless asked for.
    profiles: dict[str, Profile]
    grains: list[GrainSuggestion]

    @property
    def rows(self) -> int:
        return int(self.clusters["rows"].sum())

    def to_json(self) -> dict[str, Any]:
        clusters = self.clusters[["marker", "label", "rows", "is_rare"]].rename(columns={"is_rare": "rare"})
        return {
            "rows": self.rows,
            "boundaries": self.boundaries,
            "levels": {a.name: list(a.levels) for a in self.grid.attributes if a.is_category},
            **({"group_boundaries": self.group_boundaries} if self.grid.group_by else {}),
            "clusters": [
                cluster | (asdict(self.profiles[cluster["marker"]]) if self.profiles else {})
                for cluster in clusters.to_dict("records")
            ],
            "structure": asdict(self.structure),
            **({"grains": list(map(asdict, self.grains))} if self.grains else {}),
        }


def summarize(
    warehouse: LocalWarehouse, segmentation: Segmentation, *, with_profiles: bool, with_grains: bool, to_merge: bool
) -> Summary:
    """`boundaries` and `clusters` must be built."""
    grid, clusters = segmentation.tables.grid(), segmentation.tables.clusters(totals=with_profiles or to_merge)
    by_group = _boundaries_by_group(segmentation)
    return Summary(
        grid,
        clusters,
        boundaries=by_group.pop(ALL_GROUPS),
        group_boundaries=by_group,
        structure=joint_structure(grid, clusters),
        profiles={profile.marker: profile for profile in profile_clusters(grid, clusters)} if with_profiles else {},
        grains=suggest_grains(_at_deciles(warehouse, grid)) if with_grains else [],
    )


def _boundaries_by_group(segmentation: Segmentation) -> dict[str, Boundaries]:
    columns = ("group_key", "attribute_number", "bin", "attribute", "value_type", "boundary")
    bins = segmentation.tables.select("boundaries", columns).sort_values(list(columns[:3]))
    groups: dict[str, Boundaries] = {}
    for group, _, _, attribute, value_type, boundary in bins.itertuples(index=False):
        boundaries = groups.setdefault(group, {}).setdefault(attribute, [])
        if isinstance(boundary, str):
            boundaries.append(boundary.replace(" ", "T") if value_type in ("date", "timestamp") else Decimal(boundary))
    return groups


def _at_deciles(warehouse: LocalWarehouse, grid: Grid) -> Grid:
    """A fit of all rows together. One attribute at a time: eight would pass the limit on cells."""
    attributes = []
    for number, fitted in enumerate(grid.attributes):
        finest = {"column": fitted.name, "grain": "category" if fitted.is_category else "decile"}
        warehouse.define(f"finest_{number}", TABLE, attributes=[finest])
        alone = Segmentation(warehouse, f"finest_{number}")
        alone.build(only=["boundaries"])
        attributes.append(alone.tables.grid().attributes[0])
    return replace(grid, attributes=tuple(attributes))
