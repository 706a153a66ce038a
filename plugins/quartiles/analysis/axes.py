"""The tokens that a segment may have on each attribute, and how they split.

A *unit* is a set of bins that is never split. A *span* is a tuple of units, which one token of a pattern names. A
*box* is a span for each attribute, which a pattern names.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import comb, prod
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from quartiles.analysis.cells import Floats, Integers
from quartiles.analysis.space import Space
from quartiles.core.grid import Attribute
from quartiles.core.regions import narrowest_token

Span = tuple[int, ...]
Box = tuple[Span, ...]

#: A category with up to this many levels splits into any two sets. A larger one is put in order, and cut in ranges.
MAX_FREE_LEVELS = 6


@dataclass(frozen=True)
class Axis:
    attribute: Attribute
    #: The codes of each unit.
    units: tuple[tuple[int, ...], ...]
    kind: Literal["halves", "ranges", "sets"] = "ranges"

    @property
    def whole(self) -> Span:
        return tuple(range(len(self.units)))

    def uncut(self) -> "Axis":
        return Axis(self.attribute, (self.codes(self.whole),))

    def in_ranges(self) -> "Axis":
        return replace(self, kind="ranges") if self.kind == "sets" else self

    def codes(self, span: Span) -> tuple[int, ...]:
        return tuple(code for unit in span for code in self.units[unit])

    def token(self, span: Span) -> str:
        if span == self.whole:
            return "F"
        return narrowest_token(self.attribute, {self.attribute.tokens[code] for code in self.codes(span)})

    def covers(self, span: Span) -> NDArray[np.bool_]:
        """By code, whether the span's token covers it. Only `F` covers `X`."""
        covered = np.full(len(self.attribute.tokens) + 1, span == self.whole)
        covered[list(self.codes(span))] = True
        return covered

    def splits(self, span: Span) -> list[tuple[Span, Span]]:
        if self.kind == "sets":
            rights = [right for size in range(1, len(span)) for right in combinations(span[1:], size)]
            return [(tuple(unit for unit in span if unit not in right), right) for right in rights]
        pairs = [(span[:cut], span[cut:]) for cut in range(1, len(span))]
        if self.kind == "halves":
            return [(left, right) for left, right in pairs if len(self.codes(left)) == len(self.codes(right))]
        return pairs

    @cached_property
    def spans(self) -> tuple[Span, ...]:
        """Every span that splits lead to, widest first."""
        found = level = {self.whole}
        while level:
            level = {part for span in level for split in self.splits(span) for part in split} - found
            found = found | level
        return tuple(sorted(found, key=lambda span: (-len(span), span)))

    @property
    def counts(self) -> tuple[int, int]:
        """How many spans and splits there are, without listing them."""
        n = len(self.units)
        if self.kind == "sets":
            return 2**n - 1, (3**n + 1) // 2 - 2**n
        return (2 * n - 1, n - 1) if self.kind == "halves" else (comb(n + 1, 2), comb(n + 1, 3))

    @cached_property
    def slots(self) -> Integers:
        """By code, the place along a cube: its unit, and for `X` one more place, unless the axis is uncut."""
        slots = np.full(len(self.attribute.tokens) + 1, len(self.units) if len(self.units) > 1 else 0)
        for unit, codes in enumerate(self.units):
            slots[list(codes)] = unit
        return slots

    @cached_property
    def span_slots(self) -> Floats:
        """By span and slot, 1 where the span holds the slot."""
        member = np.zeros((len(self.spans), self.slots[-1] + 1))
        for row, span in zip(member, self.spans, strict=True):
            row[self.slots[self.covers(span)]] = 1
        return member


def make_axes(space: Space, margins: Sequence[Floats]) -> list[Axis]:
    """An axis for each attribute. One with no weight, or with all its values in one bin, is never cut."""
    axes = []
    for attribute, weight, margin in zip(space.grid.attributes, space.weights, margins, strict=True):
        codes = range(len(attribute.tokens))
        populated = [code for code in codes if margin[code, 0]]
        if not weight or len(populated) < 2:
            axes.append(Axis(attribute, (tuple(codes),)))
        elif attribute.is_category:
            axes.append(_category_axis(attribute, populated, margin[populated]))
        elif attribute.tokens[0] == "Q1":
            axes.append(Axis(attribute, tuple((code,) for code in codes), "halves"))
        else:
            # An empty bin goes with the populated one below it.
            starts = [0, *populated[1:], len(codes)]
            axes.append(Axis(attribute, tuple(tuple(codes[starts[i] : starts[i + 1]]) for i in range(len(populated)))))
    return axes


def _category_axis(attribute: Attribute, populated: list[int], moments: Floats) -> Axis:
    """Levels in the order of their means along the direction in which those differ most."""
    rows, sums = moments[:, :1], moments[:, 1:]
    direction = np.linalg.svd(sums / np.sqrt(rows), full_matrices=False)[2][0]
    direction *= np.sign(direction[np.abs(direction).argmax()])
    empty = tuple(code for code in range(len(attribute.tokens)) if code not in populated)
    # Levels without rows, C0 as a rule, go with the smallest.
    units = [(populated[i], *(empty if i == rows.argmin() else ())) for i in np.argsort(sums / rows @ direction)]
    return Axis(attribute, tuple(units), "sets" if len(units) <= MAX_FREE_LEVELS else "ranges")


def whole_box(axes: Sequence[Axis]) -> Box:
    return tuple(axis.whole for axis in axes)


def with_span(box: Box, position: int, span: Span) -> Box:
    return (*box[:position], span, *box[position + 1 :])


def box_pattern(axes: Sequence[Axis], box: Box) -> str:
    return "".join(axis.token(span) for axis, span in zip(axes, box, strict=True))


def box_count(axes: Sequence[Axis]) -> int:
    return prod(axis.counts[0] for axis in axes)


def cube(space: Space, axes: Sequence[Axis], index: Integers) -> Floats:
    """The moments of the clusters in `index`, by the slot of each axis."""
    shape = [int(axis.slots[-1]) + 1 for axis in axes]
    totals = np.zeros((space.width, prod(shape)))
    for codes, moments in space.chunks(index):
        places = np.ravel_multi_index([axis.slots[codes[:, i]] for i, axis in enumerate(axes)], shape)
        for total, column in zip(totals, moments.T, strict=True):
            np.add.at(total, places, column)
    return totals.reshape(space.width, *shape)


def box_totals(axes: Sequence[Axis], values: Floats) -> Floats:
    """From one moment by slot, that moment for every box, indexed by each axis's `spans`."""
    for axis in axes:
        values = np.tensordot(values, axis.span_slots, axes=(0, 1))
    return values
