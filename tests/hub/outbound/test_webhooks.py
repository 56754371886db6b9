import asyncio
import json
import re

import pytest
import standardwebhooks

from hub.outbound.posts import Posts
from hub.outbound.webhooks import listed_url
from tests.support.hubs import eventually
from tests.support.processes import sheaf


async def subscribe(agent, url, *events):
    return await agent.ok("POST", "/v1/webhooks", {"url": url, "events": events or ["artifact.created"]})


async def upload(agent, text, **fields):
    return (await agent.upload(text, derive=False, filename="secret-name.txt", **fields))["artifactId"]


async def posts_of(agent, **query):
    return (await agent.get("/v1/posts", **query))["posts"]


async def has_failed(agent):
    return [post for post in await posts_of(agent) if post["attempts"]]


async def nothing_waits(agent):
    return not await posts_of(agent, state="waiting")


@pytest.mark.parametrize(
    "url",
    [
        "http://hooks.example/",
        "https://hooks.example:8443/",
        "https://hooks.example.evil.example/",
        "https://hooks.example@evil.example/",
        "https://user@hooks.example/",
        "https://evil.example\\@hooks.example/",
        "https://evil.example/#hooks.example:443",
        "ftp://hooks.example:443/",
        "hooks.example:443",
        "https://[::1/",
    ],
)
def test_only_a_listed_host_and_port_is_called(url):
    hosts = ["hooks.example:443", "[::1]:9"]
    assert listed_url(url, hosts) is None
    assert listed_url("https://HOOKS.example/a?b=c", hosts) and listed_url("http://[::1]:9/", hosts)


@pytest.mark.stores("embedded", "postgres")
async def test_events_are_signed_gated_and_sent_in_order(start_hub, receiver, caplog):
    hub = await start_hub(webhook_hosts=receiver.host)
    await upload(hub.alpha, "Before.", visibility="shared")
    hook = await subscribe(hub.beta, receiver.url())
    await upload(hub.alpha, "Private.")
    shared = [await upload(hub.alpha, f"Shared {number}.", visibility="shared") for number in range(3)]

    verifier = standardwebhooks.Webhook(hook["secret"])
    events = [verifier.verify(it.body, it.headers) for it in await receiver.gets(3)]
    assert [(event["type"], event["artifactId"]) for event in events] == [("artifact.created", it) for it in shared]
    await eventually(lambda: nothing_waits(hub.beta))
    route = f"/v1/webhooks/{hook['webhookId']}"
    shown = [
        await hub.beta.get("/v1/webhooks"),
        await hub.beta.get(route),
        await hub.operator.get("/v1/operations/audit"),
    ]
    assert hook["secret"] not in f"{shown} {caplog.text}" and "secret-name" not in str(receiver.received)
    assert [(await hub.alpha.send(method, route)).status for method in ("GET", "DELETE")] == [404, 404]
    assert (await hub.beta.send("POST", "/v1/webhooks", {"url": "http://127.0.0.1:9/"})).field == "url"
    assert (await hub.beta.send("POST", "/v1/webhooks", {"url": receiver.url(), "events": ["x"]})).field == "events"


async def test_a_post_outlives_a_restart_and_is_gated_again_when_it_is_sent(start_hub, receiver):
    hub = await start_hub(webhook_hosts=receiver.host)
    await subscribe(hub.beta, receiver.url())
    receiver.statuses["/hook"] = 307
    revoked, kept = [await upload(hub.alpha, text, visibility="shared") for text in ("One.", "Two.")]
    await eventually(lambda: has_failed(hub.beta))
    await hub.alpha.share({"artifactId": revoked}, "private")
    assert await posts_of(hub.alpha) == [] and await posts_of(hub.operator)

    await hub.stop()
    before = len(receiver.received)
    receiver.statuses.clear()
    hub.clock.advance(seconds=20)
    await hub.start()
    await eventually(lambda: nothing_waits(hub.beta))
    assert [it.json["artifactId"] for it in receiver.received[before:]] == [kept]
    assert receiver.at("/elsewhere") == []


async def test_a_dead_receiver_holds_up_no_other_and_is_given_up_after_a_day(start_hub, receiver):
    hub = await start_hub(webhook_hosts=receiver.host)
    receiver.statuses |= {"/silent": None, "/broken": 500, "/gone": 410}
    hooks = {
        path: (await subscribe(hub.alpha, receiver.url(path)))["webhookId"] for path in (*receiver.statuses, "/hook")
    }
    for number in range(3):
        await upload(hub.alpha, f"File {number}.")
    await receiver.gets(3)
    first, *again = await receiver.gets(4, "/broken")
    assert first.headers["webhook-id"] in [it.headers["webhook-id"] for it in again]
    assert len(await posts_of(hub.alpha, target=hooks["/gone"], state="given-up")) == 3

    await hub.alpha.ok("DELETE", f"/v1/webhooks/{hooks['/silent']}")
    hub.clock.advance(days=1)
    await eventually(lambda: nothing_waits(hub.alpha))
    assert {post["failure"] for post in await posts_of(hub.alpha)} == {"It answered 500.", "It answered 410."}
    hub.clock.advance(days=7)
    await asyncio.to_thread(hub.services[Posts].sweep)
    assert await posts_of(hub.alpha) == []


async def test_many_failing_posts_each_get_their_turn_soon(start_hub, receiver, monkeypatch):
    monkeypatch.setattr("hub.outbound.sender.LONGEST_REST", 60)
    monkeypatch.setattr("hub.outbound.sender._ROUND_SECONDS", 0.2)
    hub = await start_hub(webhook_hosts=receiver.host)
    receiver.statuses["/hook"] = 500
    await subscribe(hub.alpha, receiver.url())
    for number in range(8):
        await upload(hub.alpha, f"File {number}.")

    async def all_have_failed():
        return len(await has_failed(hub.alpha)) == 8

    await eventually(all_have_failed, 30)


async def test_a_subject_without_a_token_hears_nothing(start_hub, receiver):
    hub = await start_hub(webhook_hosts=receiver.host)
    await subscribe(hub.beta, receiver.url())
    await subscribe(hub.alpha, receiver.url("/owner"))
    (token,) = [it for it in (await hub.operator.get("/v1/tokens"))["tokens"] if it["subject"] == "agent.beta"]
    await hub.operator.ok("DELETE", f"/v1/tokens/{token['tokenId']}")
    await upload(hub.alpha, "Unheard.", visibility="shared")
    await receiver.gets(1, "/owner")
    await eventually(lambda: nothing_waits(hub.operator))
    await hub.agent("agent.beta")
    heard = await upload(hub.alpha, "Heard.", visibility="shared")
    assert [it.json["artifactId"] for it in await receiver.gets(1)] == [heard]


@pytest.mark.stores("postgres+s3")
async def test_two_hubs_send_each_event_once(start_hub, receiver):
    one, other = [await start_hub(name, webhook_hosts=receiver.host) for name in ("one", "other")]
    await subscribe(one.alpha, receiver.url())
    made = [await upload(hub.alpha, f"File {number}.") for number, hub in enumerate([one, other] * 5)]
    await receiver.gets(len(made))
    await eventually(lambda: nothing_waits(one.alpha))
    assert sorted(it.json["artifactId"] for it in receiver.received) == sorted(made)


async def test_the_commands(start_hub, receiver):
    await start_hub(webhook_hosts=receiver.host)

    async def run(*arguments):
        return (await asyncio.to_thread(sheaf, *arguments)).stdout

    assert (await run("webhook", "create", receiver.url(), "--event", "job.ended")).startswith("whsec_")
    (hook,) = json.loads(await run("webhook", "--json"))
    assert hook["events"] == ["job.ended"] and json.loads(await run("posts", "--json")) == []
    await run("webhook", "delete", hook["webhookId"])
    assert json.loads(await run("webhook", "list", "--json")) == []


async def test_a_stream_resumes_and_is_gated_when_it_is_replayed(idle_hub):
    alpha, beta = idle_hub.alpha, idle_hub.beta
    async with beta.request("GET", "/v1/events") as stream:
        await upload(alpha, "First.", visibility="shared")
        last_id = re.search(
            r"id: (\S+)", (await stream.content.readuntil(b"id: ") + await stream.content.readline()).decode()
        )[1]
    revoked, kept = [await upload(alpha, text, visibility="shared") for text in ("Second.", "Third.")]
    await alpha.share({"artifactId": revoked}, "private")
    await idle_hub.restart()

    replayed = (await beta.send("GET", "/v1/events", None, {"Last-Event-ID": last_id}, seconds=1)).body.decode()
    assert re.findall(r'"artifactId":"(\w+)"', replayed) == [kept]
    for wrong in ("7", last_id[:-1] + ("0" if last_id[-1] != "0" else "1")):
        assert (await beta.send("GET", "/v1/events", None, {"Last-Event-ID": wrong})).error == (400, "CURSOR_INVALID")
