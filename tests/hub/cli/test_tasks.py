"""Tasks and plans at the command line. The commands run in this process, against a real hub."""

import asyncio
import json
import shlex

from typer.testing import CliRunner

from hub.cli import make_app


async def run(agent, line, status=0, input=None):
    options = {"input": input, "env": {"SHEAF_URL": agent.hub.url, "SHEAF_TOKEN": agent.token}}
    app = make_app(line.split()[0])
    result = await asyncio.to_thread(CliRunner().invoke, app, shlex.split(line), catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in line else result.output.strip()


async def test_a_task_is_sent_worked_and_traced(idle_hub):
    alpha, beta = idle_hub.alpha, idle_hub.beta
    file = (await alpha.upload("Boats.", filename="boats.txt", derive=False, readers=["agent.beta"]))["artifactId"]
    root = await run(alpha, "task create agent.beta 'Count.\n2. \x1b[2J' --intent count --artifact boats.txt")
    child = await run(beta, f"""task create agent.gamma --parent {root} --payload '{{"quay": 2}}'""")
    assert [line.split()[0] for line in (await run(beta, "task")).splitlines()] == ["TASK", child, root]
    (listed,) = await run(beta, "task list --to agent.gamma --json")
    assert (listed["parentTaskId"], listed["payload"]) == (root, {"quay": 2})
    for agent, line, state in (
        (beta, f"accept {root}", "accepted"),
        (beta, f"ask {root} Which?", "input-required"),
        (alpha, f"reply {root} All.", "working"),
        (beta, f"complete {root} Nine.", "completed"),
    ):
        assert await run(agent, f"task {line}") == f"{root} is {state}"
    assert (await run(beta, f"task cancel {child} --json"))["kind"] == "task.canceled"
    assert await run(beta, "task --only working") == "No tasks."

    shown = (await run(alpha, f"task show {root}")).splitlines()
    assert shown[:3] == [f"{root} from agent.alpha to agent.beta is completed", "Intent: count", f"Artifact: {file}"]
    assert [line[2:] for line in shown if line[0] == " "] == ["Count.", "2. \\x1b[2J", "Which?", "All.", "Nine."]
    assert len((await run(alpha, f"task show {root} --json"))["events"]) == 5
    assert (await run(beta, f"task trace {child}")).splitlines() == [
        f"task:{root} completed",
        f"  uses artifact:{file}",
        f"  spawned task:{child} canceled",
    ]
    assert "takes no more events" in await run(beta, f"task fail {root}", 1)
    assert "takes JSON" in await run(beta, f"task reply {root} --payload words", 1)
    assert "no such task" in await run(alpha, f"task show {child}", 1)


async def test_a_plan_is_checked(idle_hub, tmp_path):
    alpha, file = idle_hub.alpha, tmp_path / "plan.json"
    steps = [{"id": "b", "toAgent": "agent.beta", "dependsOn": ["a"]}, {"id": "a", "toAgent": "agent.gamma"}]
    file.write_text(json.dumps({"steps": steps}))
    assert (await run(alpha, f"plan {file}")).split() == ["WAVE", "STEPS", "1", "a", "2", "b"]
    assert "UNKNOWN_STEP" in await run(alpha, "plan -", 1, json.dumps(steps[:1]))
    assert (await run(alpha, "plan - --json", 1, json.dumps(steps * 2)))["valid"] is False
    assert "steps.0.toAgent" in await run(alpha, "plan -", 1, '[{"id": "a"}]')
    assert "not JSON" in await run(alpha, "plan -", 1, "steps:")
    assert "No such file" in await run(alpha, f"plan {file}.gone", 1)
