"""Reports on real segmentations, read in a real browser."""

import re

import numpy as np
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from quartiles.cli.main import quartiles
from quartiles.errors import InputError
from quartiles.pipeline import triage
from quartiles.report import page as report_page
from quartiles.report.page import render_report
from tests.support.orders import day, orders, with_bad_join
from tests.support.sandbox import Sandbox

AMOUNT = "a.b[0] </script><img src=x> {{ 6*7 }}"
LEVEL = "<!--<script>'\\&amp;"
SEGMENT = "<u>small</u>"
TITLE = "</title><u>Orders"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """An outage on day 33, and a bad join on day 39. The other two tables are for other tests."""
    sandbox, frame = Sandbox(tmp_path_factory.mktemp("project")), orders(40)
    frame = with_bad_join(frame, frame["day"] == day(39), 20)[frame["day"] != day(33)]
    frame = frame.assign(
        plan=np.where(frame["id"] % 3, "basic", LEVEL), email=[f"user{n}@example.com" for n in frame["id"]]
    )
    sandbox.load_frame("orders", frame.rename(columns={"amount": AMOUNT}))
    attributes = ["items", AMOUNT, "plan:category"]
    named, watch = {SEGMENT: "Q1FF", "half": "H1FF"}, {"watch": [{"pattern": "Q1Q4F", "max_rows": 0}]}
    sandbox.define("sizes", "orders", attributes=attributes, time="day", segments=named, monitor=watch)
    watch = {"by_group": True, "watch": [{"pattern": "Q4", "max_rows": 1}]}
    sandbox.define("grouped", "orders", attributes=["wait"], time="day", group_by="plan", monitor=watch)
    sandbox.load_frame("people", orders(5))
    sandbox.define("kinds", "people", attributes=["items", "wait"], key="id", segments={SEGMENT: "H1F", "big": "H2F"})
    year = orders(365, 100)
    more = {f"more_{n}": np.random.default_rng(n).normal(size=len(year)) for n in range(1, 6)}
    sandbox.load_frame("year", year.assign(**more))
    watch = {"watch": [{"pattern": "Q1Q1FFFFFF", "max_rows": 21}]}
    sandbox.define("eight", "year", attributes=["items", "amount", "wait", *more], time="day", monitor=watch)
    return sandbox


@pytest.fixture(scope="module")
def reports(project):
    with project.open("sizes") as segmentation:
        with pytest.raises(InputError, match="no boundaries yet"):
            render_report(segmentation)
        segmentation.build(day(30))
        segmentation.run(day(38))
        made = {"calm": render_report(segmentation)}
        segmentation.run(day(40))
        made |= {"open": render_report(segmentation, title=TITLE), "rows": render_report(segmentation, example_rows=2)}
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(report_page, "MAX_BYTES", len(made["calm"].encode()) - 5_000)
            made["shrunk"] = render_report(segmentation)
        triage.mute(segmentation, "FQ4F", day(50))
        segmentation.build(day(40), recluster=True)
        return made | {"reclustered": render_report(segmentation)}


def test_it_answers_three_questions_in_order(reports, show):
    page = show(reports["calm"])
    expect(page.locator("h2")).to_have_text(["Is anything wrong now?", "What are my segments?", "What changed?"])
    expect(page.locator(".banner.fine")).to_contain_text("No alert is open")
    expect(page.locator("#segments .lead")).to_contain_text("strong")
    expect(page.locator("#changes .alert")).to_contain_text(["Volume"])


def test_an_alert_has_its_figures_its_region_and_its_query(project, reports, show):
    card = show(reports["open"]).locator("#now .alert", has_text="Watched")
    expect(card.locator(".figure b").first).to_have_text("20")
    assert sum(map(int, card.locator("td.marked").all_inner_texts())) == 20
    assert sum(map(int, card.locator(".region td").all_inner_texts())) == 200
    with project.project() as opened:
        assert len(opened.query(card.locator("pre").inner_text())) == 20


def test_the_timeline_is_drawn_to_scale_and_opens_an_alert(reports, show):
    page = show(reports["open"])
    assert page.locator(".timeline .mark-area path").bounding_box()["width"] > 800
    marks = page.locator(".timeline .mark-symbol path").all()
    min(marks, key=lambda mark: mark.bounding_box()["x"]).click()
    expect(page.locator("#changes .alert[open] .chart svg")).to_be_in_viewport()


def test_users_text_stays_text(reports, show):
    page = show(reports["open"])
    expect(page.locator("h1")).to_have_text(TITLE)
    expect(page.locator(".legend")).to_contain_text(AMOUNT)
    expect(page.locator(".legend")).to_contain_text(LEVEL)
    expect(page.locator("#named .name")).to_have_text([SEGMENT, "half", "other"])
    max(page.locator(".timeline .mark-symbol path").all(), key=lambda mark: mark.bounding_box()["x"]).hover()
    expect(page.locator("#vg-tooltip-element")).to_contain_text(AMOUNT)
    expect(page.locator("img, u")).to_have_count(0)


def test_clusters_are_sorted_filtered_and_searched(reports, show):
    clusters = show(reports["open"]).locator("#clusters")
    rows = clusters.locator("tbody tr:visible")

    def sizes():
        return [int(row.locator("td").nth(2).inner_text().replace(",", "")) for row in rows.all()]

    largest = sizes()
    assert largest == sorted(largest, reverse=True)
    clusters.get_by_role("button", name="Rows").last.click()
    assert sizes() == sorted(sizes())
    assert sizes()[0] < largest[-1]
    clusters.get_by_role("button", name="Show more").click()
    assert sum(sizes()) == 39 * 200
    clusters.get_by_role("button", name="New").click()
    expect(rows.locator(".marker")).to_have_text([re.compile("Q1Q4C")] * 2)
    clusters.get_by_role("button", name="Invalid").click()
    expect(rows.locator(".strong")).to_have_count(10)
    clusters.get_by_role("searchbox").fill("q4q1 basic")
    expect(rows.locator(".marker")).to_have_text(["Q4Q1C1"])


def test_source_rows_are_there_only_when_asked_for(reports, show):
    assert "@example.com" not in reports["open"]
    examples = show(reports["rows"]).locator("#now .alert", has_text="Watched").locator(".examples tbody tr")
    expect(examples).to_have_text([re.compile(r"10\.090\.0.*@example\.com")] * 2)


def test_a_recluster_shows_its_versions_and_keeps_the_alerts(reports, show):
    page = show(reports["reclustered"])
    expect(page.locator("#versions tbody td:nth-child(3)")).to_have_text(["recluster", "first fit"])
    expect(page.locator(".chart.boundaries .mark-symbol path")).to_have_count(2 * 2 * 3)
    expect(page.locator(".banner")).to_contain_text(re.compile(r"(\d) alerts are open, \1 muted"))
    expect(page.locator("#now .alert", has_text="Watched")).to_contain_text("under version 1")


def test_a_page_over_the_limit_shrinks_and_says_so(reports, show):
    assert len(reports["shrunk"].encode()) < len(reports["calm"].encode()) - 5_000
    expect(show(reports["shrunk"]).locator("#clusters")).to_contain_text(re.compile(r"This file holds \d+ of the 22"))


def test_a_phone_does_not_scroll_sideways(reports, show):
    page = show(reports["rows"])
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_one_attribute_in_groups(project, show):
    with project.open("grouped") as segmentation:
        segmentation.build(day(38))
        segmentation.run(day(40))
        page = show(render_report(segmentation, example_rows=1))
    expect(page.locator("#now .alert .label", has_text=LEVEL)).to_have_count(1)
    expect(page.locator("#now .alert td.marked")).to_have_count(3)


def test_an_entity_table_from_its_first_run_until_it_is_empty(project, show):
    with project.open("kinds") as segmentation:
        segmentation.build(day(0))
        page = show(render_report(segmentation))
        expect(page.locator("#now")).to_contain_text("No batch has been judged yet")
        expect(page.locator("#segments .lead")).to_contain_text("no dependence")
        expect(page.locator("#changes")).to_contain_text("Nothing yet")

        segmentation.project.execute(
            "update people set items = 99 where id in (from (select id from people order by items limit 30))"
        )
        segmentation.project.execute("delete from people where id in (select id from people order by items limit 7)")
        segmentation.run(day(1), recluster=True)
        page = show(render_report(segmentation))
        expect(page.locator(".chart.flows text")).to_have_text([f"{SEGMENT} · 37", "big · 30", "(left) · 7"])
        expect(page.locator("#changes")).to_contain_text("Reclustering caused")

        segmentation.project.execute("delete from people")
        segmentation.run(day(2))
        expect(show(render_report(segmentation)).locator("#segments .lead")).to_contain_text("0 clusters")


def test_a_year_of_eight_attributes_stays_small(project, show):
    with project.open("eight") as segmentation:
        segmentation.build(day(300))
        segmentation.run(day(365))
        html = render_report(segmentation)
    assert len(html.encode()) < 3_000_000
    expect(show(html).locator(".chart.shares svg")).to_have_count(8)


def test_the_command_writes_over_nothing_but_a_page(project):
    result = CliRunner().invoke(quartiles, ["report", "sizes", "--out", str(project.database)])
    assert result.exit_code == 2
    assert "ends in .html" in result.stderr
