import asyncio
import base64
import json
import logging

import pytest
from standardwebhooks import Webhook

from hub.protocols.a2a.push_configs import PushConfigs
from tests.support.a2a import rpc
from tests.support.hubs import eventually
from tests.support.receiver import receiving

LOGIN = {"token": "token-secret", "authentication": {"scheme": "Bearer", "credentials": "login-secret"}}


@pytest.fixture
async def receiver():
    async with receiving() as receiver:
        yield receiver


async def send(agent, name, push, part=None, to="agent.beta", **fields):
    message = {"messageId": name, "role": "ROLE_USER", "parts": [part or {"text": "Please review."}], **fields}
    configuration = {"returnImmediately": True, "taskPushNotificationConfig": push}
    return await rpc(agent, "SendMessage", message=message, metadata={"toAgent": to}, configuration=configuration)


async def configs(agent, task_id):
    return (await agent.get(f"/a2a/tasks/{task_id}/pushNotificationConfigs")).get("configs", [])


async def posts(agent):
    return (await agent.get("/v1/posts"))["posts"]


@pytest.mark.stores("embedded", "postgres")
async def test_a_configuration_is_checked_private_and_forgotten(start_hub, receiver, caplog, monkeypatch):
    async def all_is_sent():
        return not await posts(hub.operator)

    caplog.set_level(logging.DEBUG, "hub")
    monkeypatch.setattr("hub.outbound.webhooks.MOST_WEBHOOKS", 2)
    hub = await start_hub(webhook_hosts=receiver.host)
    alpha, push = hub.alpha, {"url": receiver.url(), **LOGIN}
    large = {"raw": base64.b64encode(b"x" * 300_000).decode()}
    assert (await hub.anonymous.get("/.well-known/agent-card.json"))["capabilities"]["pushNotifications"]
    for odd in (
        {"url": receiver.url().replace("127.0.0.1", "localhost")},
        {"url": receiver.url("/\0")},
        {"token": "two\r\nlines"},
        {"token": "x" * 4097},
        {"authentication": {"scheme": "two words"}},
        {"authentication": {"scheme": "Basic", "credentials": "caf\u00e9"}},
    ):
        assert (await send(alpha, "odd", push | odd, large))["error"]["code"] == -32602
    assert (await alpha.get("/v1/artifacts"))["artifacts"] == (await alpha.get("/v1/tasks"))["tasks"] == []

    (task_id,) = {(await send(alpha, "first", push))["result"]["task"]["id"] for _ in range(2)}
    (first,) = await receiver.gets(1)
    assert first.headers["Authorization"] == "Bearer login-secret"
    assert Webhook(b"token-secret").verify(first.body, first.headers)["task"]["id"] == task_id
    (config,) = await configs(alpha, task_id)
    assert config == {"id": config["id"], "taskId": task_id, "url": push["url"], "authentication": {"scheme": "Bearer"}}
    route = f"/a2a/tasks/{task_id}/pushNotificationConfigs"
    for other in (hub.beta, hub.operator):
        assert await configs(other, task_id) == []
        assert (await other.send("GET", f"{route}/{config['id']}")).status == 404
        await other.ok("DELETE", f"{route}/{config['id']}")
    assert (await hub.gamma.send("POST", route, push)).status == 404
    await alpha.ok("POST", route, push | {"id": config["id"], "url": receiver.url("/moved")})
    assert [it["url"] for it in await configs(alpha, task_id)] == [receiver.url("/moved")]

    # The limit is reached. A repeated message needs no room, and a task that ends gives its room back.
    for _ in range(2):
        second = (await send(alpha, "second", push))["result"]["task"]["id"]
    assert (await send(alpha, "third", push, large))["error"]["code"] == -32004
    assert (await alpha.get("/v1/artifacts"))["artifacts"] == []
    await send(hub.beta, "reply", {"url": receiver.url("/beta")}, taskId=task_id, metadata={"taskState": "completed"})
    assert "result" in await send(alpha, "third", push)
    for path in ("/moved", "/beta"):
        assert (await receiver.gets(1, path))[0].json["task"]["status"]["state"] == "TASK_STATE_COMPLETED"
    await receiver.gets(3)
    await eventually(all_is_sent)
    assert len(receiver.received) == 5
    hub.clock.advance(minutes=6)
    await asyncio.to_thread(hub.services[PushConfigs].sweep)
    assert [len(await configs(alpha, it)) for it in (task_id, second)] == [0, 1]
    recorded = json.dumps(await hub.operator.get("/v1/operations/audit"))
    assert "webhook.update" in recorded and "-secret" not in recorded + caplog.text


async def test_a_push_is_retried_and_gated_when_it_is_sent(start_hub, receiver):
    async def all_have_failed():
        waiting = await posts(hub.beta)
        return len(waiting) == 2 and all(post["failure"] == "It answered 503." for post in waiting)

    hub = await start_hub(webhook_hosts=receiver.host, workers=1)
    job = await hub.alpha.ingest("The walnut harvest.", visibility="shared")
    receiver.statuses["/hook"] = 503
    sent = await send(hub.beta, "1", {"url": receiver.url()}, {"url": f"artifact:{job['artifactId']}"}, to=None)
    await eventually(all_have_failed)
    assert b"walnut" in receiver.received[-1].body
    await hub.alpha.share(job, "private")
    # What still waits keeps its configuration, though the task has ended.
    hub.clock.advance(minutes=6)
    await asyncio.to_thread(hub.services[PushConfigs].sweep)
    later = (await receiver.gets(len(receiver.received) + 1))[-1]
    assert later.json["task"]["status"]["state"] == "TASK_STATE_COMPLETED" and b"walnut" not in later.body
    task_id = sent["result"]["task"]["id"]
    (config,) = await configs(hub.beta, task_id)
    await hub.beta.ok("DELETE", f"/a2a/tasks/{task_id}/pushNotificationConfigs/{config['id']}")
    assert await posts(hub.beta) == []
