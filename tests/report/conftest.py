import pytest
from playwright.sync_api import expect

from tests.support.browser import open_browser


@pytest.fixture(scope="module")
def browser():
    with open_browser() as opened:
        yield opened


@pytest.fixture
def show(browser, tmp_path):
    """Open a report as a file, with every visible chart drawn. It must log nothing, and ask for nothing."""
    page, problems = browser.new_page(viewport={"width": 1240, "height": 900}), []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))

    def open_report(html):
        (tmp_path / "report.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "report.html").as_uri())
        expect(page.locator(".chart:visible:not(:has(svg))")).to_have_count(0, timeout=60_000)
        return page

    yield open_report
    page.close()
    assert problems == []
