"""How tokens look: their colours, and their ranges in brief."""

import re
from dataclasses import dataclass

import numpy as np

from quartiles.core.grid import MISSING, Attribute, Grid
from quartiles.core.regions import split_tokens

#: From the lowest bin to the highest. Red is kept for alerts.
_RAMP = np.array([(214, 230, 244), (143, 186, 222), (62, 126, 186), (23, 61, 112)])
_LEVELS = ("#8fc7b5", "#e9c46a", "#b6a6d9", "#f0a97e", "#9cc3e6", "#c9d684", "#e3a9c4", "#c4ad94")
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
            tokens[text] = Token(text, _LEVELS[(place - 1) % len(_LEVELS)] if place else _OTHER)
        else:
            height = place / (len(attribute.tokens) - 1)
            channels = (np.interp(height, np.linspace(0, 1, len(_RAMP)), channel) for channel in _RAMP.T)
            tokens[text] = Token(text, "#" + bytes(map(round, channels)).hex(), height > 0.55)
    return {**tokens, "X": Token("X", _ABSENT)}


class Palette:
    def __init__(self, grid: Grid) -> None:
        self.names = grid.names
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


def _brief_edges(edges: tuple[str, ...]) -> list[str]:
    """Without midnights and long fractions, unless that would make two of them look equal."""
    brief = [
        f"{float(edge):.6g}" if re.fullmatch(r"-?\d{1,5}\.\d{5,}", edge) else edge.removesuffix(" 00:00:00")
        for edge in edges
    ]
    return brief if len(set(brief)) == len(set(edges)) else list(edges)
