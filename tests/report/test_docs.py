from datetime import datetime

import pytest
from playwright.sync_api import expect

from tests.support.manual import flights_project, run_examples


@pytest.mark.slow
def test_the_examples_show_the_blizzard(tmp_path, monkeypatch, show):
    monkeypatch.chdir(flights_project(tmp_path, datetime(2013, 2, 9)).dir)
    results, variables = run_examples("report.md")
    assert [result.stdout for result in results] == [
        f"Wrote {name}.html.\n" for name in ("quartiles", "flights", "review")
    ]
    assert "<h1>Departures from New York</h1>" in variables["html"]
    assert "no source rows" in (tmp_path / "flights.html").read_text(encoding="utf-8")
    for html in (variables["overview"], (tmp_path / "quartiles.html").read_text(encoding="utf-8")):
        expect(show(html).locator(".tiles li")).to_contain_text(["flights critical last judged 2013-02-08"])

    page = show((tmp_path / "review.html").read_text(encoding="utf-8"))
    expect(page.locator("#open .alert").first).to_contain_text("missing")
    expect(page.locator("#open .alert").first).to_contain_text("3 example rows")
    expect(page.locator("#merged tbody tr:has(.marker)")).to_have_count(6)
    expect(page.locator("#comparison")).to_contain_text("k-means")
