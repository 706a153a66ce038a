"""The page on a whole project, and the ranking of incidents."""

import itertools

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from quartiles.cli.main import quartiles
from quartiles.pipeline.segmentation import Segmentation
from quartiles.report.page import render_overview, render_report
from tests.report.shop import warehouse_with
from tests.support.orders import day, orders, with_bad_join

WATCH = {"watch": [{"pattern": "Q1Q4", "max_rows": 0}]}


def run(warehouse, name, table, until, **settings):
    warehouse.define(name, table, attributes=["items", "amount"], time="day", **settings)
    segmentation = Segmentation(warehouse, name)
    segmentation.build(day(30))
    segmentation.run(day(until))
    return segmentation


def sizes(page, where):
    return [int(text.replace(",", "")) for text in page.locator(f"{where} .size b").all_text_contents()]


@pytest.fixture(scope="module")
def project():
    """On day 35 one table is empty, one has 8 rows from a bad join, and one has 3."""
    sound = orders(36)
    last = sound["day"] == day(35)
    warehouse = warehouse_with(
        sound=sound, cut=sound[~last], few=with_bad_join(sound, last, 3), more=with_bad_join(sound, last, 8)
    )
    run(warehouse, "a_sound", "sound", 36)
    run(warehouse, "b_few", "few", 36, monitor=WATCH)
    run(warehouse, "c_more", "more", 36, monitor=WATCH)
    run(warehouse, "d_forgotten", "sound", 32)
    run(warehouse, "e_empty", "cut", 36)
    warehouse.define("f_unbuilt", "sound", attributes=["items"])
    warehouse.define("g_broken", "sound", attributes=["items:sixteenth"], every="year")
    return warehouse


def test_the_first_screen_has_every_segmentation_and_the_worst_alerts(project, show):
    page = show(render_overview(project, as_of=day(36)))
    tiles = [
        "g_broken unreadable",
        "e_empty critical last judged 2024-02-05",
        "d_forgotten stopped last judged 2024-02-01",
        "b_few warning",
        "c_more warning",
        "f_unbuilt not judged",
        "a_sound clear last judged 2024-02-05",
    ]
    expect(page.locator(".tiles li")).to_contain_text(tiles)
    expect(page.locator("main > .banner.error")).to_contain_text("1 monitor has stopped")
    names = page.locator("#open .tags b").all_text_contents()
    assert list(dict.fromkeys(names)) == ["e_empty", "c_more", "b_few"]
    expect(page.locator("#open .alert").nth(2)).to_be_in_viewport()
    page.get_by_role("link", name="d_forgotten").click()
    expect(page.locator("#segmentation-d_forgotten .timeline")).to_be_in_viewport()


def test_a_record_that_cannot_be_read_hides_no_other_segmentation():
    rows = orders(36)
    warehouse = warehouse_with(cut=rows[rows["day"] < day(35)])
    for name in ("damaged", "whole"):
        run(warehouse, name, "cut", 36)
    warehouse.execute("alter table damaged_counts alter revision type varchar")
    page = render_overview(warehouse, as_of=day(36))
    assert "unreadable" in page and page.count("1 critical alert is open") >= 2


def test_all_is_clear_only_while_every_monitor_runs(project, show):
    for names, words in ((["a_sound"], "All is clear"), (["a_sound", "d_forgotten"], "1 monitor has stopped")):
        banner = show(render_overview(project, names, as_of=day(36))).locator("main > .banner strong")
        expect(banner).to_have_text(f"{words}.")


def test_the_overview_and_a_runs_page_read_no_source(show):
    warehouse = warehouse_with(orders=orders(35))
    segmentation = run(warehouse, "sizes", "orders", 36)
    warehouse.execute("drop table orders")
    for html in (render_overview(warehouse), render_report(segmentation, with_clusters=False)):
        expect(show(html).locator("#open .alert")).to_have_count(1)


def test_the_overview_fits_a_phone(project, show):
    page = show(render_overview(project), width=390)
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_ended_alerts_are_ranked_and_drawn_by_size(show):
    frame = orders(44)
    for number, rows in ((32, 4), (36, 90), (40, 20)):
        frame = with_bad_join(frame, frame["day"] == day(number), rows)
    page = show(render_report(run(warehouse_with(orders=frame), "sizes", "orders", 44, monitor=WATCH)))
    found = sizes(page, "#ended")
    assert (found[0], found[-1]) == (90, 4) and found == sorted(found, reverse=True)
    diameter = "(mark) => parseFloat(getComputedStyle(mark, '::after').width)"
    ids = [card.get_attribute("id") for card in page.locator("#ended .alert").all()]
    diameters = [page.locator(f".lane a[href='#{id_}']").evaluate(diameter) for id_ in ids]
    assert diameters == sorted(diameters, reverse=True) and diameters[0] > 2 * diameters[-1]


def test_each_of_many_alerts_on_one_day_can_be_opened(show):
    patterns = ["Q1Q1", "Q2Q2", "Q3Q3", "Q4Q4", "Q1Q2", "Q2Q1", "Q3Q4", "Q4Q3"]
    watch = {"watch": [{"pattern": pattern, "max_rows": 0} for pattern in patterns]}
    html = render_report(run(warehouse_with(orders=orders(32)), "sizes", "orders", 32, monitor=watch))
    page = show(html, width=390)
    on_top = """(mark) => {
      const box = mark.getBoundingClientRect();
      return document.elementFromPoint(box.left, box.top + box.height / 2).hash;
    }"""
    ids = [f"#{card.get_attribute('id')}" for card in page.locator(".alert").all()]
    assert len(ids) == len(patterns)
    assert sorted(mark.evaluate(on_top) for mark in page.locator(".lane a").all()) == sorted(ids)


@pytest.mark.slow
def test_fifty_segmentations_are_one_small_file_and_one_screen(show):
    sound = orders(34, 60)
    warehouse = warehouse_with(sound=sound, bad=with_bad_join(sound, sound["day"] >= day(33), 5))
    for number, table in zip(range(50), itertools.cycle(("sound", "bad"))):
        run(warehouse, f"table_{number}", table, 34, monitor=WATCH)
    html = render_overview(warehouse, as_of=day(34))
    page = show(html)
    assert len(html.encode()) < 1_000_000
    expect(page.locator(".tiles li")).to_have_count(50)
    expect(page.locator("#open .alert").first).to_be_in_viewport()


@pytest.mark.parametrize(
    ("arguments", "words"), [(["--out", "warehouse.duckdb"], "ends in .html"), (["--merge", "4"], "Give its name")]
)
def test_the_command_refuses_what_it_cannot_do(arguments, words):
    result = CliRunner().invoke(quartiles, ["report", *arguments])
    assert result.exit_code == 2 and words in result.stderr
