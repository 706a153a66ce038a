"""How tokens look: their colours, and their ranges in brief."""

import re
from dataclasses import dataclass

import numpy as np

from quartiles.core.grid import MISSING, Attribute, Grid
from quartiles.core.regions import split_tokens

#: From the lowest bin to the highest. Red is kept for alerts.
_RAMP = np.array([(214, 230, 244), (143, 186, 222), (62, 126, 186), (30, 76, 136)])
LEVEL_COLOURS = ("#8fc7b5", "#e9c46a", "#b6a6d9", "#f0a97e", "#9cc3e6", "#c9d684", "#e3a9c4", "#c4ad94")
_OTHER, _ABSENT = "#dcdad3", "#a8adb5"


@dataclass(frozen=True)
class Token:
    text: str
    #: Empty for a pattern's wider tokens.
    colour: str = ""
    is_dark: bool = False


def attribute_tokens(attribute: Attribute) -> dict[str, Token]:
    """Every token of a marker, `X` last."""
    tokens = {}
    for place, text in enumerate(attribute.tokens):
        if attribute.is_category:
            tokens[text] = Token(text, LEVEL_COLOURS[(place - 1) % len(LEVEL_COLOURS)] if place else _OTHER)
        else:
            height = place / (len(attribute.tokens) - 1)
            channels = (np.interp(height, np.linspace(0, 1, len(_RAMP)), channel) for channel in _RAMP.T)
            tokens[text] = Token(text, "#" + bytes(map(round, channels)).hex(), height > 0.55)
    return {**tokens, "X": Token("X", _ABSENT)}


class Palette:
    def __init__(self, grid: Grid) -> None:
        self.names = grid.names
        self.bins = [0 if attribute.is_category else len(attribute.tokens) for attribute in grid.attributes]
        self.by_attribute = list(map(attribute_tokens, grid.attributes))

    def __call__(self, pattern: str) -> list[Token]:
        own = zip(self.by_attribute, split_tokens(pattern), strict=True)
        return [tokens.get(text, Token(text)) for tokens, text in own]


def brief_range(attribute: Attribute, bands: tuple[int, ...]) -> str:
    """Consecutive bands, by their upper end alone, since they are shown side by side. Empty with groups."""
    if bands == (MISSING,):
        return "missing"
    if attribute.is_category:
        return attribute.levels[bands[0] - 2] if bands[0] > 1 else "another value"
    if not attribute.edges:
        return ""
    edges = _brief_edges(attribute.edges)
    return f"≤ {edges[bands[-1] - 1]}" if bands[-1] <= len(edges) else f"> {edges[bands[0] - 2]}"


def full_range(attribute: Attribute, bands: tuple[int, ...]) -> str:
    """As `brief_range`, with both ends of a range that has two."""
    brief = brief_range(attribute, bands)
    if attribute.edges and 1 < bands[0] <= bands[-1] <= len(attribute.edges):
        return f"> {_brief_edges(attribute.edges)[bands[0] - 2]}, {brief}"
    return brief


def brief_value(text: str) -> str:
    """Without a midnight or a long fraction."""
    return f"{float(text):.6g}" if re.fullmatch(r"-?\d{1,5}\.\d{5,}", text) else text.removesuffix(" 00:00:00")


def _brief_edges(edges: tuple[str, ...]) -> list[str]:
    """In brief, unless that would make two of them look equal."""
    brief = list(map(brief_value, edges))
    return brief if len(set(brief)) == len(set(edges)) else list(edges)
