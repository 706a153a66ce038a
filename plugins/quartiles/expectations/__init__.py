"""Great Expectations checks on a segmentation. docs/great-expectations.md is the manual.

Importing `quartiles.expectations.types` registers the expectations, and must come before a saved suite is loaded.
"""
