"""Numbers and times, as the page writes them."""

from datetime import datetime

from quartiles.core.alerts import batch_text


def number(value: float) -> str:
    """Whole from 10 up; below that, with two digits."""
    if abs(value) >= 9.95 or value == int(value):
        return f"{value:,.0f}"
    return f"{value:.2g}" if abs(value) >= 0.01 else "< 0.01"


def percent(share: float) -> str:
    if 0 < share < 0.0001:
        return "< 0.01%"
    return f"{share:.2%}" if 0 < share < 0.01 else f"{share:.1%}"


def batch(time: datetime) -> str:
    return batch_text(time).replace("T", " ").removesuffix(":00")
