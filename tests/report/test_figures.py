"""What the charts draw, against the same figures counted afresh from the source, across reclusters."""

import re
from datetime import datetime

import numpy as np
import pytest

from quartiles.pipeline.segmentation import Segmentation
from quartiles.report.page import render_report
from tests.report.shop import warehouse_with
from tests.support.orders import day, orders

#: For each column of a chart: its tooltip, and the height at which its bar is drawn.
COLUMNS = """(chart) => [...chart.querySelectorAll(".target")].map((target, place) =>
  [target.textContent, chart.querySelectorAll(".bar")[place].getBBox().height])"""


def drawn_rows(card):
    """A card's rows by batch. The bars must be in proportion to the figures of their tooltips."""
    rows, heights = {}, []
    for tooltip, height in card.locator(".chart").evaluate(COLUMNS):
        batch, size = re.match(r"(.*): ([\d,]+) rows?", tooltip).groups()
        rows[datetime.fromisoformat(batch)] = int(size.replace(",", ""))
        heights.append(height)
    sizes = np.array(list(rows.values()))
    assert np.array(heights) / max(heights) == pytest.approx(sizes / sizes.max(), abs=0.002)
    return rows


def step_heights(path):
    """The heights of an area's steps, as shares of the chart's height."""
    return [1 - float(y) / 100 for y in re.findall(r"V([-\d.e]+)H", path.get_attribute("d"))]


def rows_by_day(warehouse, query):
    """Run a card's query on every day, in place of its own."""
    timeless = re.sub(r"\S*\"?day\"? [<>]=? (cast\(.*?\)|\w+ '.*?')", "true", query)
    assert timeless != query
    return warehouse.query(timeless).groupby("day").size()


@pytest.fixture(scope="module")
def events():
    """From day 36, a third of the amounts are ten times too large. The recluster of day 40 takes some of them in."""
    frame = orders(44)
    frame.loc[(frame["day"] >= day(36)) & (frame["id"] % 3 == 0), "amount"] *= 10
    frame = frame[(frame["id"] % 200) >= (frame["day"].dt.day % 5) * 3]
    warehouse = warehouse_with(orders=frame)
    warehouse.define("sizes", "orders", attributes=["items", "amount"], time="day")
    sizes = Segmentation(warehouse, "sizes")
    sizes.build(day(30))
    sizes.run(day(39))
    before = render_report(sizes)
    assert sizes.run(day(40), recluster=True).version == 2
    sizes.run(day(44))
    return frame, sizes, {"before": before, "after": render_report(sizes)}


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_cards_chart_counts_the_rows_of_its_query_in_every_batch(events, show, when):
    _, sizes, pages = events
    card = show(pages[when]).locator("#open .alert").first
    drawn = drawn_rows(card)
    counted = rows_by_day(sizes.project, card.locator("pre").first.text_content())
    assert min(drawn) < day(30) and max(drawn) == day(38 if when == "before" else 43)
    assert drawn == {batch: counted.get(batch, 0) for batch in drawn}


def test_a_cards_histogram_counts_the_rows_of_each_range(show):
    frame = orders(32).round({"amount": 0})
    warehouse = warehouse_with(orders=frame)
    watch = {"watch": [{"pattern": "Q4", "max_rows": 0}]}
    warehouse.define("sizes", "orders", attributes=["amount"], time="day", monitor=watch)
    sizes = Segmentation(warehouse, "sizes")
    sizes.build(day(30))
    sizes.run(day(32))
    region, values = show(render_report(sizes)).locator("#open .region"), frame.loc[frame["day"] == day(31), "amount"]
    drawn, counted = [], []
    for row in region.locator("tr").all():
        limits = dict(re.findall(r"([>≤]) ([-\d.]+)", row.locator("th").inner_text()))
        counted.append(values.between(float(limits.get(">", "-inf")), float(limits.get("≤", "inf")), "right").sum())
        drawn.append(int(row.locator("td").last.inner_text()))
    assert drawn == counted and sum(drawn) == len(values)


@pytest.fixture(scope="module")
def deploy():
    """After day 35 was judged, a deploy empties the amounts of one store in every batch."""
    frame = orders(37)
    warehouse = warehouse_with(orders=frame.assign(store=np.array(["north", "south", "east", "west"])[frame["id"] % 4]))
    warehouse.define("sizes", "orders", attributes=["items", "amount"], time="day", slices=["store"])
    sizes = Segmentation(warehouse, "sizes")
    sizes.build(day(30))
    sizes.run(day(36))
    warehouse.execute("update orders set amount = null where store = 'east'")
    sizes.run(day(37))
    return render_report(sizes)


@pytest.mark.parametrize("kind", ["share_shift", "restated"])
def test_a_card_shows_the_slice_that_holds_the_rows(deploy, show, kind):
    card = show(deploy).locator(f"#open .alert:has(code:text-is('{kind}'))")
    bars = {" ".join(row.split()[:-1]): int(row.split()[-1]) for row in card.locator(".slices tr").all_text_contents()}
    drawn = drawn_rows(card)
    assert set(drawn.values()) == ({50} if kind == "restated" else {0, 50})
    assert bars == {"east": sum(drawn.values()) - 50 * (kind == "restated"), "north": 0, "south": 0, "west": 0}
    assert "store = east" in card.locator("dd").nth(1).text_content()


def test_the_timeline_draws_the_rows_of_each_batch(events, show):
    frame, _, pages = events
    heights = np.array(step_heights(show(pages["after"]).locator(".timeline .area")))
    counted = frame[frame["day"] >= day(30)].groupby("day").size().to_numpy()
    assert heights / heights.max() == pytest.approx(counted / counted.max(), abs=0.002)


def test_the_shares_of_the_bins_follow_the_boundaries_in_force(events, show):
    frame, _, pages = events
    panel = show(pages["after"]).locator(".panel").nth(1)
    fitted = frame.loc[frame["day"] < day(40), "amount"]
    cuts = fitted.quantile([0.25, 0.5, 0.75]).tolist()
    points = panel.locator(".point").all_text_contents()
    assert [float(text.split()[-1]) for text in points if "version 2" in text] == pytest.approx(cuts, rel=1e-5)
    for layer, cut in zip(panel.locator(".layer").all()[::-1], cuts, strict=False):
        drawn, counted = step_heights(layer), (frame["amount"] <= cut).groupby(frame["day"]).mean()
        assert len(drawn) >= 28 and drawn == pytest.approx(counted.tail(len(drawn)).tolist(), abs=0.001)


def test_the_page_has_one_verdict_on_drift(show):
    frame = orders(70)
    frame.loc[frame["day"] >= day(30), "wait"] += np.linspace(0, 30, 40 * 200)
    warehouse = warehouse_with(orders=frame)
    warehouse.define("sizes", "orders", attributes=["items", "wait"], time="day")
    sizes, seen = Segmentation(warehouse, "sizes"), set()
    sizes.build(day(30))
    for number in (40, 55, 70):
        sizes.run(day(number))
        page = show(render_report(sizes, with_clusters=False))
        is_alerting = page.locator("#open .alert:has(code:text-is('boundary_drift'))").count() > 0
        verdicts = [text.partition(":")[0] for text in page.locator(".panel h4 .pill").all_text_contents()]
        assert verdicts == ["fits", "no longer fits" if is_alerting else "fits"]
        seen.add(is_alerting)
    assert seen == {False, True}


def test_an_entity_tables_alert_keeps_one_threshold_across_a_recluster(show):
    warehouse = warehouse_with(people=orders(10))
    warehouse.define("kinds", "people", attributes=["items", "wait"], key="id")
    kinds, states = Segmentation(warehouse, "kinds"), {}
    for number in range(12):
        if number >= 8:
            warehouse.execute(
                f"update people set wait = {1000 * number} + id where id % 20 in ({number}, {number - 8})"
            )
        states[day(number)] = warehouse.query("select * from people")
        kinds.run(day(number), recluster=number == 9)
    card = show(render_report(kinds)).locator("#open .alert").first
    drawn, query, counted = drawn_rows(card), card.locator("pre").first.text_content(), {}
    for batch in drawn:
        warehouse.execute("drop table people")
        warehouse.database.from_df(states[batch]).create("people")
        counted[batch] = len(warehouse.query(query))
    assert {day(8), day(11)} <= set(drawn) and drawn == counted
    assert "selects the rows that match today" in card.inner_text()
