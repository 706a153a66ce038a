"""The paper's merge: join the two nearest patterns whose union is a pattern, until one is left.

Nearest means by marker distance, then by the distance between means. Empty cells take part, so every level of the
tree tiles the grid.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, pairwise, product
from math import prod

import numpy as np

from quartiles.analysis.axes import Axis, Box, Span, cube, make_axes, with_span
from quartiles.analysis.cells import Floats
from quartiles.analysis.distance import token_distance
from quartiles.analysis.space import Space
from quartiles.analysis.tiling import MergeStep, Tiling

#: The tree starts from at most this many patterns: six attributes in quartiles.
MAX_LEAVES = 4096
#: The cuts of all attributes share the bits of one integer.
_MAX_CUTS = 62


def bottom_up_tiling(space: Space, k: int) -> Tiling:
    forest = _Forest(space, _starting_axes(space))
    forest.join_all()
    nodes = forest.nodes
    leaves = (len(nodes) + 1) // 2
    tree = tuple(
        MergeStep(nodes[node.parts[0]].pattern, nodes[node.parts[1]].pattern, node.pattern, node.height, node.rows)
        for node in nodes[leaves:]
    )
    made = leaves + max(leaves - k, 0)
    joined_at = {part: node.height for node in nodes[made:] for part in node.parts}
    kept = {part: max(height - nodes[part].height, 0) for part, height in joined_at.items() if part < made}
    if not kept:
        return Tiling((nodes[-1].pattern,), "bottom-up", (None,), tree)
    return Tiling(tuple(nodes[part].pattern for part in kept), "bottom-up", tuple(kept.values()), tree)


def _starting_axes(space: Space) -> list[Axis]:
    """While the grid is too large, join the nearest two bins of one attribute in every cluster at once."""
    margins = space.margins(np.arange(len(space.rows)))
    axes = [axis.in_ranges() for axis in make_axes(space, margins)]

    def steps(position: int) -> Iterator[tuple[float, float, int, int]]:
        axis = axes[position]
        for left, right in pairwise((unit,) for unit in axis.whole):
            if _joinable(axis, left, right):
                gap = _gap(*(axis.covers(span) @ margins[position] for span in (left, right)))
                yield _distance(axis, left, right, space.weights[position]), gap, position, left[0]

    while prod(len(a.units) for a in axes) > MAX_LEAVES or sum(len(a.units) - 1 for a in axes) > _MAX_CUTS:
        *_, position, unit = min(step for position in range(len(axes)) for step in steps(position))
        units = axes[position].units
        axes[position] = replace(
            axes[position], units=(*units[:unit], units[unit] + units[unit + 1], *units[unit + 2 :])
        )
    return axes


def _joinable(axis: Axis, left: Span, right: Span) -> bool:
    return axis.kind == "ranges" or left + right in axis.spans


def _distance(axis: Axis, left: Span, right: Span, weight: float) -> float:
    """Rounded, so that equal distances tie."""
    return float(f"{weight * token_distance(axis.attribute, axis.codes(left), axis.codes(right)):.12g}")


def _gap(left: Floats, right: Floats) -> float:
    """The squared distance between two means. An empty pattern is next to any other."""
    if not (left[0] and right[0]):
        return 0.0
    difference = left[1:] / left[0] - right[1:] / right[0]
    return float(difference @ difference)


@dataclass(frozen=True)
class _Node:
    box: Box
    pattern: str
    moments: Floats
    height: float
    parts: tuple[int, ...]

    @property
    def rows(self) -> int:
        return round(self.moments[0])


class _Forest:
    """The patterns made so far, and a queue of the pairs that could be joined."""

    def __init__(self, space: Space, axes: Sequence[Axis]) -> None:
        self.axes, weights = axes, space.weights.tolist()
        self.cube = cube(space, axes, np.arange(len(space.rows)))
        self.token = cache(lambda position, span: axes[position].token(span))
        self.distance = cache(lambda i, left, right: _distance(axes[i], left, right, weights[i]))
        self.first_bits = [0, *accumulate(len(axis.units) - 1 for axis in axes)]
        self.nodes: list[_Node] = []
        self.queue: list[tuple[float, float, int, int, int]] = []
        #: The latest node with a face, by attribute, the box's other spans, and the cut that the face lies on.
        self.lower_faces: dict[tuple[int, Box, int], int] = {}
        self.upper_faces: dict[tuple[int, Box, int], int] = {}
        size = 2 * prod(len(axis.units) for axis in axes)
        self.alive = np.zeros(size, dtype=bool)
        #: For each node, a bit for each cut that it crosses, and for each that it lies above.
        self.crosses, self.above = np.zeros((2, size), dtype=np.int64)
        for box in product(*([(unit,) for unit in axis.whole] for axis in axes)):
            self._add(box, 0.0, ())

    def join_all(self) -> None:
        while self.queue:
            distance, _, left, right, position = heapq.heappop(self.queue)
            if not (self.alive[left] and self.alive[right]):
                continue
            box = self.nodes[left].box
            box = with_span(box, position, box[position] + self.nodes[right].box[position])
            self.alive[[left, right]] = False
            if self._leaves_a_way_up(box):
                self._add(box, distance, (left, right))
            else:
                self.alive[[left, right]] = True

    def _add(self, box: Box, height: float, parts: tuple[int, ...]) -> None:
        number = len(self.nodes)
        slots = (
            slice(None) if len(span) == len(axis.units) else slice(span[0], span[-1] + 1)
            for axis, span in zip(self.axes, box, strict=True)
        )
        moments = self.cube[(slice(None), *slots)].reshape(len(self.cube), -1).sum(axis=1)
        pattern = "".join(self.token(position, span) for position, span in enumerate(box))
        self.nodes.append(_Node(box, pattern, moments, height, parts))
        self.alive[number] = True
        self.crosses[number], self.above[number] = self._bits(box)
        for position, span in enumerate(box):
            rest = with_span(box, position, ())
            lower, upper = (position, rest, span[0]), (position, rest, span[-1] + 1)
            self.lower_faces[lower] = self.upper_faces[upper] = number
            self._offer(self.upper_faces.get(lower), number, position)
            self._offer(number, self.lower_faces.get(upper), position)

    def _offer(self, left: int | None, right: int | None, position: int) -> None:
        if left is None or right is None or not (self.alive[left] and self.alive[right]):
            return
        first, second = self.nodes[left], self.nodes[right]
        spans = first.box[position], second.box[position]
        if _joinable(self.axes[position], *spans):
            gap = _gap(first.moments, second.moments)
            heapq.heappush(self.queue, (self.distance(position, *spans), gap, left, right, position))

    def _bits(self, box: Box) -> tuple[int, int]:
        crosses = above = 0
        for first_bit, span in zip(self.first_bits, box, strict=False):
            crosses |= ((1 << span[-1]) - (1 << span[0])) << first_bit
            above |= ((1 << span[0]) - 1) << first_bit
        return crosses, above

    def _leaves_a_way_up(self, box: Box) -> bool:
        """Whether clean cuts can still isolate `box`. If not, patterns interlock, and could never all be joined."""
        own_crosses, own_above = self._bits(box)
        crosses, sides = self.crosses[self.alive], self.above[self.alive] ^ own_above
        while len(crosses):
            unparted = (sides & ~(np.bitwise_or.reduce(crosses) | own_crosses)) == 0
            if unparted.all():
                return False
            crosses, sides = crosses[unparted], sides[unparted]
        return True
