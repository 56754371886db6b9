import base64
import io
import zipfile


def zipped(**files):
    """The same files give the same bytes."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(f"{name}.txt"), text)
    return buffer.getvalue()


def route(thing):
    """Of a manifest or a job."""
    return f"/v1/artifacts/{thing['artifactId']}"


async def make_collection(owner, name="Room", **fields):
    return (await owner.ok("POST", "/v1/collections", {"name": name, **fields}))["collectionId"]


async def set_group(hub, name, *members):
    await hub.operator.ok("PUT", f"/v1/groups/{name}", {"members": members})


async def post(agent, data, **fields):
    """An inline upload, which may be refused."""
    content = base64.b64encode(data.encode() if isinstance(data, str) else data).decode()
    return await agent.send("POST", "/v1/artifacts", {"contentBase64": content, **fields})


async def listed(agent, field="path", **query):
    return sorted(manifest[field] for manifest in (await agent.get("/v1/artifacts", **query))["artifacts"])


async def versions(agent, thing, field="version"):
    return [manifest[field] for manifest in (await agent.get(f"{route(thing)}/versions"))["artifacts"]]
