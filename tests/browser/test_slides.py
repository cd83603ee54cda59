"""A run saved as one web page."""

import pytest
from playwright.sync_api import expect

import mrlab
from mrlab.library import token_count, total

pytestmark = pytest.mark.chromium

NASTY = "</template><script>document.title='broken'</script>"

SEEK = "time => document.getAnimations().forEach(animation => animation.currentTime = time)"


def test_the_page_steps_through_the_stages_by_itself(page, folder):
    run = mrlab.Job(token_count, total, reducers=2).run(["Cat Dog $title", NASTY], mappers=2)
    run.save_html(folder / "run.html", title=NASTY)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((folder / "run.html").as_uri())
    chips = page.locator('main [data-click*="."]')
    expect(chips).to_have_count(2)

    page.context.new_cdp_session(page).send("Animation.setPlaybackRate", {"playbackRate": 0})
    page.keyboard.press("ArrowRight")
    expect(chips).to_have_count(2 + 4)
    record, pair = (page.locator(f'[data-id^="{s}"][data-id*="."]').first for s in "im")
    assert pair.bounding_box()["x"] == pytest.approx(record.bounding_box()["x"], abs=2)
    page.evaluate(SEEK, 1000)
    assert pair.bounding_box()["x"] > record.bounding_box()["x"] + 100
    page.get_by_role("button", name="Next").click()
    expect(page.locator("header")).to_contain_text("3 of 5")
    page.keyboard.press("End")
    expect(chips).to_have_count(2 + 4 + 4 + 4)

    assert page.title() == NASTY
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    assert requests == [page.url]
