import asyncio
import subprocess
import sys

from hub.web.app import ROUTES

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
HOOKS = """import schemathesis
schemathesis.serializer.alias("application/offset+octet-stream", "application/octet-stream")"""


async def test_every_handler_is_described(idle_hub):
    paths = (await idle_hub.anonymous.get("/openapi.json"))["paths"]
    described = [operation for methods in paths.values() for operation in methods.values()]
    assert sorted(operation["operationId"] for operation in described) == sorted(
        {route.handler.__name__ for route in ROUTES}
    )
    assert all(operation["summary"] for operation in described)


async def test_schemathesis_finds_no_failure_and_no_reply_that_differs_from_the_schema(hub, tmp_path, monkeypatch):
    job = await hub.alpha.ingest("A quince.", visibility="shared")
    known = {
        "artifact_id": job["artifactId"],
        "job_id": job["jobId"],
        "note_id": await hub.alpha.note(about=["local.operator"], project="jam"),
        "task_id": (await hub.alpha.ok("POST", "/v1/tasks", {"toAgent": "agent.beta"}))["task"]["taskId"],
        "upload_id": (await hub.operator.begin(b"abc", 1)).rpartition("/")[2],
        # Or it would revoke its own token, and wait for jobs.
        "token_id": "tok_1",
        "wait": "0",
        "seconds": "0",
        "Tus-Resumable": "1.0.0",
    }
    (tmp_path / "schemathesis.toml").write_text(
        "[parameters]\n" + "".join(f'{name} = "{text}"\n' for name, text in known.items())
    )
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{hub.url}/openapi.json", "--checks", CHECKS]
    command += [
        "--header",
        f"Authorization: Bearer {hub.operator.token}",
        "--phases",
        "fuzzing",
        "--max-examples",
        "12",
    ]
    (tmp_path / "hooks.py").write_text(HOOKS)
    monkeypatch.setenv("SCHEMATHESIS_HOOKS", "hooks")
    command += [
        "--request-timeout",
        "100",
        "--seed",
        "1",
        "--generation-database",
        "none",
        "--suppress-health-check",
        "all",
        "--no-color",
    ]
    result = await asyncio.to_thread(subprocess.run, command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
