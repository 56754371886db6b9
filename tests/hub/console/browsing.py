"""What a person does in a browser."""

import pytest
from playwright.async_api import expect

in_browser = pytest.mark.asyncio(loop_scope="session")
# Only a failing test waits this long.
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


class Viewer:
    """One tab. `log` holds every error and warning that the browser shows."""

    def __init__(self, page):
        self.page, self.log = page, []
        page.set_default_timeout(PATIENCE_MS)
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

    async def comes_back(self):
        """Returning to the window has the console ask the hub at once, and not at its next interval."""
        await self.page.evaluate("dispatchEvent(new Event('focus'))")

    async def sees(self, text):
        await expect(self.page.locator("body")).to_contain_text(text)

    async def does_not_see(self, text):
        await expect(self.page.locator("body")).not_to_contain_text(text)

    async def sees_page(self, number):
        """Gives the picture, once it is that page's and the browser has decoded it."""
        picture = self.main.locator(".sheet:not([aria-busy])").get_by_role("img", name=f"Page {number}", exact=True)
        assert await picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
        return picture

    def row(self, text):
        return self.page.get_by_role("row").filter(has_text=text)
