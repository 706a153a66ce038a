"""The expectations. Each sets a limit on what the monitor measured, in the frame of `read_measures`."""

from collections.abc import Iterable
from typing import ClassVar

import numpy as np
import pandas as pd
from great_expectations.compatibility import pydantic

from quartiles.core.grid import Attribute, Grid
from quartiles.core.regions import split_tokens
from quartiles.core.words import count_of
from quartiles.errors import InputError
from quartiles.expectations.base import Outcome, SegmentationExpectation
from quartiles.monitor.constants import DEFAULTS
from quartiles.monitor.measures import has_drifted, pattern_rows

#: How many markers a result names.
LISTED = 10


class ExpectBoundariesToFitRecentData(SegmentationExpectation):
    """Expect the share of recent values below each boundary to be within `max_drift` of what it was at the fit."""

    max_drift: float = pydantic.Field(default=DEFAULTS.drift, ge=0, le=1)
    attributes: list[str] | None = pydantic.Field(default=None, min_items=1)
    success_keys: ClassVar[tuple[str, ...]] = ("max_drift", "attributes")

    def sentence(self) -> str:
        return f"{_boundaries_of(self.attributes)} split recent data as at the fit, to {self.max_drift * 100:g} points."

    def _judge(self, frame: pd.DataFrame) -> Outcome:
        own = _attributes(frame, self.attributes).sort_values("drift", ascending=False)
        is_over, is_off = own["drift"] > self.max_drift, has_drifted(own, self.max_drift)
        excuses = [
            " (too few rows to tell)" if is_chance else " (a recluster would not mend it yet)"
            for is_chance in own["drift"] <= own["chance_drift"]
        ]
        words = [
            f"{name} {drift * 100:.1f} points" + excuse * (over and not off)
            for name, drift, over, off, excuse in zip(own.index, own["drift"], is_over, is_off, excuses, strict=True)
        ]
        details = {"drift": own["drift"].to_dict(), "unexpected": own.index[is_off].tolist()}
        return Outcome(not is_off.any(), float(own["drift"].max()), ", ".join(words), details)


class ExpectBoundariesToMoveLittle(SegmentationExpectation):
    """Expect no boundary to lie more than `max_move` interquartile ranges from where the version before had it."""

    max_move: float = pydantic.Field(default=0.5, ge=0)
    attributes: list[str] | None = pydantic.Field(default=None, min_items=1)
    success_keys: ClassVar[tuple[str, ...]] = ("max_move", "attributes")

    def sentence(self) -> str:
        return (
            f"{_boundaries_of(self.attributes)} moved at most {self.max_move:g} interquartile ranges "
            "from the version before."
        )

    def _judge(self, frame: pd.DataFrame) -> Outcome:
        moves = _attributes(frame, self.attributes)["move"].dropna().sort_values(ascending=False)
        if moves.empty:
            return Outcome(True, None, "no earlier boundaries to compare with")
        words = ", ".join(
            f"{name} {move:.3g}" if move < np.inf else f"{name} without bound" for name, move in moves.items()
        )
        finite = moves.clip(upper=np.finfo(float).max)  # JSON has no infinity
        details = {"move": finite.to_dict(), "unexpected": moves.index[moves > self.max_move].tolist()}
        return Outcome(moves.max() <= self.max_move, float(finite.max()), words, details)


class ExpectInvalidCombinationsToStayEmpty(SegmentationExpectation):
    """Expect at most `max_rows` recent rows in the fit's strong invalid combinations; by default, what chance gives."""

    max_rows: int | None = pydantic.Field(default=None, ge=0)
    success_keys: ClassVar[tuple[str, ...]] = ("max_rows",)

    def sentence(self) -> str:
        limit = (
            "no more recent rows than chance explains"
            if self.max_rows is None
            else f"at most {count_of(self.max_rows, 'row')}"
        )
        return f"The strong invalid combinations of the fit hold {limit}."

    def _judge(self, frame: pd.DataFrame) -> Outcome:
        whole, clusters = _of_kind(frame, "segmentation").iloc[0], _of_kind(frame, "cluster")
        rows, chance = int(whole["invalid_rows"]), int(whole["chance_rows"])
        held = clusters["invalid_rows"][clusters["invalid_rows"] > 0].sort_values(ascending=False).astype(int)
        words = count_of(rows, "row")
        words += f": {_some(f'{size:,} in {marker}' for marker, size in held.items())}" if rows else ""
        if self.max_rows is not None:
            success = rows <= self.max_rows
        elif rows <= chance and clusters["is_filled"].any():
            success, words = False, f"{words}; too many in one place for chance"
        else:
            success, words = rows <= chance, words + f"; chance explains up to {chance:,}" * (rows > 0)
        return Outcome(success, rows, words, {"rows": held.head(LISTED).to_dict(), "chance_rows": chance})


class ExpectInvalidCombinationsToHoldSteady(SegmentationExpectation):
    """Expect at most `max_filled` combinations to have left the fit's invalid ones, and `max_emptied` to join."""

    max_filled: int = pydantic.Field(default=0, ge=0)
    max_emptied: int = pydantic.Field(default=0, ge=0)
    success_keys: ClassVar[tuple[str, ...]] = ("max_filled", "max_emptied")

    def sentence(self) -> str:
        return (
            f"Since the fit, at most {self.max_filled:,} strong invalid combinations have filled, "
            f"and at most {self.max_emptied:,} clusters have emptied."
        )

    def _judge(self, frame: pd.DataFrame) -> Outcome:
        clusters = _of_kind(frame, "cluster")
        found = {change: clusters.index[clusters[f"is_{change}"]].tolist() for change in ("filled", "emptied")}
        return Outcome(
            len(found["filled"]) <= self.max_filled and len(found["emptied"]) <= self.max_emptied,
            {change: len(markers) for change, markers in found.items()},
            "; ".join(f"{len(own):,} {change}" + f": {_some(own)}" * bool(own) for change, own in found.items()),
            {change: markers[:LISTED] for change, markers in found.items()},
        )


class ExpectClusterShareToBeBetween(SegmentationExpectation):
    """Expect a marker or pattern to hold from `min_share` to `max_share` of the recent rows."""

    pattern: str
    min_share: float = pydantic.Field(default=0, ge=0, le=1)
    max_share: float = pydantic.Field(default=1, ge=0, le=1)
    success_keys: ClassVar[tuple[str, ...]] = ("pattern", "min_share", "max_share")

    @pydantic.root_validator(skip_on_failure=True)
    def _check_limits(cls, values: dict) -> dict:
        split_tokens(values["pattern"])
        if values["min_share"] > values["max_share"] or (values["min_share"], values["max_share"]) == (0, 1):
            raise ValueError("Give a min_share above 0 or a max_share below 1, with min_share at most max_share.")
        return values

    def sentence(self) -> str:
        return f"{self.pattern} holds {self.min_share * 100:g}% to {self.max_share * 100:g}% of the recent rows."

    def _judge(self, frame: pd.DataFrame) -> Outcome:
        whole = _of_kind(frame, "segmentation")["rows"]
        total, tokens = int(whole.iloc[0]), _of_kind(frame, "attribute")["tokens"]
        grid = Grid(
            whole.index[0], 0, tuple(Attribute(str(name), tuple(own.split()), ()) for name, own in tokens.items())
        )
        least, most = pattern_rows(
            grid, self.pattern, _of_kind(frame, "pair")["rows"], _of_kind(frame, "cluster")["rows"]
        )
        if not total:
            return Outcome(False, None, "no recent rows")
        low, high = least / total, most / total
        success = self.min_share <= low and high <= self.max_share
        if not success and low <= self.max_share and high >= self.min_share:
            raise InputError(
                f"{self.pattern} holds between {low:.2%} and {high:.2%} of the recent rows, and the counts cannot say "
                "more: a batch lists only its largest clusters. Add the pattern to the definition's 'watch'."
            )
        return Outcome(success, low, f"{low:.2%}, or {least:,} of {count_of(total, 'row')}", {"rows": least})


def _of_kind(frame: pd.DataFrame, kind: str) -> pd.DataFrame:
    return frame[frame["kind"] == kind].set_index("name")


def _attributes(frame: pd.DataFrame, names: list[str] | None) -> pd.DataFrame:
    own = _of_kind(frame, "attribute")
    if unknown := [name for name in names or () if name not in own.index]:
        raise InputError(f"The segmentation has no attribute {unknown[0]!r}. It has {', '.join(own.index)}.")
    return own[own.index.isin(names)] if names else own


def _boundaries_of(names: list[str] | None) -> str:
    return f"The boundaries of {', '.join(names)}" if names else "The boundaries"


def _some(items: Iterable[str]) -> str:
    listed = list(items)
    return ", ".join(listed[:LISTED]) + f" and {len(listed) - LISTED:,} more" * (len(listed) > LISTED)
