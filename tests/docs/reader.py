"""A reader who follows a page of the manual: writes each file that it shows, and types each command."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from tests.support.manual import code_blocks

_FILE_NAME = re.compile(r"(?:--|#) ((?:models|macros)/\S+|dbt_project\.yml|profiles\.yml)\n")


def type_in(line, sandbox):
    """Returns what a `quartiles` command or `dbt show` printed."""
    program, *arguments = shlex.split(line, comments=True)
    if program == "dbt" and arguments[0] != "show":
        assert sandbox.dbt(*arguments).success, line
        return ""
    quick = program == "quartiles" and os.environ.get("TEST_EXECUTABLE")
    command = [quick or Path(sys.executable).with_name(program), *arguments]
    done = subprocess.run(command, cwd=sandbox.dir, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def follow(page, sandbox):
    """Returns what each command printed. A `text` block must be what the command before it printed."""
    printed = []
    for language, block in code_blocks(page):
        if path := _FILE_NAME.match(block):
            sandbox.write(path[1], block[path.end() :])
        elif language == "console":
            printed += [type_in(line.removeprefix("$ "), sandbox) for line in block.splitlines()]
        elif language == "text":
            assert_shown(block, printed[-1])
    return printed


def assert_shown(block, output):
    """Every line of `block` is in `output`. A line of dots stands for those that the page leaves out."""
    shown = [line.strip() for line in block.splitlines() if line.strip() != "..."]
    assert [line for line in shown if line not in output] == [], output
