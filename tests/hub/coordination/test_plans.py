import random
from datetime import timedelta

import pytest

from hub.coordination import ordering
from sheaf.models import PlanStep


async def validate(agent, *steps):
    reply = await agent.ok("POST", "/v1/plans/validate", {"steps": [{"toAgent": "agent.beta", **it} for it in steps]})
    assert reply["valid"] == (not reply["problems"])
    return reply


def problems(reply):
    return [(problem["step"], problem["code"]) for problem in reply["problems"]]


def reached(needs, start):
    found, waiting = set(), list(needs[start])
    while waiting:
        if (step := waiting.pop()) not in found:
            found.add(step)
            waiting += needs[step]
    return found


def test_cycles_and_waves_of_random_plans():
    chance = random.Random(0)
    for _ in range(300):
        steps = [str(number) for number in range(chance.randint(1, 12))]
        needs = {step: {other for other in steps if chance.random() < 0.12} for step in steps}
        on_cycle, cycles = {step for step in steps if step in reached(needs, step)}, ordering.cycles(needs)
        assert cycles.keys() == on_cycle
        assert all(back in needs[step] and step in reached(needs, back) for step, back in cycles.items())
        wave_of = {step: number for number, wave in enumerate(ordering.waves(needs)) for step in wave}
        assert wave_of.keys() == {step for step in steps if not reached(needs, step) & on_cycle}
        assert all(wave == max((wave_of[it] + 1 for it in needs[step]), default=0) for step, wave in wave_of.items())


async def test_the_shape_of_a_plan(idle_hub):
    alpha = idle_hub.alpha
    async with alpha.client() as client:
        steps = [PlanStep(id=name, to_agent="agent.beta", depends_on=list(on)) for name, *on in ("caab", "b", "a")]
        verdict = await client.validate_plan(steps)
    assert (verdict.valid, verdict.order) == (True, [["b", "a"], ["c"]])

    # The step m lies between two cycles, and z behind one.
    reply = await validate(
        alpha, *({"id": name, "dependsOn": on} for name, *on in ("ab", "ba", "ma", "ssm", "zs", "d", "d", "uxd"))
    )
    cycles = [(step, "CYCLE") for step in "abs"]
    assert problems(reply) == [*cycles, ("d", "DUPLICATE_STEP"), ("u", "UNKNOWN_STEP")]
    assert reply["order"] == [["d"], ["u"]]

    references = [f"art_{number:032x}" for number in range(64)]
    ring = [{"id": str(it), "dependsOn": [str((it + 1) % 1000)], "artifactRefs": references} for it in range(1000)]
    assert [code for _, code in problems(await validate(alpha, *ring))] == ["CYCLE", "UNKNOWN_ARTIFACT"] * 1000
    too_many = {"steps": [{"id": "a", "toAgent": "agent.beta"}] * 1001}
    assert (await alpha.send("POST", "/v1/plans/validate", too_many)).field == "steps"
    assert (await alpha.send("POST", "/v1/plans/validate", {"steps": " " * (4 << 20)})).status == 413
    outsider = await idle_hub.agent("agent.delta", "artifact.read")
    assert (await outsider.send("POST", "/v1/plans/validate", {"steps": []})).error == (403, "SCOPE_DENIED")
    assert (await idle_hub.operator.get("/v1/tasks"))["tasks"] == []


@pytest.mark.stores("embedded", "postgres+s3")
async def test_the_agents_and_artifacts_of_a_plan(idle_hub):
    hub, alpha = idle_hub, idle_hub.alpha

    async def upload(owner, name, **fields):
        return (await owner.upload(name, filename=name, derive=False, **fields))["artifactId"]

    await hub.operator.ok("PUT", "/v1/groups/team", {"members": ["agent.beta"]})
    room = (await alpha.ok("POST", "/v1/collections", {"name": "room", "readers": ["group:team"]}))["collectionId"]
    for_beta = [
        await upload(alpha, "direct", visibility="direct:agent.beta"),
        await upload(alpha, "group", readers=["group:team"]),
        await upload(alpha, "filed", collectionId=room),
    ]
    shared, private = await upload(alpha, "shared", visibility="shared"), await upload(alpha, "private")
    lent, foreign = await upload(hub.gamma, "lent", readers=["agent.alpha"]), await upload(hub.gamma, "foreign")
    trashed = await upload(alpha, "trashed", visibility="shared")
    await alpha.ok("DELETE", f"/v1/artifacts/{trashed}")
    await hub.agent("agent.blind", "task.read")
    await hub.agent("agent.gone", expiresAt=(hub.clock() + timedelta(hours=1)).isoformat())
    hub.clock.advance(hours=2)

    reply = await validate(
        alpha,
        {"id": "fine", "artifactRefs": [*for_beta, shared, lent, "https://example.org", {"name": "art_1"}]},
        {"id": "own", "toAgent": "agent.alpha", "artifactRefs": [private]},
        {"id": "admin", "toAgent": "local.operator", "artifactRefs": [private]},
        {"id": "bare", "artifactRefs": [private]},
        {"id": "node", "artifactRefs": [f"artifact:{private}"]},
        {"id": "object", "artifactRefs": [{"artifactId": private}]},
        {"id": "outsider", "toAgent": "agent.gamma", "artifactRefs": [*for_beta, shared]},
        {"id": "blind", "toAgent": "agent.blind", "artifactRefs": [shared, lent]},
        {"id": "gone", "toAgent": "agent.gone", "artifactRefs": [shared]},
        {"id": "unknown", "artifactRefs": [foreign, trashed, "art_1", "art_\0"]},
    )
    unshared = [(step, "ARTIFACT_NOT_SHARED") for step in ("bare", "node", "object", "outsider", "blind")]
    assert problems(reply) == [*unshared, ("gone", "UNKNOWN_AGENT"), ("unknown", "UNKNOWN_ARTIFACT")]
    said = {problem["step"]: problem["message"] for problem in reply["problems"]}
    assert f": {', '.join(for_beta)}." in said["outsider"] and f": {shared}." in said["blind"]
    assert f": {foreign}, {trashed}, art_1, art_\0." in said["unknown"]
    assert (await validate(hub.operator, {"id": "not the owner", "artifactRefs": [private]}))["valid"]
