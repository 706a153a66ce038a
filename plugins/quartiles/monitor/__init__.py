"""The monitor: pure functions from counts to verdicts. docs/monitor.md explains the method."""
