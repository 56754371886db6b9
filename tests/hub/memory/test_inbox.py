import pytest

ACK = "/v2/memory/inbox/ack"


@pytest.mark.stores("embedded", "postgres+s3")
async def test_one_delivery_for_each_recipient_who_may_read(hub):
    everyone = ["agent.alpha", "agent.beta", "agent.gamma"]
    handoff = await hub.alpha.note(type="handoff", visibility="direct:agent.beta", about=everyone)
    shared = await hub.alpha.note(type="handoff", about=everyone)
    await hub.alpha.note(visibility="private", about=everyone)
    await hub.alpha.ingest("Derived text.", visibility="direct:agent.beta")
    items = (await hub.beta.get("/v2/memory/inbox"))["items"]
    assert [(item["note"]["id"], item["reasons"]) for item in items] == [
        (handoff, ["about", "direct", "handoff"]),
        (shared, ["about"]),
    ]
    assert items[0]["provenance"]["author"] == "agent.alpha"
    assert (await hub.gamma.unread(), await hub.alpha.unread()) == ([shared], [])


async def test_version_one_has_an_item_for_each_reason_and_never_splits_a_delivery(idle_hub):
    for _ in range(2):
        await idle_hub.alpha.note(type="handoff", visibility="direct:agent.beta")
    page = await idle_hub.beta.get("/v1/memory/inbox", limit=3)
    assert ([item["reason"] for item in page["items"]], page["hasMore"]) == (["direct", "handoff"], True)
    await idle_hub.beta.ok("POST", "/v1/memory/inbox/ack", {"cursor": page["cursor"]})
    assert len(await idle_hub.beta.unread()) == 1


@pytest.mark.stores("embedded", "postgres+s3")
async def test_a_cursor_is_for_one_principal_and_one_consumer(idle_hub):
    note_id = await idle_hub.alpha.note(about=["agent.beta", "agent.gamma"])
    cursor = (await idle_hub.beta.get("/v2/memory/inbox", consumerId="cli"))["cursor"]
    for agent, consumer, given in (
        (idle_hub.gamma, "cli", cursor),
        (idle_hub.beta, "other", cursor),
        (idle_hub.beta, "cli", "2" + cursor[1:]),
        (idle_hub.beta, "cli", "é"),
    ):
        assert (await agent.send("POST", ACK, {"consumerId": consumer, "cursor": given})).error == (
            400,
            "CURSOR_INVALID",
        )
    request = {"consumerId": "cli", "cursor": cursor}
    assert [(await idle_hub.beta.ok("POST", ACK, request))["acked"] for _ in range(2)] == [True, False]
    assert (await idle_hub.beta.unread(consumerId="cli"), await idle_hub.beta.unread()) == ([], [note_id])


async def test_a_page_of_long_notes_ends_early(idle_hub):
    for _ in range(9):
        await idle_hub.alpha.note("x" * 262_144, about=["agent.beta"])
    page = await idle_hub.beta.get("/v2/memory/inbox")
    assert (len(page["items"]), page["hasMore"]) == (7, True)
    assert len((await idle_hub.beta.get("/v2/memory/timeline"))["items"]) == 7


@pytest.mark.parametrize("budget", [1024, 4000, 65_536, 10**9])
async def test_wakeup_keeps_to_its_budget_and_acknowledges_nothing(idle_hub, budget):
    notes = [await idle_hub.alpha.note('长"\x01' * 20_000, about=["agent.beta"]) for _ in range(22)]
    reply = await idle_hub.beta.send("GET", "/v2/memory/wakeup", budgetBytes=budget)
    assert len(reply.body) <= min(budget, 65_536) and b"ursor" not in reply.body
    sections = {section["kind"]: section for section in reply.json["sections"]}
    assert list(sections) == ["profile", "inbox", "recent", "activeTasks"]
    first = sections["inbox"]["items"][0]["note"]
    assert (first["id"], first["excerpt"], sections["inbox"]["hasMore"]) == (notes[0], True, True)
    assert (reply.json["truncated"], reply.json["nextAction"]) == (True, "read-inbox")
    assert await idle_hub.beta.unread() == notes


async def test_wakeup_shows_the_current_profile(idle_hub):
    old = await idle_hub.beta.note("I review code.", type="profile", visibility="private")
    new = await idle_hub.beta.note("I review designs.", type="profile", visibility="private", supersedes=old)
    await idle_hub.alpha.note("I write code.", type="profile")
    wakeup = await idle_hub.beta.get("/v2/memory/wakeup")
    assert [item["note"]["id"] for item in wakeup["sections"][0]["items"]] == [new]
    assert (wakeup["truncated"], wakeup["nextAction"]) == (False, "none")


@pytest.mark.stores("embedded", "postgres+s3")
async def test_the_lifecycle_shows_each_party_its_own_share(idle_hub):
    async def facts(agent):
        return (await agent.get(f"/v2/memory/notes/{note_id}/lifecycle"))["facts"]

    note_id = await idle_hub.alpha.note(about=["agent.beta", "agent.delta"])
    link = {"relations": [{"type": "disputes", "target": f"note:{note_id}"}]}
    doubt = await idle_hub.beta.note(visibility="private", **link)
    await idle_hub.beta.ack_all(consumerId="cli")
    by_author, by_recipient = await facts(idle_hub.alpha), await facts(idle_hub.beta)
    assert (by_author["stored"], by_author["indexed"], by_author["linkedReferences"]) == (True, True, [])
    assert [made["acknowledgedBy"] for made in by_author["deliveries"]] == [["cli"], []]
    assert by_recipient["deliveries"] == by_author["deliveries"][:1]
    assert [edge["noteId"] for edge in by_recipient["linkedReferences"]] == [doubt]
    assert (await idle_hub.gamma.send("GET", f"/v2/memory/notes/{note_id}/lifecycle")).status == 403
    assert (await idle_hub.alpha.send("GET", "/v2/memory/stats")).status == 403
    stats = await idle_hub.operator.get("/v2/memory/stats")
    assert (stats["notes"], stats["deliveries"], stats["consumers"]) == (2, 2, 1)
