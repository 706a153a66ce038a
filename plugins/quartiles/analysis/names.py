"""Short names for merged segments, for the user to keep or to improve."""

import re
import unicodedata
from collections.abc import Sequence

from quartiles.core.grid import Attribute, Grid
from quartiles.core.regions import pattern_tokens

MAX_ATTRIBUTES = 3
MAX_LENGTH = 60
_MAX_WORD = 20


def segment_names(grid: Grid, patterns: Sequence[str]) -> list[str]:
    """A unique snake_case name for each pattern, from the attributes that restrict it most."""
    names: dict[str, None] = {}
    for pattern in patterns:
        name = stem = _name(grid, pattern)
        number = 1
        while name in names:
            number += 1
            name = f"{stem}_{number}"
        names[name] = None
    return list(names)


def _name(grid: Grid, pattern: str) -> str:
    restricted = sorted(
        (attribute.fit_share(attribute.bands(*tokens)), position, _phrase(attribute, position, tokens))
        for position, (attribute, tokens) in enumerate(zip(grid.attributes, pattern_tokens(grid, pattern), strict=True))
        if "X" not in tokens
    )[:MAX_ATTRIBUTES]
    # Five characters are kept for a number.
    while len("_".join(phrase for *_, phrase in restricted)) > MAX_LENGTH - 5:
        restricted.pop()
    return "_".join(phrase for *_, phrase in sorted(restricted, key=lambda item: item[1])) or "all_rows"


def _phrase(attribute: Attribute, position: int, tokens: tuple[str, ...]) -> str:
    name = _slug(attribute.name).lstrip("0123456789_") or f"attribute_{position + 1}"
    if attribute.is_category:
        return f"{name}_{_levels(attribute, tokens)}"
    bands = attribute.bands(*tokens)
    below, share = attribute.fit_share(tuple(range(1, bands[0]))), attribute.fit_share(bands)
    if not any(attribute.band_rows[1 : bands[0]]):
        word = "lowest" if share < 1 / 3 else "low"
    elif not any(attribute.band_rows[bands[-1] + 1 :]):
        word = "highest" if share < 1 / 3 else "high"
    else:
        middle = below + share / 2
        word = "mid_low" if middle < 0.45 else "mid_high" if middle > 0.55 else "mid"
    return f"{word}_{name}"


def _levels(attribute: Attribute, tokens: tuple[str, ...]) -> str:
    words = {f"C{number}": _slug(level) or f"c{number}" for number, level in enumerate(attribute.levels, 1)}
    inside = [word for token, word in words.items() if token in tokens]
    outside = [word for token, word in words.items() if token not in tokens]
    if len(inside) <= 1:
        return inside[0] if inside else "other"
    if len(outside) == 1:
        return f"not_{outside[0]}"
    pair = "_or_".join(inside)
    return pair if len(inside) == 2 and len(pair) <= _MAX_WORD else f"{inside[0]}_etc"


def _slug(text: str) -> str:
    """Lower-case words of any script, joined by underscores. Latin letters lose their accents."""
    plain = re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", text.lower()))
    # Many scripts write their vowels as marks, which `\w` does not take for part of a word.
    spaced = (c if unicodedata.category(c)[0] in "LMN" else " " for c in unicodedata.normalize("NFC", plain))
    return "_".join("".join(spaced).lower().split())[:_MAX_WORD].rstrip("_")
