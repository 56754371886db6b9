"""The official A2A client, and its messages."""

import uuid

import httpx
from a2a import types as a2a
from a2a.client import A2ACardResolver, ClientConfig, ClientFactory

INTERFACES = ["JSONRPC 1.0", "JSONRPC 0.3", "HTTP+JSON 1.0"]


class Clients:
    """Makes clients that are held to one binding and version."""

    def __init__(self, interface):
        self.binding, self.version = interface.split()
        self._pools = {}

    async def __call__(self, agent, **config):
        if agent not in self._pools:
            headers = {"Authorization": f"Bearer {agent.token}"}
            # Plain HTTP needs no certificates, and loading them is slow.
            self._pools[agent] = httpx.AsyncClient(headers=headers, timeout=100, trust_env=False, verify=False)
        card = await A2ACardResolver(self._pools[agent], agent.hub.url).get_agent_card()
        offered = {(face.protocol_binding, face.protocol_version): face for face in card.supported_interfaces}
        card.ClearField("supported_interfaces")
        card.supported_interfaces.append(offered[self.binding, self.version])
        config = {"streaming": False, "supported_protocol_bindings": [self.binding], **config}
        return ClientFactory(ClientConfig(httpx_client=self._pools[agent], **config)).create(card)

    async def aclose(self):
        for pool in self._pools.values():
            await pool.aclose()


def message(*parts, to=None, task_id="", state=None, **configuration):
    parts = [a2a.Part(text=part) if isinstance(part, str) else part for part in parts]
    body = a2a.Message(message_id=uuid.uuid4().hex, role=a2a.Role.ROLE_USER, parts=parts, task_id=task_id)
    if state:
        body.metadata["taskState"] = state
    return a2a.SendMessageRequest(
        message=body, metadata={"toAgent": to} if to else None, configuration=configuration or None
    )


async def send(client, request):
    (reply,) = [reply async for reply in client.send_message(request)]
    return reply.task


async def rpc(agent, method, **params):
    return await agent.ok("POST", "/a2a", {"jsonrpc": "2.0", "id": "call\n7", "method": method, "params": params})
