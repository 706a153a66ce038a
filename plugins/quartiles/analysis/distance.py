"""The paper's distance between markers, extended to patterns and to every grain."""

from collections.abc import Collection, Mapping

from quartiles.analysis.options import attribute_weights
from quartiles.core.grid import Attribute, Grid
from quartiles.core.regions import pattern_tokens

#: Tokens without an order, a category's and `X`, are as far apart as two halves.
UNORDERED = 2.0


def marker_distance(grid: Grid, first: str, second: str, weights: Mapping[str, float] | None = None) -> float:
    """The weighted sum, over attributes, of the distance between two markers' or patterns' tokens, in quartiles."""
    total = 0.0
    tokens = zip(grid.attributes, pattern_tokens(grid, first), pattern_tokens(grid, second), strict=True)
    for weight, (attribute, *sides) in zip(attribute_weights(grid, weights), tokens, strict=True):
        left, right = ([attribute.tokens.index(token) for token in side if token != "X"] for side in sides)
        total += weight * token_distance(attribute, left, right)
    return float(total)


def token_distance(attribute: Attribute, left: Collection[int], right: Collection[int]) -> float:
    """Between two sets of codes: the farthest that a bin of either lies from the other set."""
    if set(left) == set(right):
        return 0.0
    if attribute.is_category or not left or not right:
        return UNORDERED
    return max(abs(min(left) - min(right)), abs(max(left) - max(right))) * 4 / len(attribute.tokens)
