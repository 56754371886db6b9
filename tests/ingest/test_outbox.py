"""The outbox, and transactions that share a commit."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import select

from ingest.catalog import Catalog, announce, fact
from ingest.catalog.outbox import NOTE_CHANGED, PAGES_CHANGED, prune
from ingest.catalog.postgres import Postgres
from ingest.catalog.schema import facts, outbox
from ingest.clock import now
from tests.support.processes import until


@pytest.fixture
def catalog(stores, tmp_path):
    url = os.environ.get("SHEAF_DATABASE_URL")
    with closing(Catalog(Postgres(url) if url else tmp_path / "catalog")) as catalog:
        yield catalog


def rows_after(catalog, cursor=0):
    catalog.number_outbox()
    with catalog.read() as db:
        due = select(*outbox.c["position", "subject", "first_page"]).where(outbox.c.position > cursor)
        return db.execute(due.order_by(outbox.c.position)).all()


@pytest.mark.stores("postgres")
def test_a_cursor_skips_no_row_that_commits_after_a_later_one(catalog):
    with catalog.write() as slow:
        row = {"type": "job.ended", "subject": "slow", "fields": {}, "at": now(), "hub": "", "event_id": ""}
        slow.execute(outbox.insert(), row)
        with catalog.write() as db:
            announce(db, "job.ended", "quick")
        assert rows_after(catalog) == [(1, "quick", None)]
    assert rows_after(catalog, 1) == [(2, "slow", None)]


@pytest.mark.stores("embedded", "postgres")
def test_pruning_keeps_what_builds_an_index_and_gives_no_position_twice(catalog):
    with catalog.write() as db:
        for change in [
            (NOTE_CHANGED, "edited"),
            (PAGES_CHANGED, "kept", range(1, 5)),
            (PAGES_CHANGED, "kept", range(5, 9)),
            (PAGES_CHANGED, "erased", range(1, 5)),
            ("job.ended", "kept"),
            (PAGES_CHANGED, "kept", range(5, 9)),
            (PAGES_CHANGED, "erased"),
            (NOTE_CHANGED, "edited"),
            ("job.ended", "last"),
        ]:
            announce(db, *change)
    for age, count in ((timedelta(hours=1), 9), (timedelta(hours=-1), 5)):
        catalog.number_outbox()
        with catalog.write() as db:
            prune(db, now() - age)
        assert len(rows_after(catalog)) == count
    assert [row.position for row in rows_after(catalog)] == [2, 6, 7, 8, 9]


def write_together(catalog, monkeypatch, *bodies):
    """Each in a transaction and a thread of its own, all of which wait while the first is at work."""

    def write(body):
        with catalog.write() as db:
            if body is bodies[0]:
                first.set()
                until(lambda: len(catalog.database._waiting) == len(bodies) - 1)
            body(db)
        # Through another connection, so it has been committed.
        with catalog.read() as db:
            return db.scalars(select(facts.c.name).order_by(facts.c.name)).all()

    monkeypatch.setattr("ingest.catalog.sqlite._GROUP_SECONDS", 60)
    first = threading.Event()
    with ThreadPoolExecutor(len(bodies)) as threads:
        return [threads.submit(write, body) for body in bodies if body is bodies[0] or first.wait()]


def adding(name, then=lambda db: None):
    return lambda db: (db.execute(facts.insert().values(name=name, value="")), then(db))


def test_waiting_writers_share_one_commit_and_one_that_fails_is_undone_alone(catalog, monkeypatch):
    statements = []
    catalog.database._writer.driver.set_trace_callback(statements.append)
    one, failed, two = write_together(catalog, monkeypatch, adding("a"), adding("b", lambda db: 1 / 0), adding("c"))
    assert one.result() == two.result() == ["a", "c"] and isinstance(failed.exception(), ZeroDivisionError)
    assert statements.count("COMMIT") == 1


def test_no_member_of_a_group_succeeds_if_its_commit_fails(catalog, monkeypatch):
    def break_the_commit(db):
        db.exec_driver_sql("PRAGMA defer_foreign_keys=ON")
        db.exec_driver_sql("INSERT INTO chunks VALUES ('no such upload', 0, '')")

    outcomes = write_together(catalog, monkeypatch, adding("a"), break_the_commit)
    assert all("FOREIGN KEY" in str(outcome.exception()) for outcome in outcomes)
    catalog.secret("later")
    with catalog.read() as db:
        assert fact(db, "a") is None and fact(db, "later")
