"""What every page must get right: its links, and the commands and options that it shows."""

import re
from pathlib import Path

import click
import pytest

from quartiles.cli.main import quartiles

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each link's file, and its anchor if it has one."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page.resolve(), anchor) for path, anchor in found]


@every_page
def test_links_lead_somewhere(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    linked = {target for target, _ in links(ROOT / "README.md")}
    assert [page.name for page in PAGES if page.resolve() not in linked] == ["README.md"]


@every_page
def test_commands_have_the_options_that_are_shown(page):
    context, unknown = click.Context(quartiles), []
    for name, rest in re.findall(r"(?m)(?:^ *|`|\$ )quartiles ([a-z]+) ([^`\n]*)", page.read_text(encoding="utf-8")):
        command = quartiles.get_command(context, name)
        known = {option for parameter in command.get_params(context) for option in parameter.opts} if command else ()
        unknown += [f"{name} {option}" for option in re.findall(r"--[a-z-]+", rest) if option not in known]
    assert unknown == []
