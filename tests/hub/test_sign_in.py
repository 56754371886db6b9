from tests.support.hubs import Agent
from tests.support.processes import sheaf


async def new_code(agent):
    return {"code": (await agent.ok("POST", "/v1/sign-in/codes"))["url"].partition("/console#code=")[2]}


async def test_a_code_works_once_and_briefly_and_gives_a_token_that_ends(idle_hub):
    used, kept = await new_code(idle_hub.operator), await new_code(idle_hub.operator)
    session = Agent(idle_hub, (await idle_hub.anonymous.ok("POST", "/v1/sign-in", used))["token"])
    assert (await idle_hub.anonymous.send("POST", "/v1/sign-in", used)).status == 401
    assert (await Agent(idle_hub, kept["code"]).send("GET", "/v1/tokens")).status == 401
    idle_hub.clock.advance(minutes=11)
    assert (await idle_hub.anonymous.send("POST", "/v1/sign-in", kept)).status == 401
    assert (await session.send("GET", "/v1/tokens")).status == 200
    idle_hub.clock.advance(hours=12)
    assert (await session.send("GET", "/v1/tokens")).status == 401


async def test_only_an_admin_gets_a_code_and_it_dies_with_their_token(idle_hub):
    assert (await idle_hub.alpha.send("POST", "/v1/sign-in/codes")).status == 403
    made = await idle_hub.operator.ok("POST", "/v1/tokens", {"subject": "ops", "scopes": ["hub.admin"]})
    code = await new_code(Agent(idle_hub, made["token"]))
    await idle_hub.operator.ok("DELETE", f"/v1/tokens/{made['tokenId']}")
    assert (await idle_hub.anonymous.send("POST", "/v1/sign-in", code)).status == 401


def test_the_commands_print_a_link_and_no_token(hub_process):
    hub_process.start()
    printed = sheaf("console").stdout + hub_process.log.read_text()
    assert printed.count(f"{hub_process.url}/console#code=") == 2
    assert (hub_process.state / "operator.token").read_text().strip() not in printed
