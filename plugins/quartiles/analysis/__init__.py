"""Merging, describing and comparing clusters: pure functions on a grid and small data frames."""
