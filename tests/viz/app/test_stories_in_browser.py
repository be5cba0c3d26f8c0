"""The Stories page in Chromium, as on a phone."""

import re

import browsing
import hands
import pytest
from browsing import enter, picture, press

from wellworn.experiments.example_log import example_log

pytestmark = pytest.mark.skipif(browsing.CHROMIUM is None, reason="there is no Chromium on PATH")
expect = pytest.importorskip("playwright.sync_api").expect

MARKUP = "<img/src=x/onerror=alert(1)>"
TOO_WIDE = """[document.documentElement, ...document.querySelectorAll(".ww-side, .ww-card")]
    .filter(box => box.scrollWidth > box.clientWidth + 1)
    .map(box => box.textContent.slice(0, 60))"""
HUB = """(({picture, $refs: {stage}}) => {  // the name and the place of the largest dot
    const dot = picture.sizes.indexOf(Math.max(...picture.sizes));
    const {x, y} = stage.getBoundingClientRect();
    return [picture.names[dot], x + picture.x(dot), y + picture.y(dot)];
})($(".ww-canvas").__vue__)"""


def test_an_uploaded_story_is_played_forecast_and_replayed_and_outlasts_a_reload(address):
    log = example_log()
    log = log[log.story.isin(log.story.unique()[:20])]
    last = log.story[log.groupby("story").time.transform("size") > 100].iloc[-1]
    log = log.replace({"story": {last: MARKUP}})
    log[["sender", "receiver"]] = MARKUP + log[["sender", "receiver"]]
    file = {"name": "log.csv", "mimeType": "text/csv", "buffer": log.to_csv(index=False).encode()}
    phone = {"viewport": {"width": 390, "height": 800}, "has_touch": True}
    with browsing.chromium() as browser, browsing.visit(browser, address, **phone) as page:
        user, headline = hands.InChromium(page), page.get_by_role("heading", level=2)
        page.get_by_role("tab", name="Stories").tap()
        expect(page.get_by_role("button", name="Try a made-up example")).to_be_visible()
        page.locator("[type=file]").set_input_files(file)
        press(page, "Use this log")
        page.get_by_role("button", pressed=True).focus()
        user.keys("ArrowDown", "Enter")
        expect(page.locator("tr.picked button")).to_be_focused()
        user.keys("Tab")
        expect(page.get_by_text("What the columns mean")).to_be_focused()
        page.get_by_label("Search Stories").fill("onerror")
        expect(page.get_by_text("Rows 1 to 1 of 1")).to_be_visible()
        page.get_by_role("button", name=MARKUP).press("Enter")
        expect(headline).to_contain_text(f"Story {MARKUP} reached")
        expect(headline).to_be_in_viewport()

        page.get_by_role("slider", name="Moment").press("Home")
        expect(picture(page)).to_have_attribute("aria-label", re.compile("May 2024 .*: 1 user$"))
        page.get_by_label("Pace").select_option(label="100 a frame")
        press(page, "Play")
        size = log.receiver[log.story == MARKUP].nunique()
        expect(picture(page)).to_have_attribute("aria-label", re.compile(f": {size} users$"))

        enter(page, "Act from", "1min")
        enter(page, "For how long", "soon")
        expect(page.get_by_role("alert")).to_contain_text("For how long must be")
        page.evaluate("document.activeElement.blur()")  # or the page scrolls to keep it in place
        user.middle("$('.ww-stage')")
        before, (hub, *place) = None, user.ask(HUB)
        while place != before:
            page.wait_for_timeout(300)
            before, (hub, *place) = place, user.ask(HUB)
        user.touch([place])
        press(page, "Ban")
        expect(page.get_by_role("region", name="User")).to_contain_text("That averts")

        page.reload()
        expect(page.get_by_label("Banned accounts")).to_have_value(hub, timeout=15_000)
        expect(page.get_by_role("alert")).to_contain_text("For how long must be")
        expect(page.locator("polygon.band")).to_have_count(1)
        enter(page, "For how long", "3h")
        expect(page.locator("polygon.band")).to_have_count(2)
        assert page.evaluate(TOO_WIDE) == []
