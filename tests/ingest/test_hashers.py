import asyncio
import errno
import threading

from ingest.uploads.hashers import Hashers


async def test_a_sender_waits_for_the_hash_only_while_it_is_behind():
    go, waiting = threading.Event(), ["first", "second", "third"]

    def step(upload_id):
        go.wait(60)
        return bool(waiting and waiting.pop(0))

    hashers = Hashers(step)
    await hashers.keep_pace("upl_1")
    late = asyncio.create_task(hashers.keep_pace("upl_1"))
    await asyncio.sleep(0.05)
    assert not late.done()
    go.set()
    await late
    assert "second" not in waiting
    await hashers.close()


async def test_a_hash_that_fails_does_not_fail_the_chunk():
    tried = []

    def step(upload_id):
        tried.append(upload_id)
        raise OSError(errno.EIO, "Input/output error")

    hashers = Hashers(step)
    await asyncio.gather(hashers.keep_pace("upl_1"), hashers.keep_pace("upl_1"))
    assert tried
    await hashers.close()
