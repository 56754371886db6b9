"""Notes and the inbox."""

from playwright.async_api import expect

from tests.hub.console.browsing import in_browser

pytestmark = in_browser
MARKUP = "<b>Book the boat</b>"


async def test_looking_acknowledges_nothing_and_the_button_only_what_was_shown(hub, visit):
    first = await hub.alpha.note(f"{MARKUP} for May.", title=MARKUP, about=["agent.beta"])
    viewer = await visit(hub.beta, "#/inbox")
    await viewer.follow(MARKUP)
    await expect(viewer.page.get_by_role("article")).to_contain_text(f"{MARKUP} for May.")
    await viewer.go("Inbox")
    await viewer.press("Acknowledge these")
    assert await hub.beta.unread() == [first]

    later = await hub.alpha.note(title="A later note", about=["agent.beta"])
    await viewer.press("Acknowledge")
    await viewer.sees("A later note")
    await viewer.does_not_see(MARKUP)
    assert await hub.beta.unread() == [later]


async def test_a_written_note_is_listed_and_delivered(hub, visit):
    viewer = await visit(hub.alpha, "#/notes")
    await viewer.sees("No notes yet")
    await viewer.press("Write a note")
    await viewer.page.keyboard.type("Lamps")
    await viewer.dialog.get_by_label("Text").fill("Two are on order.")
    await viewer.dialog.get_by_label("Who can read").select_option("direct")
    await viewer.dialog.get_by_role("textbox", name="Subject").fill("agent.beta")
    await viewer.press("Save")
    await expect(viewer.page.get_by_role("list", name="Notes")).to_contain_text("Two are on order.")
    assert (len(await hub.beta.unread()), await hub.gamma.found("lamps")) == (1, [])
