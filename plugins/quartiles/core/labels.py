"""Regions and patterns in plain words."""

from quartiles.core.grid import MISSING, Attribute, Grid
from quartiles.core.regions import Region, pattern_region

_PARTS = {2: "half", 3: "third", 4: "quarter", 5: "fifth", 10: "tenth"}


def pattern_label(grid: Grid, pattern: str) -> str:
    return region_label(grid, pattern_region(grid, pattern))


def region_label(grid: Grid, region: Region) -> str:
    spans = dict(region.spans)
    return "; ".join(span_label(grid, a, spans[a.name]) for a in grid.attributes if a.name in spans) or "all rows"


def span_label(grid: Grid, attribute: Attribute, bands: tuple[int, ...]) -> str:
    present = tuple(band for band in bands if band != MISSING)
    if not present:
        return f"{attribute.name} missing"
    if len(present) == len(attribute.band_tokens) - 1:
        words = "present"
    elif attribute.is_category:
        words = _levels(attribute, present)
    else:
        where = f"for its {', '.join(grid.group_by)}" if grid.group_by else f"({_range(attribute, present)})"
        words = f"{_standing(attribute, present)} {where}"
    return f"{attribute.name} {words}" + (" or missing" if MISSING in bands else "")


def value_label(grid: Grid, region: Region) -> str:
    """A region by its values alone. An alert uses it, since shares at the fit may no longer be true."""
    spans, parts = dict(region.spans), []
    for attribute in (attribute for attribute in grid.attributes if attribute.name in spans):
        bands = spans[attribute.name]
        if MISSING in bands:
            parts.append(span_label(grid, attribute, bands))
        elif attribute.is_category:
            levels = _levels(attribute, bands).replace("is not ", "other than ", 1).removeprefix("is ")
            is_equal = not levels.startswith("other than ")
            parts.append(
                f"an unlisted {attribute.name}" if bands == (1,) else f"{attribute.name} {'= ' * is_equal}{levels}"
            )
        elif grid.group_by:
            side = "low" if bands[0] == 1 else "high" if bands[-1] == len(attribute.band_tokens) - 1 else "middling"
            parts.append(f"{attribute.name} {side} for its {', '.join(grid.group_by)}")
        else:
            parts.append(f"{attribute.name} {_range(attribute, bands)}")
    return " and ".join(parts) or "any values"


def _levels(attribute: Attribute, bands: tuple[int, ...]) -> str:
    """The levels that the bands hold, or those that they leave out, whichever is shorter."""
    inside = [level for band, level in enumerate(attribute.levels, 2) if band in bands]
    outside = [level for level in attribute.levels if level not in inside]
    if 1 in bands and inside and 0 < len(outside) <= len(inside):
        return "is not " + " or ".join(outside)
    return "is " + " or ".join(inside + ["another value"] * (1 in bands))


def _standing(attribute: Attribute, bands: tuple[int, ...]) -> str:
    """Where the bands stood at the fit, by the rows that they really held."""
    below, share = attribute.fit_share(tuple(range(1, bands[0]))), attribute.fit_share(bands)
    if share == 0:
        return "where the fit had no rows"
    low, high = ("best", "worst") if attribute.low_is_good else ("bottom", "top")
    at_bottom, at_top = below == 0, not any(attribute.band_rows[bands[-1] + 1 :])
    if at_bottom and at_top:
        return "where the fit had all its rows"
    if not (at_bottom or at_top):
        return f"in percentiles {below * 100:.0f} to {(below + share) * 100:.0f}"
    percent = "1%" if share < 0.01 else "99%" if share > 0.99 else f"{share:.0%}"
    part = next((word for parts, word in _PARTS.items() if abs(share * parts - 1) <= 0.08), percent)
    return f"in the {low if at_bottom else high} {part}"


def _range(attribute: Attribute, bands: tuple[int, ...]) -> str:
    edges = attribute.edges
    limits = [f"above {edges[bands[0] - 2]}"] if edges and bands[0] > 1 else []
    if bands[-1] <= len(edges):
        limits.append(f"up to {edges[bands[-1] - 1]}")
    return ", ".join(limits) or "any value"
