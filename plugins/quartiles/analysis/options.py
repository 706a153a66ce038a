"""Checks on the options that merging and the comparison share."""

import math
from collections.abc import Collection, Mapping
from numbers import Integral, Real

import numpy as np

from quartiles.analysis.cells import Floats
from quartiles.core.grid import Grid
from quartiles.errors import InputError


def check_count(name: str, value: int, least: int = 1) -> None:
    if not isinstance(value, Integral) or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"Unknown {name} {value!r}. Choose from {', '.join(choices)}.")


def check_weights(weights: Mapping[str, float]) -> None:
    for name, weight in weights.items():
        if not isinstance(weight, Real) or not math.isfinite(weight) or weight < 0:
            raise InputError(f"The weight of {name} must be a finite number, 0 or more, not {weight!r}.")


def attribute_weights(grid: Grid, weights: Mapping[str, float] | None) -> Floats:
    """One weight for each attribute: 1 where `weights` names none."""
    weights = weights or {}
    check_weights(weights)
    if unknown := [name for name in weights if name not in grid.names]:
        raise InputError(f"There is a weight for {', '.join(unknown)}, but the attributes are {', '.join(grid.names)}.")
    values = np.array([weights.get(name, 1) for name in grid.names], dtype=float)
    if not values.any():
        raise InputError("Every weight is 0. Give at least one attribute a positive weight.")
    return values
