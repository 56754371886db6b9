import psutil

from tests.support.processes import is_alive
from workers.document import Bounds, Fault, Kind
from workers.protocol import Assignment
from workers.sandbox import Sandbox


async def read(sandbox, path):
    await sandbox.start()
    return await sandbox.run(Assignment(path=path, kind=Kind.TEXT, first=1, last=9, bounds=Bounds()))


async def test_a_process_is_kept_and_then_recycled(tmp_path):
    (script := tmp_path / "script").write_text("pid\n")
    sandbox = Sandbox(tmp_path / "scratch", Bounds(), tmp_path, "tests.support.scripted_child", recycle_after=2)
    try:
        first, second, third = [(await read(sandbox, script)).readings[0].text for _ in range(3)]
        last = psutil.Process(sandbox.pid)
    finally:
        await sandbox.stop()
    assert first == second != third
    assert not is_alive(last) and not (tmp_path / "scratch").exists()


async def test_the_pages_before_a_crash_are_kept(tmp_path):
    (script := tmp_path / "script").write_text("say one\ncrash\nsay three\n")
    sandbox = Sandbox(tmp_path / "scratch", Bounds(), tmp_path, "tests.support.scripted_child")
    outcome = await read(sandbox, script)
    assert ([reading.text for reading in outcome.readings], outcome.crash) == (["one"], Fault.WORKER_CRASHED)


async def test_a_private_folder_is_out_of_reach_even_inside_a_readable_one(tmp_path):
    (private := tmp_path / "state").mkdir()
    for path in (private / "secret", tmp_path / "tool"):
        path.write_text("x")
    (script := private / "script").write_text(f"read {private / 'secret'}\nread {tmp_path / 'tool'}\n")
    sandbox = Sandbox(private / "scratch", Bounds(), private, "tests.support.scripted_child")
    await sandbox.start([tmp_path])
    try:
        secret, tool = [reading.text for reading in (await read(sandbox, script)).readings]
    finally:
        await sandbox.stop()
    assert (secret, tool) == ("denied" if "files" in sandbox.confined else "allowed", "allowed")
