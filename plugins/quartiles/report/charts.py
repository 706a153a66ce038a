"""The geometry of the charts.

A chart is a set of SVG paths in a square of 100 by 100, which the page stretches to the room that it has. Its words
are HTML, placed by percentages. So it needs no script, and fits a phone and a printed page alike.
"""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise

import numpy as np

from quartiles.report.formats import batch, number

_DATE_LABELS = 6
#: In percent, so that two bars do not fill a chart.
_WIDEST_BAR = 9


@dataclass(frozen=True)
class Shape:
    path: str
    #: Classes of the style sheet.
    style: str
    tooltip: str = ""
    colour: str = ""


@dataclass(frozen=True)
class Label:
    #: Percent from the left, or from the top.
    at: float
    text: str


@dataclass(frozen=True)
class Chart:
    shapes: list[Shape]
    across: list[Label]
    up: list[Label]
    #: Upright dashed lines, such as the start of a version.
    rules: list[Label] = field(default_factory=list)


@dataclass(frozen=True)
class Column:
    batch: datetime
    #: From the bottom up, the height of each part by its style.
    parts: Mapping[str, float]
    tooltip: str
    expected: float | None = None


@dataclass(frozen=True)
class Bar:
    """One of the bars that lie down, which the template draws as a table."""

    name: str
    rows: int
    is_marked: bool
    expected: float | None = None


class BatchAxis:
    """Batches side by side, each as wide as the others."""

    def __init__(self, batches: Sequence[datetime]) -> None:
        self.batches = list(batches)
        self.width = 100 / len(batches)

    def left(self, time: datetime) -> float:
        """Where the first batch at or after `time` starts."""
        return self.width * bisect_left(self.batches, time)

    def middle(self, time: datetime) -> float:
        return self.left(time) + self.width / 2

    def labels(self) -> list[Label]:
        step = math.ceil(len(self.batches) / _DATE_LABELS)
        return [Label(self.middle(time), batch(time)) for time in self.batches[step // 2 :: step]]

    def rules(self, starts: Mapping[datetime, str]) -> list[Label]:
        return [Label(self.left(time), text) for time, text in starts.items() if time > self.batches[0]]

    def outline(self, heights: Sequence[float]) -> str:
        """The area under steps of the given heights, which are in percent."""
        steps = (f"V{100 - height:.4g}H{(place + 1) * self.width:.5g}" for place, height in enumerate(heights))
        return f"M0 100{''.join(steps)}V100"


def columns(data: Sequence[Column]) -> Chart:
    """Stacked bars, each with a line across it where a figure was expected."""
    axis = BatchAxis([column.batch for column in data])
    top, up = _count_scale(max(max(sum(column.parts.values()), column.expected or 0) for column in data))
    shapes, width = [], min(axis.width * 0.72, _WIDEST_BAR)
    for place, column in enumerate(data):
        middle, floor = (place + 0.5) * axis.width, 100.0
        for style, value in column.parts.items():
            height = 100 * value / top
            bar = f"M{middle - width / 2:.4g} {floor:.4g}v{-height:.4g}h{width:.3g}v{height:.4g}z"
            shapes.append(Shape(bar, f"bar {style}"))
            floor -= height
        if column.expected is not None:
            level = 100 - 100 * column.expected / top
            shapes.append(Shape(f"M{middle - width * 0.6:.4g} {level:.4g}h{width * 1.2:.3g}", "expected"))
        # The whole height answers the pointer, so that an empty batch has a tooltip too.
        shapes.append(Shape(f"M{place * axis.width:.4g} 0v100h{axis.width:.3g}V0z", "target", column.tooltip))
    return Chart(shapes, axis.labels(), up)


def area(rows: Mapping[datetime, int], versions: Mapping[datetime, str]) -> Chart:
    """The rows of each batch."""
    axis = BatchAxis(list(rows))
    top, up = _count_scale(max(rows.values()))
    outline = axis.outline([100 * size / top for size in rows.values()])
    return Chart([Shape(outline, "area")], axis.labels(), up, axis.rules(versions))


@dataclass(frozen=True)
class Layer:
    name: str
    colour: str
    #: Its share of the rows of each batch, and of those at the fit.
    shares: Sequence[float]
    usual: float


def layers(batches: Sequence[datetime], data: Sequence[Layer]) -> Chart:
    """Shares that add up to one, the first at the bottom, with a dashed line where each ended at the fit."""
    axis = BatchAxis(batches)
    tops = np.cumsum([layer.shares for layer in data], axis=0) * 100
    shapes = [
        Shape(axis.outline(top), "layer", layer.name, layer.colour) for layer, top in zip(data, tops, strict=True)
    ]
    usual_tops = np.cumsum([layer.usual for layer in data])[:-1] * 100
    lines = [Shape(f"M0 {100 - top:.4g}H100", "usual") for top in usual_tops if top < 99.5]
    up = [Label(0, "100%"), Label(50, "50%"), Label(100, "0")]
    return Chart(shapes[::-1] + lines, axis.labels(), up)


@dataclass(frozen=True)
class Point:
    version: int
    value: float
    text: str


def lines(data: Mapping[str, Sequence[Point]]) -> Chart:
    """A line for each boundary, over the versions. The lowest and the highest value label the axis."""
    points = [point for line in data.values() for point in line]
    versions = sorted({point.version for point in points})
    low, high = (extreme(points, key=lambda point: point.value) for extreme in (min, max))
    x = {version: 100 * (place + 0.5) / len(versions) for place, version in enumerate(versions)}
    y = {point: 50 if low.value == high.value else 100 - 100 * _between(point, low, high) for point in points}
    shapes = []
    for name, line in data.items():
        places = [f"{x[point.version]:.4g} {y[point]:.4g}" for point in line]
        shapes += [Shape(f"M{start}L{end}", "line") for start, end in pairwise(places)]
        shapes += [
            Shape(f"M{place}h0", "point", f"Top of {name} in version {point.version}: {point.text}")
            for place, point in zip(places, line, strict=True)
        ]
    across = [Label(x[version], f"v{version}") for version in versions[:: math.ceil(len(versions) / _DATE_LABELS)]]
    return Chart(shapes, across, [Label(y[point], point.text) for point in {low, high}])


def _between(point: Point, low: Point, high: Point) -> float:
    """Halved, so that the difference of two large floats stays finite."""
    return (point.value / 2 - low.value / 2) / (high.value / 2 - low.value / 2)


def _count_scale(largest: float) -> tuple[float, list[Label]]:
    """A top for the axis, with round whole numbers to mark on it."""
    top = max(largest, 1) * 1.05
    power = 10 ** math.floor(math.log10(max(top / 3, 1)))
    step = next(power * factor for factor in (1, 2, 5, 10) if top / (power * factor) < 4)
    return top, [Label(100 - 100 * value / top, number(value)) for value in range(0, math.ceil(top), step)]
