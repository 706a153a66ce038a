"""The report by link, by keyboard, on a phone, in the dark and on paper."""

import pytest
from playwright.sync_api import expect

#: The elements with words or a bar in them that reach past an edge of the window.
OFF_SCREEN = """() => [...document.querySelectorAll("td, th, pre, p, button, .chart svg, .chart .up span, .lane a")]
  .filter((part) => part.checkVisibility())
  .filter((part) => {
    const box = part.getBoundingClientRect();
    return box.right > innerWidth + 1 || box.left < -1 || part.scrollWidth > part.clientWidth + 12;
  }).map((part) => part.outerHTML.slice(0, 120))"""


def test_a_card_has_a_link_and_back_stays_on_the_page(shop, show):
    page = show(shop.pages["calm"])
    address, card = page.url, page.locator("#ended .alert").first
    card.locator("summary").first.click()
    anchor = "#" + card.get_attribute("id")
    expect(page).to_have_url(address + anchor)
    page.go_back()
    expect(page).to_have_url(address)
    expect(show(shop.pages["calm"], anchor=anchor).locator(f"{anchor} .figures")).to_be_in_viewport()


def test_the_keyboard_goes_from_the_timeline_to_a_card_and_copies_its_query(shop, show):
    page = show(shop.pages["calm"])

    def tab_to(selector):
        for _ in range(8):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab does not reach {selector}")

    tab_to(".lane a")
    expect(page.locator(".alert[open] > summary")).to_be_focused()
    tab_to(".command button")
    assert page.evaluate("navigator.clipboard.readText()") == page.locator(".alert[open] pre").first.text_content()


@pytest.mark.parametrize(("width", "media"), [(390, "screen"), (920, "screen"), (1920, "screen"), (703, "print")])
def test_nothing_is_cut_off(shop, show, width, media):
    """703 pixels are A4 less its margins."""
    page = show(shop.pages["rows"], width=width, media=media)
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.evaluate(OFF_SCREEN) == []


def test_paper_gets_the_folded_alerts_and_every_cluster(shop, show):
    page = show(shop.pages["calm"], media="print")
    assert page.locator(".alert:not([open]) .figures").first.evaluate("(words) => words.checkVisibility()")
    assert page.locator("#clusters tbody tr:visible").count() == page.locator("#clusters tbody tr").count() > 12


@pytest.mark.parametrize(
    ("scheme", "media", "is_dark"), [("light", "screen", False), ("dark", "screen", True), ("dark", "print", False)]
)
def test_the_page_follows_dark_mode_but_prints_light(shop, show, scheme, media, is_dark):
    card = show(shop.pages["open"], scheme=scheme, media=media).locator(".card").first
    red = "(card, part) => Number(getComputedStyle(card)[part].match(/\\d+/)[0])"
    assert (card.evaluate(red, "backgroundColor") < 64, card.evaluate(red, "color") > 192) == (is_dark, is_dark)
