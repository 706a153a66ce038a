"""Findings in words. The first line says what happened, in which direction, and where."""

import math
from datetime import datetime, timedelta

from quartiles.core.findings import Selection
from quartiles.core.grid import Attribute, Grid
from quartiles.core.labels import value_label
from quartiles.core.record import Slice
from quartiles.core.regions import region_pattern
from quartiles.core.words import count_of

LONGEST_HEADLINE = 99
_LONGEST_VALUE = 30
#: By measure, what a rise and a fall mean. `other` is the attribute that it is most closely related to.
_CHANGES = {
    "mean": ("{name} is higher than usual", "{name} is lower than usual"),
    "spread": ("{name} varies more than usual", "{name} varies less than usual"),
    "highest value": ("{name} has an unusually high value",) * 2,
    "lowest value": ("{name} has an unusually low value",) * 2,
    "scatter": ("{name} no longer follows {other}",) * 2,
    "independence": ("{name} no longer follows {other}",) * 2,
    "mismatches": ("{name} and {other} do not match in more rows than usual",) * 2,
    "gap": ("{name} has risen against {other}", "{name} has fallen against {other}"),
    "offset": ("{name} is too high for its {other}", "{name} is too low for its {other}"),
}


def headline(what: str, detail: str = "", where: Slice | None = None) -> str:
    """`detail` moves to a second line, and `what` is cut short, if the first line has no room for them."""
    what, detail = (" ".join(text.splitlines()) for text in (what, detail))
    place = f" where {_shortened(slice_words(where), 2 * _LONGEST_VALUE)}" if where else ""
    if len(what + place + detail) <= LONGEST_HEADLINE:
        return what + place + detail
    first, detail = _shortened(what, LONGEST_HEADLINE - len(place)), detail.lstrip(": ")
    return f"{first}{place}\n" + (f"{what}: " if first != what else "") + f"{detail}."


def slice_words(where: Slice) -> str:
    if where.value is None:
        return f"{where.column} is missing"
    return f"{where.column} = {_shortened(' '.join(where.value.split()), _LONGEST_VALUE) or repr(where.value)}"


def count_words(grid: Grid, rows: Selection, observed: int, expected: float, where: Slice | None) -> str:
    """For a finding that is about how many rows there are of some sort."""
    amount = "No" if not observed else "More" if observed > expected else "Fewer"
    detail = f": {against(observed, expected)}" if observed else f": about {_rounded(expected)} expected"
    if rows.condition == "repeated":
        return headline("More repeated rows" if observed else "No repeated rows", detail, where)
    if not (rows.condition or rows.region.spans):
        return headline("No rows arrived" if not observed else f"{amount} rows than usual", detail, where)
    if rows.condition == "missing" and observed < expected:
        return headline(f"{rows.attributes[0]} is filled in more often", f"{detail} missing", where)
    if len(rows.region.spans) > 2:
        first = headline(f"{amount} rows in the cluster {region_pattern(grid, rows.region)}", detail, where)
        return f"{first}\nIt has {rows_words(grid, rows)}."
    return headline(f"{amount} rows with {rows_words(grid, rows)}", detail, where)


def change_words(measure: str, names: tuple[str, str], is_rise: bool, detail: str, where: Slice | None) -> str:
    """For a finding about the values of `names[0]`."""
    plain = tuple(f"The {measure} of {{name}} is {side} than usual" for side in ("higher", "lower"))
    if names[0] == names[1] and measure in ("scatter", "independence", "offset"):
        measure = "mean" if measure == "offset" else "spread"
    words = _CHANGES.get(measure.rstrip("0123456789 "), plain)[not is_rise]
    return headline(words.format(name=names[0], other=names[1]), detail, where)


def rows_words(grid: Grid, rows: Selection) -> str:
    if rows.others:
        return f"{' and '.join(rows.region.names)} in unlikely combinations"
    if not rows.condition:
        return value_label(grid, rows.region)
    name, other = rows.attributes[0], rows.attributes[-1]
    if rows.condition.startswith("far_"):
        attribute, side = grid.attributes[grid.names.index(name)], rows.condition.removeprefix("far_")
        fence = "the usual range" if grid.group_by else _value(attribute, attribute.fences[side == "above"])
        return f"{name} {'far ' * bool(grid.group_by)}{side} {fence}"
    return {
        "missing": f"{name} missing",
        "zero": f"{name} = 0",
        "negative": f"{name} below 0",
        "less": f"{name} below {other}",
    }.get(rows.condition, value_label(grid, rows.region))


def against(observed: int, expected: float) -> str:
    return f"{observed:,}, against " + (f"about {_rounded(expected)}" if expected >= 0.05 else "none as a rule")


def slice_share_words(held: float, misplaced: float, where: Slice) -> str:
    total = max(round(abs(misplaced)), 1)
    rows = count_of(total, "extra row" if misplaced > 0 else "lost row")
    return f"{min(round(abs(held)), total):,} of the {rows} {'has' if total == 1 else 'have'} {slice_words(where)}."


def value_of_score(attribute: Attribute, score: float) -> str:
    """The inverse of the macro `_score`."""
    median, knee = attribute.median, (abs(attribute.median) + attribute.spread) * (4 if attribute.is_signed else 1 / 8)
    logarithm = score * math.log1p(attribute.spread / (abs(median) + knee)) + math.copysign(
        math.log1p(abs(median) / knee), median
    )
    return _value(attribute, math.copysign(knee * math.expm1(min(abs(logarithm), 300)), logarithm))


def _value(attribute: Attribute, value: float) -> str:
    """In three digits, or in as many as the attribute's spread needs."""
    if attribute.unit != "number":
        days = min(max(value if attribute.unit == "date" else value / 86_400, -700_000), 2_900_000)
        return (datetime(1970, 1, 1) + timedelta(days=days)).isoformat(" ", "minutes")[
            : 10 if attribute.unit == "date" else 16
        ]
    digits = 2 - math.floor(math.log10(min(attribute.spread * 10, abs(value) or 1)))
    return f"{round(value, digits):,.{max(digits, 0)}f}" if abs(value) < 1e15 else f"{value:.3g}"


def _rounded(rows: float) -> str:
    return f"{rows:,.0f}" if rows >= 1 else f"{rows:.1f}"


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
