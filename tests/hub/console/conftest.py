"""One Chromium serves all these tests, so they and their hubs share its event loop."""

import shutil

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright

from tests.hub.console.browsing import Viewer
from tests.support.hubs import TestHub

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # Emulating a GPU takes longer than drawing without one.
    "--disable-gpu",
    "--disable-software-rasterizer",
]


@pytest_asyncio.fixture(scope="package", loop_scope="session")
async def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    async with (
        async_playwright() as driver,
        await driver.chromium.launch(executable_path=CHROMIUM, args=FLAGS) as browser,
    ):
        yield browser


@pytest.fixture
def workers():
    """Starting one takes longer than most of these tests do, so those that read documents ask for it."""
    return 0


@pytest_asyncio.fixture(loop_scope="session")
async def hub(tmp_path, workers):
    hub = TestHub(tmp_path / "state")
    await hub.start(workers=workers)
    yield hub
    await hub.close()


@pytest_asyncio.fixture(loop_scope="session")
async def visit(browser, hub):
    """Opens the console in a new tab, signed in if the agent has a token. An error in its log fails the test."""
    viewers = []

    async def open_console(agent, address=""):
        viewers.append(viewer := Viewer(await profile.new_page()))
        await viewer.page.goto(f"{hub.url}/console{address}")
        if agent.token:
            await viewer.sign_in(agent.token)
            await viewer.page.get_by_role("button", name="Sign out").wait_for()
        return viewer

    async with await browser.new_context(reduced_motion="reduce") as profile:
        yield open_console
    assert [line for viewer in viewers for line in viewer.log] == []
