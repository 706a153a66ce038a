"""Binning in exact fractions. It shares nothing with the macros."""

import math
from datetime import date, datetime, timedelta
from fractions import Fraction


def exact(type_, text):
    """A value as a fraction (dates in days, timestamps in microseconds), or None if it is missing."""
    if text is None or text == "NaN":
        return None
    if type_ == "date":
        return Fraction(date.fromisoformat(text).toordinal())
    if type_ == "timestamp":
        return Fraction((datetime.fromisoformat(text) - datetime.min) // timedelta(microseconds=1))
    return Fraction(float(text)) if type_ == "double" else Fraction(text)


def quantiles(values, bins):
    ordered = sorted(value for value in values if value is not None)
    ranks = [Fraction((len(ordered) - 1) * k, bins) for k in range(1, bins)]
    return [
        ordered[math.floor(rank)] + (ordered[math.ceil(rank)] - ordered[math.floor(rank)]) * (rank % 1)
        for rank in ranks
    ]


def token(value, cuts):
    if value is None:
        return "X"
    return {1: "H", 3: "Q", 9: "D"}.get(len(cuts), "B") + str(1 + sum(value > cut for cut in cuts))
