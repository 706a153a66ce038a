"""Tilings from the top down: the best one by dynamic programming, and a greedy one at any size."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from math import prod

import numpy as np

from quartiles.analysis.axes import (
    Axis,
    Box,
    Span,
    box_count,
    box_pattern,
    box_totals,
    cube,
    make_axes,
    whole_box,
    with_span,
)
from quartiles.analysis.cells import Floats, Integers
from quartiles.analysis.space import Space, explained

#: Limits on the exact search: about a second of additions, and 160 MB.
MAX_WORK = 4e8
MAX_TABLE = 2e7
#: What one call of numpy costs, in additions.
_CALL = 5_000
#: A gain below this share of the total variance is rounding.
_NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class MergeStep:
    """One node of the bottom-up tree: `left` and `right` became `pattern`."""

    left: str
    right: str
    pattern: str
    distance: float
    rows: int


@dataclass(frozen=True)
class Tiling:
    patterns: tuple[str, ...]
    #: How they were found: "exact", "greedy" or "bottom-up".
    search: str
    #: From a tree: for each pattern, the height at which it joins another, less that at which it formed.
    lifetimes: tuple[float | None, ...] = ()
    tree: tuple[MergeStep, ...] = ()


def best_tiling(space: Space, k: int) -> Tiling:
    """The best tiling where the search is affordable. Otherwise the greedy one, or a better on its attributes."""
    margins = space.margins(np.arange(len(space.rows)))
    axes = make_axes(space, margins)
    k = min(k, prod(len(axis.units) for axis in axes))
    if _affordable(space, axes, k):
        return Tiling(_exact(space, axes, k), "exact")
    boxes = [leaf.box for leaf in _grow(space, axes, margins, k)]
    cut = [axis if any(box[i] != axis.whole for box in boxes) else axis.uncut() for i, axis in enumerate(axes)]
    if _affordable(space, cut, k):
        return Tiling(_exact(space, cut, k), "greedy")
    return Tiling(tuple(box_pattern(axes, box) for box in boxes), "greedy")


def greedy_tiling(space: Space, k: int) -> Tiling:
    """Make the split that explains most, until there are k segments. A height is a split's share of the variance."""
    margins = space.margins(np.arange(len(space.rows)))
    axes = make_axes(space, margins)
    leaves = _grow(space, axes, margins, k)
    lifetimes = (None if leaf.born is None else max(leaf.born - leaf.gain, 0) / space.total for leaf in leaves)
    return Tiling(tuple(box_pattern(axes, leaf.box) for leaf in leaves), "greedy", tuple(lifetimes))


def _affordable(space: Space, axes: Sequence[Axis], k: int) -> bool:
    boxes = box_count(axes)
    work = boxes * space.width * 10 + sum(
        splits * (boxes // spans * k * k // 2 + _CALL * k) for spans, splits in (axis.counts for axis in axes)
    )
    return work <= MAX_WORK and boxes * k <= MAX_TABLE


def _exact(space: Space, axes: Sequence[Axis], k: int) -> tuple[str, ...]:
    moments = cube(space, axes, np.arange(len(space.rows)))
    rows = box_totals(axes, moments[0])
    places = [{span: place for place, span in enumerate(axis.spans)} for axis in axes]
    # best[n][box] is the most that exactly n + 1 segments explain inside the box.
    best = np.full((k, *rows.shape), -np.inf)
    best[0] = sum(box_totals(axes, sums) ** 2 for sums in moments[1:]) / np.maximum(rows, 1)
    # An empty segment is worth having only on the way to a further split, never as half of a last one.
    populated = np.where(rows > 0, best[0], -np.inf)[None]

    def parts(n: int) -> Floats:
        return populated if n == 1 else best[:n]

    splits = [
        [(place[span], place[left], place[right]) for span in axis.spans for left, right in axis.splits(span)]
        for axis, place in zip(axes, places, strict=True)
    ]
    for n in range(1, k):
        for position, triples in enumerate(splits):
            target, source = np.moveaxis(best[n : n + 1], position + 1, 0), np.moveaxis(parts(n), position + 1, 0)
            for whole, left, right in triples:
                gains = (source[left] + source[right][::-1]).max(axis=0)
                np.maximum(target[whole], gains, out=target[whole])

    def column(table: Floats, box: Box) -> Floats:
        return table.T[tuple(place[span] for place, span in zip(places, box, strict=True))[::-1]]

    def unfold(box: Box, n: int) -> list[Box]:
        if n == 0:
            return [box]
        options = [
            (column(parts(n), left) + column(parts(n), right)[::-1], left, right)
            for left, right in _box_splits(axes, box)
        ]
        gains, left, right = max(options, key=lambda option: option[0].max())
        taken = int(gains.argmax())
        return unfold(left, taken) + unfold(right, n - 1 - taken)

    gains = column(best, whole_box(axes))
    fewest = int(np.argmax(gains >= gains.max() - _NEGLIGIBLE * space.total))
    return tuple(box_pattern(axes, box) for box in unfold(whole_box(axes), fewest))


def _box_splits(axes: Sequence[Axis], box: Box) -> Iterator[tuple[Box, Box]]:
    for position, axis in enumerate(axes):
        for left, right in axis.splits(box[position]):
            yield with_span(box, position, left), with_span(box, position, right)


@dataclass(frozen=True)
class _Leaf:
    box: Box
    index: Integers
    margins: Sequence[Floats]
    #: The gain of the split that made it.
    born: float | None
    #: Its own best split: the gain for each segment added, the attribute and the spans.
    gain: float
    position: int
    pieces: tuple[Span, ...]


def _grow(space: Space, axes: Sequence[Axis], margins: Sequence[Floats], k: int) -> list[_Leaf]:
    heap: list[tuple[float, int, _Leaf]] = []
    arrival = count()

    def add(box: Box, index: Integers, margins: Sequence[Floats], born: float | None, most_pieces: int = 3) -> None:
        before = explained(margins[0].sum(axis=0))
        options = [
            (float(after - before) / (len(pieces) - 1), position, pieces)
            for position, (axis, margin) in enumerate(zip(axes, margins, strict=True))
            for after, pieces in _useful_splits(axis, box[position], margin)
            if len(pieces) <= most_pieces
        ]
        leaf = _Leaf(box, index, margins, born, *max([(0.0, 0, ()), *options], key=lambda option: option[0]))
        heapq.heappush(heap, (-leaf.gain, next(arrival), leaf))

    add(whole_box(axes), np.arange(len(space.rows)), margins, None)
    while len(heap) < k and heap[0][2].gain > _NEGLIGIBLE * space.total:
        leaf = heapq.heappop(heap)[2]
        if len(heap) + len(leaf.pieces) > k:
            add(leaf.box, leaf.index, leaf.margins, leaf.born, most_pieces=2)
            continue
        for span in leaf.pieces:
            index = leaf.index[axes[leaf.position].covers(span)[space.codes[leaf.index, leaf.position]]]
            add(with_span(leaf.box, leaf.position, span), index, space.margins(index), leaf.gain)
    return [leaf for _, _, leaf in heap]


def _useful_splits(axis: Axis, span: Span, margin: Floats) -> Iterator[tuple[float, tuple[Span, ...]]]:
    """The splits that part some rows, each with what its pieces explain."""
    for left, right in axis.splits(span):
        moments = np.array([axis.covers(left), axis.covers(right)]) @ margin
        if moments[:, 0].all():
            yield float(explained(moments).sum()), (left, right)
        elif axis.kind == "halves":
            # Two quartiles can be parted only after the other half, though empty, has a segment of its own.
            empty, other = (right, left) if moments[0, 0] else (left, right)
            yield from ((after, (empty, *pieces)) for after, pieces in _useful_splits(axis, other, margin))
