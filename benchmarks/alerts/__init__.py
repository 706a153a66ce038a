"""The benchmark of the monitor. Run it as `python -m benchmarks.alerts`."""
