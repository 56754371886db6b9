"""Headless Chromium, and what a person does in it."""

import shutil

import pytest

playwright = pytest.importorskip("playwright.async_api")
expect = playwright.expect
# Only a failing test waits this long.
expect.set_options(timeout=60_000)

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Viewer:
    """One tab of a browser profile of its own. `log` holds every error and warning that the browser shows."""

    def __init__(self, page):
        self.page, self.log = page, []
        self.main, self.dialog = page.get_by_role("main"), page.get_by_role("dialog")
        page.on("pageerror", lambda error: self.log.append(str(error)))
        page.on("console", lambda entry: entry.type in ("error", "warning") and self.log.append(entry.text))

    def excuse(self, cause):
        """Chromium logs every request that fails, even one whose failure is the answer. There must have been one."""
        assert any(cause in line for line in self.log), self.log
        self.log[:] = [line for line in self.log if not (line.startswith("Failed to load resource") and cause in line)]

    async def sign_in(self, token):
        await self.page.get_by_label("Token").fill(token)
        await self.page.keyboard.press("Enter")

    async def go(self, section):
        await self.page.get_by_role("navigation", name="Sections").get_by_role("link", name=section).click()
        await expect(self.page.get_by_role("heading", level=1)).to_have_text(section)

    async def follow(self, name):
        await self.main.get_by_role("link", name=name).click()

    async def press(self, name, within=None):
        await (within or self.page).get_by_role("button", name=name, exact=True).click()

    async def upload(self, *files):
        async with self.page.expect_file_chooser() as opened:
            await self.press("Upload")
        await (await opened.value).set_files(files)

    async def search(self, words):
        await self.go("Search")
        await self.page.keyboard.type(words)

    async def sees(self, text):
        await expect(self.page.locator("body")).to_contain_text(text)

    async def does_not_see(self, text):
        await expect(self.page.locator("body")).not_to_contain_text(text)

    def row(self, text):
        return self.page.get_by_role("row").filter(has_text=text)
