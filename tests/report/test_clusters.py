"""The table of clusters: its order, its filters and its search."""

import numpy as np
import pytest
from playwright.sync_api import expect

from quartiles.pipeline.segmentation import Segmentation
from quartiles.report.page import render_report
from tests.report.shop import warehouse_with
from tests.support.orders import day, orders


def shown_sizes(page):
    cells = page.locator("#clusters tbody tr:visible td:nth-child(3)").all_inner_texts()
    return [int(text.replace(",", "")) for text in cells]


def test_clusters_are_sorted_and_filtered(shop, show):
    page = show(shop.pages["open"])
    clusters, largest = page.locator("#clusters"), shown_sizes(page)
    assert largest == sorted(largest, reverse=True)
    clusters.get_by_role("button", name="Show more").click()
    assert sum(shown_sizes(page)) == 39 * 200
    clusters.locator("thead").get_by_role("button", name="Rows").click()
    assert shown_sizes(page) == sorted(shown_sizes(page))
    clusters.get_by_role("button", name="New").click()
    assert sorted(clusters.locator("tr:visible .marker").all_text_contents()) == ["Q1Q4C1", "Q1Q4C2"]
    clusters.get_by_role("button", name="Invalid").click()
    expect(clusters.locator("tr:visible .pill", has_text="strong")).to_have_count(10)


def test_the_rarest_clusters_come_first(shop, show):
    page = show(shop.pages["open"])
    page.get_by_role("button", name="Rare").click()
    assert len(set(shown_sizes(page))) > 1 and shown_sizes(page) == sorted(shown_sizes(page))


@pytest.fixture(scope="module")
def countries():
    """Twelve countries, so that C1 is the start of C10, C11 and C12."""
    frame = orders(1, 6000)
    warehouse = warehouse_with(lines=frame.assign(country=np.char.add("land ", (frame["id"] % 12).astype(str))))
    named = {"all_the_countries_but_the_first": "FFC0+" + "+".join(map(str, range(2, 13)))}
    warehouse.define("lines_by", "lines", attributes=["items", "wait", "country:category"], segments=named)
    segmentation = Segmentation(warehouse, "lines_by")
    segmentation.build(day(0))
    return render_report(segmentation, from_file=True)


def test_a_search_takes_a_marker_a_pattern_or_a_phrase(countries, show):
    page = show(countries)
    for search, found in {
        "Q4Q1C1": 1,
        "q4 q1": 12,
        "FH2C1": 4 * 2,
        "Q1-3Q2C1+10": 3 * 2,
        "items in the top quarter": 4 * 12,
        "items in the top quarter; FQ1": 12,
        "no such words": 0,
    }.items():
        page.get_by_role("searchbox").fill(search)
        expect(page.locator("#clusters [aria-live]")).to_have_text(f"Showing {min(found, 12)} of {found}.")


@pytest.mark.parametrize("width", [390, 1920])
def test_a_segment_of_many_levels_is_short_in_words_and_keeps_its_figures_in_view(countries, show, width):
    row = show(countries, width=width).locator("#named tbody tr").first
    expect(row.locator("td")).to_contain_text(["all_the_countries", "C0+2", "country is not land 0", "5,500", "91.7%"])
    fits = "(cell) => cell.scrollWidth <= cell.clientWidth && cell.getBoundingClientRect().right <= innerWidth"
    assert all(cell.evaluate(fits) for cell in row.locator("td").all())


def test_no_cluster_stands_out_by_a_category(countries, show):
    standings = " ".join(show(countries).locator(".standings").all_text_contents())
    assert "items" in standings and "country" not in standings
