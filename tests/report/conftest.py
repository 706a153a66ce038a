import pytest

from tests.report.shop import build_shop
from tests.support.browser import open_browser


@pytest.fixture(scope="session")
def shop():
    return build_shop()


@pytest.fixture(scope="package")
def browser():
    with open_browser() as opened:
        yield opened


@pytest.fixture(scope="package")
def tab(browser):
    """One tab for all tests, since opening one costs more than most tests do."""
    page = browser.new_context(permissions=["clipboard-read"]).new_page()
    page.set_default_timeout(15_000)
    return page


@pytest.fixture
def show(tab, tmp_path):
    """Open a report as a file. It must log nothing, and ask for nothing."""
    problems = []
    listeners = {
        "console": lambda message: problems.append(message.text),
        "pageerror": lambda error: problems.append(str(error)),
        "request": lambda request: request.url.startswith("file:") or problems.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_report(html, *, width=1240, anchor="", media="screen", scheme="light"):
        path = tmp_path / f"{len(list(tmp_path.glob('*.html')))}.html"
        path.write_text(html, encoding="utf-8")
        tab.set_viewport_size({"width": width, "height": 900})
        tab.emulate_media(media=media, color_scheme=scheme)
        tab.goto(path.as_uri() + anchor)
        return tab

    yield open_report
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert problems == []
