"""What one segmentation's report says, read in a real browser."""

import re
from datetime import timedelta

import pandas as pd
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from quartiles.cli.main import quartiles
from quartiles.errors import InputError
from quartiles.pipeline.segmentation import Segmentation
from quartiles.report import page as report_page
from quartiles.report.embedding import embed, open_alerts, policy
from quartiles.report.page import render_overview, render_report
from quartiles.warehouse.journal import utc_now
from tests.report.shop import AMOUNT, LEVEL, SEGMENT, TITLE, warehouse_with
from tests.support.orders import day, orders


def watched(page):
    return page.locator(".alert", has=page.locator("code", has_text="watched"))


def test_it_answers_three_questions_in_order(shop, show):
    page = show(shop.pages["calm"])
    expect(page.locator("h2")).to_have_text(["Is anything wrong now?", "What are my segments?", "What changed?"])
    expect(page.locator(".banner.clear")).to_contain_text("No alert is open")
    expect(page.locator("#segments .lead")).to_contain_text("strong")


def test_a_monitor_that_has_stopped_is_not_all_clear(shop, show):
    page = show(shop.pages["stopped"])
    expect(page.locator(".banner")).to_contain_text(["The monitor has stopped. Nothing after 2024-02-07"])
    assert "No alert is open" not in page.inner_text("body")


def test_a_stored_page_stops_saying_all_clear_once_the_next_run_is_overdue(browser):
    warehouse = warehouse_with(people=orders(1))
    warehouse.define("kinds", "people", attributes=["items"])
    kinds, page = Segmentation(warehouse, "kinds"), browser.new_page()
    kinds.run(utc_now() - timedelta(days=1))
    kinds.run()
    for days, is_outdated in ((1, False), (3, True)):
        page.clock.set_fixed_time(utc_now() + timedelta(days=days))
        page.set_content(render_report(kinds))
        expect(page.locator("#outdated")).to_be_visible(visible=is_outdated)
        expect(page.locator(".banner.clear")).to_have_count(0 if is_outdated else 1)
    page.close()


def test_a_card_answers_five_questions_and_its_query_selects_its_rows(shop, show):
    card = watched(show(shop.pages["open"]))
    questions = ["What happened", "Where", "Since when", "How many rows", "What to do next"]
    expect(card.locator("dt")).to_have_text(questions)
    expect(card.locator(".figures")).to_contain_text("20 rows on 2024-02-09")
    assert sum(map(int, card.locator("td.marked").all_text_contents())) == 20
    assert sum(map(int, card.locator(".matrix td").all_text_contents())) == 200
    assert len(shop.warehouse.query(card.locator("pre").first.text_content())) == 20


def test_an_ended_alert_is_told_by_the_day_that_opened_it(show):
    """An empty day, then one that holds its rows too, and more."""
    frame = orders(40)
    frame.loc[frame["day"] == day(33), "day"] = day(34)
    extra = orders(1, 600, seed=1).assign(day=day(34))
    warehouse = warehouse_with(orders=pd.concat([frame, extra]))
    warehouse.define("sizes", "orders", attributes=["items"], time="day")
    sizes = Segmentation(warehouse, "sizes")
    sizes.build(day(30))
    sizes.run(day(40))
    opening = next(alert for alert in sizes.journal.alerts() if alert.batch == day(33))
    page = show(render_report(sizes))
    expect(page.locator(f"#alert-{opening.id} .headline")).to_have_text(opening.headline)
    expect(page.locator(f"#alert-{opening.id} .figures")).to_contain_text("0 rows on 2024-02-03, against 200 expected")
    tooltip = page.locator(f".lane a[href='#alert-{opening.id}']").get_attribute("title")
    assert re.fullmatch(r"2024-02-03: .* 0 rows, against 200 expected", tooltip)


def test_users_text_stays_text(shop, show):
    page = show(shop.pages["open"])
    expect(page.locator("h1")).to_have_text(TITLE)
    expect(page.locator(".legend")).to_contain_text(AMOUNT)
    expect(page.locator(".legend")).to_contain_text(LEVEL)
    expect(watched(page)).to_contain_text(AMOUNT)
    expect(page.locator("#named .name")).to_have_text([SEGMENT, "half", "other"])
    expect(page.locator("img, u:not(.bars u)")).to_have_count(0)


def test_source_rows_are_there_only_when_asked_for(shop, show):
    assert "@example.com" not in shop.pages["open"]
    examples = watched(show(shop.pages["rows"])).locator(".examples p")
    expect(examples).to_have_text([re.compile(r"items 10\.0.* 90\.0.*@example\.com", re.DOTALL)] * 2)


def test_a_recluster_shows_its_versions_and_keeps_the_alerts(shop, show):
    page = show(shop.pages["reclustered"])
    expect(page.locator("#versions tbody td:nth-child(3)")).to_have_text(["recluster", "first fit"])
    expect(page.locator(".boundaries .point")).to_have_count(2 * 2 * 3)
    expect(page.locator(".banner.info")).to_contain_text("muted")
    expect(watched(page).locator(".figures")).to_contain_text("20 rows on 2024-02-09")


def test_a_page_over_the_limit_shrinks_and_says_so(shop, show, monkeypatch):
    limit = len(shop.pages["reclustered"].encode()) - 20_000
    monkeypatch.setattr(report_page, "MAX_BYTES", limit)
    html = render_report(Segmentation(shop.warehouse, "sizes"))
    assert len(html.encode()) < limit
    expect(show(html).locator("#segments")).to_contain_text(re.compile(r"This file holds \d+ of the 22 clusters"))


def test_a_host_puts_its_controls_in_open_cards_only(shop, show):
    html = shop.pages["open"]
    page = show(embed(html, controls=lambda name, id_: f"<form class=controls>{name} {id_}</form>", banner="<p>Hi</p>"))
    ids = [card.get_attribute("id").removeprefix("alert-") for card in page.locator("#open .alert").all()]
    assert ids and open_alerts(html) == [("sizes", id_) for id_ in ids]
    expect(page.locator(".controls")).to_have_text([f"sizes {id_}" for id_ in ids])
    expect(page.locator(".sheet > p")).to_have_text("Hi")
    assert "--accept" in html and "--accept" not in page.content()
    assert page.locator("meta[http-equiv]").get_attribute("content") == policy()


def test_a_clustered_file_has_no_word_of_alerts(local, show):
    local.database.from_df(orders(1)).create("people")
    local.define("kinds", "people", attributes=["items", "wait"])
    kinds = Segmentation(local, "kinds")
    with pytest.raises(InputError, match="no boundaries yet"):
        render_report(kinds)
    kinds.build(day(0))
    page = show(render_report(kinds, from_file=True))
    expect(page.locator("h2")).to_have_text(["What are my segments?"])
    expect(page.locator("#segments .lead")).to_contain_text("no dependence")
    expect(show(render_report(kinds)).locator(".banner")).to_contain_text(["No batch has been judged yet"])


def test_a_segmentation_without_a_monitor_has_its_segments_and_is_not_called_clear(local, show):
    local.database.from_df(orders(3)).create("orders")
    local.define("sizes", "orders", attributes=["items", "wait"], time="day", monitor=False)
    sizes = Segmentation(local, "sizes")
    sizes.run(day(3))
    page = show(render_report(sizes))
    expect(page.locator(".banner")).to_contain_text(["not monitored"])
    expect(page.locator("#segments .lead")).to_contain_text("600 rows fall into 16 clusters")
    expect(show(render_overview(local)).locator(".banner strong")).to_have_text("Nothing is monitored.")


def test_a_replay_calls_the_unfinished_last_day_that(tmp_path, show):
    frame = orders(36)
    frame["day"] += pd.to_timedelta(frame["id"] % 200 * 7, unit="min")
    frame[:-180].to_csv(tmp_path / "orders.csv", index=False)
    arguments = ["replay", str(tmp_path / "orders.csv"), "--by", "items,wait", "--time", "day"]
    CliRunner().invoke(quartiles, [*arguments, "--report", str(tmp_path / "out.html")], catch_exceptions=False)
    page = show((tmp_path / "out.html").read_text(encoding="utf-8"))
    expect(page.locator(".banner")).to_have_text([re.compile(r"No alert is open.*2024-02-05.*unfinished", re.DOTALL)])


def test_the_alerts_of_groups_draw_no_empty_boxes(show):
    frame = orders(40)
    warehouse = warehouse_with(orders=frame.assign(plan=[LEVEL, "basic"] * (len(frame) // 2)))
    watch = {"by_group": True, "watch": [{"pattern": "Q4", "max_rows": 1}]}
    warehouse.define("grouped", "orders", attributes=["wait"], time="day", group_by="plan", monitor=watch)
    grouped = Segmentation(warehouse, "grouped")
    grouped.build(day(38))
    grouped.run(day(40))
    page = show(render_report(grouped, example_rows=1))
    expect(page.locator("#open .alert", has_text=LEVEL).first).to_contain_text("In the group")
    figures = page.locator(".region :is(.matrix td, .bars td:last-child)").all_text_contents()
    assert figures and all(text.isdigit() for text in figures)


def test_an_event_table_that_has_been_emptied_still_has_a_page(show):
    warehouse = warehouse_with(orders=orders(32))
    warehouse.define("sizes", "orders", attributes=["items", "amount"], time="day")
    sizes = Segmentation(warehouse, "sizes")
    sizes.build(day(30))
    warehouse.execute("delete from orders")
    sizes.run(day(31))
    page = show(render_report(sizes, example_rows=1, as_of=day(31)))
    expect(page.locator(".banner.critical")).to_contain_text("had 0 rows")
    expect(page.locator("#segments .lead")).to_contain_text("0 clusters")


def test_an_entity_table_shows_its_moves_until_it_is_empty(show):
    warehouse = warehouse_with(people=orders(5))
    warehouse.define("kinds", "people", attributes=["items", "wait"], key="id", segments={SEGMENT: "H1F", "big": "H2F"})
    kinds = Segmentation(warehouse, "kinds")
    kinds.run(day(0))
    warehouse.execute("update people set items = 99 where id in (select id from people order by items limit 30)")
    warehouse.execute("delete from people where id in (select id from people order by items limit 7)")
    kinds.run(day(1), recluster=True)
    page = show(render_report(kinds))
    expect(page.locator(".flows p")).to_have_text([f"{SEGMENT} 37 moves", "big 30 moves", "(left) 7 moves"])
    expect(page.locator("#changes")).to_contain_text("Reclustering caused")

    warehouse.execute("delete from people")
    kinds.run(day(2))
    expect(show(render_report(kinds)).locator("#segments .lead")).to_contain_text("0 clusters")
