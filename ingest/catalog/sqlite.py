"""The catalog in a file, for one hub.

Writers take turns on one connection. One that finds others waiting leaves the commit to the last of them, and waits for
it. So a group of transactions shares one sync, and none of them returns before it is on disk.
"""

import errno
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, NullPool, create_engine, event
from sqlalchemy.exc import DatabaseError, DBAPIError, OperationalError

from ingest.catalog.prepared import PreparingConnection

_BUSY_SECONDS = 30
_IDLE_READERS = 8
# No one joins a group that is older than this, so that its first member is not kept waiting.
_GROUP_SECONDS = 0.01
_DISK_ERRORS = {sqlite3.SQLITE_FULL: errno.ENOSPC, sqlite3.SQLITE_IOERR: errno.EIO}


def _configure(connection: sqlite3.Connection, _: Any) -> None:
    # Transactions are begun by hand below, since the driver would begin them too late, and never for reads.
    connection.isolation_level = None
    # `secure_delete`: drafts and hidden text pass through here, and purged text should not linger in free pages.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


@dataclass
class _Group:
    closes_at: float = field(default_factory=lambda: time.monotonic() + _GROUP_SECONDS)
    members: int = 0
    ended: threading.Event = field(default_factory=threading.Event)
    failure: BaseException | None = None


class Sqlite:
    def __init__(self, path: Path) -> None:
        self._path = path
        # Values stay out of error messages, and so out of the log: they hold text and names.
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _BUSY_SECONDS, "check_same_thread": False, "cached_statements": 512},
            poolclass=NullPool,
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure)
        self._turn = threading.Lock()
        self._waiting: set[int] = set()
        self._writer: PreparingConnection | None = None
        # Kept here, since a visit to SQLAlchemy's pool costs more than most reads.
        self._readers: list[PreparingConnection] = []
        self._group: _Group | None = None

    def close(self) -> None:
        with self._turn:
            self._commit()
            if self._writer:
                self._writer.close()
            self._writer = None
        readers, self._readers = self._readers, []
        for reader in readers:
            reader.close()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        idle = self._readers
        try:
            db = idle.pop()
        except IndexError:
            db = PreparingConnection(self._engine)
        try:
            db.command("BEGIN")
            yield db
        finally:
            db.driver.rollback()
            if idle is self._readers and len(idle) < _IDLE_READERS:
                idle.append(db)
            else:
                db.close()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        try:
            with self._taking_turn(), self._joining() as (db, group):
                yield db
            group.ended.wait()
            if group.failure:
                raise group.failure
        except OperationalError as error:
            if number := _DISK_ERRORS.get(getattr(error.orig, "sqlite_errorcode", 0) & 0xFF):
                raise OSError(number, "The catalog could not be written") from error
            raise

    @contextmanager
    def _taking_turn(self) -> Iterator[None]:
        self._waiting.add(threading.get_ident())
        with self._turn:
            self._waiting.remove(threading.get_ident())
            try:
                yield
            finally:
                if self._group and (not self._waiting or time.monotonic() > self._group.closes_at):
                    self._commit()

    @contextmanager
    def _joining(self) -> Iterator[tuple[Connection, _Group]]:
        """A member that fails is undone alone, unless SQLite has undone the whole transaction, as on a full disk."""
        if (db := self._writer) is None:
            db = self._writer = PreparingConnection(self._engine)
            # Or what a member may have to undo is written to a temporary file, for nearly every group.
            db.command("PRAGMA temp_store=MEMORY")
        if self._group is None:
            db.command("BEGIN IMMEDIATE")
            self._group = _Group()
        group = self._group
        try:
            if group.members:
                db.command("SAVEPOINT member")
            yield db, group
            if group.members:
                db.command("RELEASE member")
        except BaseException as error:
            try:
                db.command("ROLLBACK TO member")
                db.command("RELEASE member")
            except DBAPIError:
                self._end(error)
            raise
        group.members += 1

    def _commit(self) -> None:
        if self._group and self._writer:
            try:
                self._writer.command("COMMIT")
            except BaseException as error:
                self._end(error)
            else:
                self._end(None)

    def _end(self, failure: BaseException | None) -> None:
        group, self._group = self._group, None
        assert group and self._writer
        if failure:
            with suppress(DBAPIError):
                self._writer.command("ROLLBACK")
        group.failure = failure
        group.ended.set()

    @contextmanager
    def _alone(self) -> Iterator[Connection]:
        """Outside any transaction, while writers wait."""
        with self._turn, self._engine.connect() as db:
            self._commit()
            yield db

    def scrub(self) -> bool:
        """Empty the write-ahead log, which still holds what has been deleted. A reader that lasts can prevent it."""
        with self._alone() as db:
            db.exec_driver_sql("PRAGMA busy_timeout=100")
            try:
                return not db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one().busy
            finally:
                db.exec_driver_sql(f"PRAGMA busy_timeout={_BUSY_SECONDS * 1000}")

    def rewrite(self, most_bytes: float) -> None:
        """Despite `secure_delete`, a row that moves to another page can leave a copy behind."""
        size = self._path.stat().st_size
        # It needs room for a copy, and for that again in the log.
        if size <= most_bytes and 3 * size < shutil.disk_usage(self._path.parent).free:
            with self._alone() as db:
                db.exec_driver_sql("VACUUM")

    def damage(self, deep: bool) -> str | None:
        try:
            with self.reading() as db:
                verdict = db.exec_driver_sql(f"PRAGMA {'integrity_check' if deep else 'quick_check'}").scalar()
        except DatabaseError as error:
            verdict = error.orig
        return None if verdict == "ok" else str(verdict)
