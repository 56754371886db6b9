"""A short command's time is nearly all imports, so what it loads is held in check."""

import asyncio
import os
import re

import pytest

from tests.support.processes import sheaf

_HEAVY = {"aiohttp", "yarl", "sqlalchemy", "workers", "pydantic_settings", "importlib.metadata", "rich.console"}
_NOT_FOR_A_SEARCH = {
    *_HEAVY,
    *("rich", "aiofiles", "platformdirs", "email"),
    *(f"sheaf.models.{name}" for name in ("access", "artifacts", "collections", "memory", "operations", "tasks")),
}


async def loaded_by(*arguments):
    report = (await asyncio.to_thread(sheaf, *arguments, env={**os.environ, "PYTHONVERBOSE": "1"})).stderr
    loaded = set(re.findall(r"^import '(.+?)'", report, re.MULTILINE))
    assert {"sheaf._connection", "sheaf.models._base"} < loaded
    return loaded


@pytest.mark.spawned
async def test_everyday_commands_load_no_part_of_a_hub_and_nothing_heavy(idle_hub, tmp_path):
    (file := tmp_path / "memo.txt").write_text("A walnut.")
    assert not await loaded_by("search", "walnut") & _NOT_FOR_A_SEARCH
    assert not await loaded_by("upload", file, "--no-wait") & _HEAVY
    assert not await loaded_by("download", "memo.txt", tmp_path / "copy.txt") & _HEAVY
    assert not await loaded_by("jobs") & _HEAVY
