"""What every benchmark here needs: a project to run in, a clock, and a way to print."""

import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.engines import ENGINES
from tests.support.sandbox import Sandbox


@contextmanager
def new_sandbox(engine="duckdb"):
    options = {"for_timing": True} if engine in ("trino", "spark") else {}
    with tempfile.TemporaryDirectory() as folder, ENGINES[engine](**options) as started:
        yield Sandbox(Path(folder), **started)


def timed(action, *arguments, **keywords):
    start = time.perf_counter()
    action(*arguments, **keywords)
    return time.perf_counter() - start


def timed_command(sandbox, program, *arguments, check=True):
    """The seconds that a program of this environment takes as a process, in the project's folder."""
    command = [Path(sys.executable).with_name(program), *map(str, arguments)]
    return timed(subprocess.run, command, cwd=sandbox.dir, check=check, capture_output=True)


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_ratio(work, seconds, other, other_seconds, *, as_speed=True):
    ratio = (
        f"{other_seconds / seconds:.1f} times as fast" if as_speed else f"{seconds / other_seconds:.2f} times as long"
    )
    print_row(work, f"{seconds:.2f} s", other, f"{other_seconds:.2f} s", ratio)
