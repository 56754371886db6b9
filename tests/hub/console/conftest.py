import pytest


@pytest.fixture
async def visit():
    """Opens a console, signed in if the agent has a token. The test fails if the browser logs an error."""
    from tests.hub.console.browsing import CHROMIUM, FLAGS, Viewer, expect, playwright

    if not CHROMIUM:
        pytest.skip("needs Chromium")
    viewers = []

    async def open_console(agent, address="", **options):
        viewer = Viewer(await browser.new_page(**options))
        viewers.append(viewer)
        await viewer.page.goto(f"{agent.hub.url}/console{address}")
        if agent.token:
            await viewer.sign_in(agent.token)
            await expect(viewer.page.get_by_role("button", name="Sign out")).to_be_visible()
        return viewer

    async with playwright.async_playwright() as driver:
        browser = await driver.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        yield open_console
        await browser.close()
    assert [line for viewer in viewers for line in viewer.log] == []
