"""The geometry of the flow diagram: segments on the left and on the right, and ribbons between them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from quartiles.core.words import count_of
from quartiles.report.charts import Shape
from quartiles.report.tokens import LEVEL_COLOURS

#: In pixels: the thickness of all ribbons together, and the room between two segments, which keeps their names apart.
THICKNESS, GAP = 200, 36
Link = tuple[str, str]


@dataclass(frozen=True)
class End:
    name: str
    moves: int
    colour: str
    #: In pixels.
    top: float
    height: float


@dataclass(frozen=True)
class Ribbons:
    sources: list[End]
    targets: list[End]
    shapes: list[Shape]
    height: float


def ribbons(moves: Mapping[Link, int]) -> Ribbons:
    """`moves` are by the segment that was left and the one that was entered."""
    names = list(dict.fromkeys(name for link, _ in Counter(moves).most_common() for name in link))
    colours = {name: LEVEL_COLOURS[place % len(LEVEL_COLOURS)] for place, name in enumerate(names)}
    scale = THICKNESS / sum(moves.values())
    sources, starts = _stack(moves, 0, colours, scale)
    targets, ends = _stack(moves, 1, colours, scale)
    shapes = []
    for link, size in moves.items():
        start, end, thickness = starts[link], ends[link], size * scale
        path = (
            f"M0 {start:.1f}C50 {start:.1f} 50 {end:.1f} 100 {end:.1f}v{thickness:.1f}"
            f"C50 {end + thickness:.1f} 50 {start + thickness:.1f} 0 {start + thickness:.1f}z"
        )
        shapes.append(Shape(path, "ribbon", f"{link[0]} to {link[1]}: {count_of(size, 'move')}", colours[link[0]]))
    return Ribbons(sources, targets, shapes, THICKNESS + GAP * max(len(sources), len(targets)))


def _stack(
    moves: Mapping[Link, int], side: int, colours: Mapping[str, str], scale: float
) -> tuple[list[End], dict[Link, float]]:
    """One side's segments from the top down, and where each ribbon meets its segment."""
    names, ends, tops, y = list(colours), [], {}, GAP / 2
    for name in names:
        links = sorted((link for link in moves if link[side] == name), key=lambda link: names.index(link[1 - side]))
        if not links:
            continue
        total = sum(moves[link] for link in links)
        ends.append(End(name, total, colours[name], y, total * scale))
        for link in links:
            tops[link] = y
            y += moves[link] * scale
        y += GAP
    return ends, tops
