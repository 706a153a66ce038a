"""Segments and alerts for pandas. The dbt package's own macros do the work, on a DuckDB in memory."""
