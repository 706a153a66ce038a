"""The examples of a page under docs/, and the flights that they speak of."""

import re
import shlex
import textwrap
from datetime import datetime
from pathlib import Path

import pandas as pd
from click.testing import CliRunner

from quartiles.cli.main import quartiles
from quartiles.demo.flights import flights_file
from tests.support.sandbox import Sandbox


def flights_project(folder, until):
    """The segmentation `flights`, fitted on the first four weeks of 2013 and run as of `until`."""
    attributes = ["dep_delay", "arr_delay", "air_time", "distance"]
    flights = pd.read_csv(flights_file(), usecols=["year", "month", "day", *attributes])
    sandbox = Sandbox(folder)
    flights = flights[attributes].astype("Int64").assign(flight_date=pd.to_datetime(flights[["year", "month", "day"]]))
    sandbox.load_frame("departures", flights)
    sandbox.define("flights", "departures", attributes=attributes, time="flight_date")
    with sandbox.open("flights") as segmentation:
        segmentation.build(datetime(2013, 1, 29))
        segmentation.run(until)
    return sandbox


def code_blocks(page, in_lists=False):
    """The language and the code of each example, and with `in_lists` of those in numbered steps too."""
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(r"^( *)```(\w*)\n(.*?)^\1```", text, re.MULTILINE | re.DOTALL)
    return [(language, textwrap.dedent(code)) for indent, language, code in blocks if in_lists or not indent]


def run_examples(page):
    """Run a page's commands and Python in order, here. Return the commands' results and the Python's variables."""
    results, variables = [], {}
    for language, code in code_blocks(page):
        if language == "python":
            exec(code, variables)
        else:
            commands = (shlex.split(line)[1:] for line in code.splitlines())
            results += [CliRunner().invoke(quartiles, command, catch_exceptions=False) for command in commands]
    return results, variables
