"""Quartile clusters beside other methods. The `compare` extra is imported only when `compare_methods` runs."""
