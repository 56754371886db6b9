"""Handing units to the fleet. Needs the extra `fleet`.

The broker holds at most one waiting unit for each slot. All others stay in the catalog, where fairness and canceling
apply to them, and where a broker that restarts empty cannot lose them.
"""

import asyncio
import logging
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from functools import partial

from pydantic import ValidationError

from ingest.clock import Clock
from ingest.derivation.claims import Claim
from ingest.derivation.jobs import Jobs
from ingest.derivation.leases import Leases
from ingest.derivation.queue import Queue
from ingest.derivation.workforce import Workforce
from ingest.threads import abandonable, offload, persist
from sheaf.models import FleetMember
from workers.document import Bounds
from workers.fleet.broker import DESCRIBE_COMMAND, READ_TASK, Consignment, Description, connect, queue_for

log = logging.getLogger(__name__)

# Workers are given this long to answer, and are asked again after as long.
_ROLL_CALL_SECONDS = 1
_SILENCE = timedelta(seconds=10)


class Dispatcher:
    def __init__(
        self, url: str, queue: Queue, leases: Leases, jobs: Jobs, workforce: Workforce, bounds: Bounds, clock: Clock
    ) -> None:
        self._app = connect(url)
        self._queue = queue
        self._leases = leases
        self._jobs = jobs
        self._workforce = workforce
        self._bounds = bounds
        self._clock = clock
        self._broker_answers = True

    async def run(self, hub_url: str) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._call_the_roll())
            while True:
                with self._jobs.queued.listen() as queued:
                    await persist("hand units to the fleet", partial(self._feed, hub_url))
                    await queued.wait()

    async def _feed(self, hub_url: str) -> None:
        crews = Counter[tuple[str, ...]]()
        for worker in self._workforce.workers if self._broker_answers else ():
            crews[tuple(worker.languages)] += worker.slots
        # The crews that can do least choose first, which leaves the others for what only they can do.
        for languages in sorted(crews, key=len):
            crew = queue_for(languages)
            if offers := await offload(self._leases.offer, crew, languages, 2 * crews[languages]):
                try:
                    await abandonable(partial(self._send, crew, offers, hub_url))
                except Exception as error:
                    self._broker_failed(error)
                    return await offload(self._queue.release, [claim for claim, _ in offers])
        return None

    def _send(self, crew: str, offers: list[tuple[Claim, str]], hub_url: str) -> None:
        for claim, token in offers:
            message = Consignment(order=claim.order(self._bounds), hub=hub_url, token=token).model_dump_json()
            # Celery would show the arguments, and so the token, in its log.
            self._app.send_task(READ_TASK, [message], queue=crew, argsrepr="(a unit)")

    async def _call_the_roll(self) -> None:
        while True:
            known = {worker.name: worker for worker in self._workforce.workers}
            before = known.keys() if self._broker_answers else None
            try:
                known = known | await abandonable(self._ask)
                self._broker_answers = True
            except Exception as error:
                self._broker_failed(error)
            heard_since = self._clock() - _SILENCE
            self._workforce.workers = [known[name] for name in sorted(known) if known[name].seen_at > heard_since]
            if self._broker_answers and known.keys() != before:
                self._jobs.queued.fire()
            await asyncio.sleep(_ROLL_CALL_SECONDS)

    def _ask(self) -> dict[str, FleetMember]:
        # On a new connection, which declares anew what a broker that has restarted no longer knows.
        with self._app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            replies = self._app.control.broadcast(
                DESCRIBE_COMMAND, connection=connection, reply=True, timeout=_ROLL_CALL_SECONDS
            )
        heard = {}
        for host, answer in (pair for reply in replies for pair in reply.items()):
            with suppress(ValidationError):
                described, name = Description.model_validate(answer), host.removeprefix("celery@")
                heard[name] = FleetMember(name=name, kind="worker", seen_at=self._clock(), **dict(described))
        return heard

    def _broker_failed(self, error: Exception) -> None:
        if self._broker_answers:
            log.warning("The broker fails (%s). The fleet gets no units until it answers.", type(error).__name__)
        self._broker_answers = False
