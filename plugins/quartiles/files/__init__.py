"""The commands that take a file: DuckDB reads it, and the dbt package runs on it in a scratch project."""
