"""What the monitor finds in a batch. A finding holds all that is needed to test it again, and is stored as JSON."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any, Literal

from quartiles.core.alerts import Kind, Severity
from quartiles.core.record import Slice
from quartiles.core.regions import Region

#: `unknown` is a batch that cannot tell: it is empty, too small, a holiday, or counted under other boundaries.
State = Literal["wrong", "right", "unknown"]


@dataclass(frozen=True)
class Selection:
    """Some of a batch's rows: those in `region` or one of `others`, that meet `condition`, within `where`."""

    region: Region = field(default_factory=Region)
    #: More regions on the same attributes. None of them overlap.
    others: tuple[Region, ...] = ()
    #: One of `record.CONDITIONS` on one attribute; `less` on two, where the first is below the second; or `repeated`,
    #: which is every copy of a row but the first. The region then holds all such rows, and adds nothing to the query.
    condition: str | None = None
    attributes: tuple[str, ...] = ()
    where: Slice | None = None

    @property
    def needs_version(self) -> bool:
        """Whether the rows are others under other boundaries."""
        if self.condition:
            return self.condition not in ("missing", "zero", "negative", "less", "repeated")
        return bool(self.region.spans)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Selection":
        region, *others = (
            Region(tuple((name, tuple(bands)) for name, bands in own["spans"]))
            for own in (stored["region"], *stored["others"])
        )
        where = Slice(*stored["where"]) if stored["where"] else None
        return cls(region, tuple(others), stored["condition"], tuple(stored["attributes"]), where)


@dataclass(frozen=True)
class Figure:
    """One number that is measured in every batch, such as the share of some rows or the mean of their scores."""

    measure: str
    rows: Selection = Selection()

    @property
    def needs_version(self) -> bool:
        return self.measure not in ("rows", "share") or self.rows.needs_version


@dataclass(frozen=True)
class Expectation:
    """What a figure should have been when its finding was made. Later batches are held to it."""

    figure: Figure
    #: Its usual value at each place in the calendar's cycle, or one value for all.
    usual: tuple[float, ...] = (0.0,)
    #: The value that was found, and how far it lay from the usual one.
    found: float = 0.0
    change: float = 0.0
    #: The standard deviation of an ordinary batch's error, as a multiple of what sampling alone gives.
    dispersion: float = 1.0
    #: The usual share of the finding's rows in the batch.
    share: float = 0.0
    #: For a figure of values: the attribute that it is about, and the one that that follows most closely.
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Finding:
    """One cause in one batch."""

    kind: Kind
    severity: Severity
    #: Its first line is under 100 characters, and says what happened and where. More lines may follow.
    label: str
    #: The version of the boundaries that `rows` speaks of.
    version: int
    rows: Selection
    #: How many of those rows the batch has, and how many its history led one to expect.
    observed: int
    expected: float
    expectation: Expectation
    #: The slice that holds the misplaced rows, if one does.
    where: Slice | None = None
    #: About how many rows are wrong, extra or lost: the harm.
    misplaced: float = 0.0
    #: The evidence, as a multiple of what it takes to alert.
    score: float = 1.0
    #: What the cause disturbs: `size`, `repeats`, `missing:NAME` and `values:NAME`. Empty for drift and the policies.
    topics: tuple[str, ...] = ()
    state: State = "wrong"

    @property
    def headline(self) -> str:
        return self.label.partition("\n")[0]

    @property
    def has_stopped(self) -> bool:
        """Whether a feed or a slice sent nothing, which only a person may accept."""
        return self.kind == "volume" and not self.observed

    @property
    def needs_version(self) -> bool:
        """Whether it can be tested only on a batch that is counted under its own version of the boundaries."""
        return self.rows.needs_version or self.expectation.figure.needs_version

    @classmethod
    def of_region(
        cls, kind: Kind, severity: Severity, version: int, region: Region, observed: int, expected: float, rows: int
    ) -> "Finding":
        """For an alert that format 1 stored, which had only a region and its rows in a batch of `rows`."""
        selection, scale = Selection(region), max(rows, 1) if region.spans else 1
        figure = Figure("share" if region.spans else "rows", selection)
        usual, found = expected / scale, observed / scale
        expectation = Expectation(figure, (usual,), found, found - usual, share=expected / max(rows, 1))
        topics = tuple(f"{'missing' if bands == (0,) else 'values'}:{name}" for name, bands in region.spans)
        is_learned = severity != "info" and kind != "watched"
        topics = (topics or ("size",)) if is_learned else ()
        misplaced = abs(observed - expected)
        return cls(
            kind, severity, "", version, selection, observed, expected, expectation, None, misplaced, 1.0, topics
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Finding":
        held = stored["expectation"]
        figure = Figure(held["figure"]["measure"], Selection.from_json(held["figure"]["rows"]))
        parts = {
            "rows": Selection.from_json(stored["rows"]),
            "expectation": Expectation(
                **{**held, "figure": figure, "usual": tuple(held["usual"]), "names": tuple(held["names"])}
            ),
            "where": Slice(*stored["where"]) if stored["where"] else None,
            "topics": tuple(stored["topics"]),
        }
        return cls(**{**stored, **parts})


@dataclass(frozen=True)
class Incident:
    """An alert's life, as the detectors need it: its batches are no part of the baseline of what it disturbs."""

    #: The finding that opened it.
    finding: Finding
    #: Its first batch, and the batch in which it was resolved or accepted; None while it is open.
    opened: datetime
    ended: datetime | None = None
    #: Once it is accepted, its own batches are the baseline, in place of those before it.
    is_accepted: bool = False
