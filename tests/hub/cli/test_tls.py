import asyncio
import os
import ssl

from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.support.processes import sheaf
from tests.support.servers import write_certificate


async def test_a_command_checks_the_certificate_of_a_hub_behind_tls(tmp_path):
    async def nothing(request):
        return web.json_response({"items": [], "nextCursor": None, "mode": "keyword", "degraded": []})

    app, context = web.Application(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    app.router.add_get("/v2/memory/search", nothing)
    context.load_cert_chain(certificate := write_certificate(tmp_path / "hub.pem"))
    proxy = TestServer(app)
    await proxy.start_server(ssl=context)
    try:
        wary = {**os.environ, "SHEAF_URL": f"https://127.0.0.1:{proxy.port}", "SHEAF_TOKEN": "any"}
        refused = await asyncio.to_thread(sheaf, "search", "lamp", status=1, env=wary)
        assert "Certificate" in refused.stderr
        await asyncio.to_thread(sheaf, "search", "lamp", env={**wary, "SSL_CERT_FILE": str(certificate)})
    finally:
        await proxy.close()
