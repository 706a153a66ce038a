"""Readable, versioned quartile segments, and a monitor of how rows fall into them."""

__version__ = "0.2.0"
