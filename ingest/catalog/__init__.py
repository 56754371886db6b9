"""The catalog: everything that is true of a hub, apart from the bytes of blobs and the text of notes."""

import errno
import secrets
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Executable, create_engine, event, select
from sqlalchemy.exc import DatabaseError, OperationalError

from ingest.catalog.migrations import migrate
from ingest.catalog.schema import facts
from sheaf.errors import ErrorCode, SheafError

R = TypeVar("R")

_AFTER_COMMIT, _HERALD = "after_commit", "herald"
_BUSY_SECONDS = 30
_DISK_ERRORS = {sqlite3.SQLITE_FULL: errno.ENOSPC, sqlite3.SQLITE_IOERR: errno.EIO}


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(16)}"


def fetch_all(db: Connection, record: Callable[..., R], query: Executable) -> list[R]:
    return [record(**row._mapping) for row in db.execute(query)]


def fetch_one(db: Connection, record: Callable[..., R], query: Executable) -> R | None:
    return next(iter(fetch_all(db, record, query)), None)


def after_commit(db: Connection, action: Callable[[], None]) -> None:
    db.info[_AFTER_COMMIT].append(action)


def announce(db: Connection, kind: str, **fields: object) -> None:
    """Tell of a change once it is committed. Give ids, states and counts, and never content."""
    herald = db.info[_HERALD]
    after_commit(db, lambda: herald(kind, fields))


def _configure(connection: sqlite3.Connection, _: Any) -> None:
    # Transactions are begun by hand below, since the driver would begin them too late, and never for reads.
    connection.isolation_level = None
    # `secure_delete`: drafts and hidden text pass through here, and purged text should not linger in free pages.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


class Catalog:
    def __init__(self, path: Path, may_migrate: bool = True) -> None:
        self.herald: Callable[[str, Mapping[str, object]], None] = lambda kind, fields: None
        # Values stay out of error messages, and so out of the log: they hold text and names.
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _BUSY_SECONDS},
            pool_size=8,
            max_overflow=-1,
            pool_use_lifo=True,
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure)
        # SQLite makes a second writer poll and sleep. A lock hands over at once.
        self._writer = threading.Lock()
        try:
            with self.write() as db:
                migrate(db, may_migrate)
        except DatabaseError as error:
            message = f"The catalog cannot be opened: {error.orig}. If it is damaged, restore a backup."
            raise SheafError(ErrorCode.INTERNAL_ERROR, message) from None

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent snapshot."""
        with self._engine.connect() as db:
            db.exec_driver_sql("BEGIN")
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction, on disk when the block ends. A failing disk raises `OSError`, as it does for a file."""
        actions: list[Callable[[], None]] = []
        try:
            with self._writer, self._engine.connect() as db:
                db.info.update({_AFTER_COMMIT: actions, _HERALD: self.herald})
                db.exec_driver_sql("BEGIN IMMEDIATE")
                yield db
                db.commit()
        except OperationalError as error:
            if number := _DISK_ERRORS.get(getattr(error.orig, "sqlite_errorcode", 0) & 0xFF):
                raise OSError(number, "The catalog could not be written") from error
            raise
        for action in actions:
            action()

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds what has been deleted. A reader that lasts can prevent it."""
        with self._engine.connect() as db:
            # Writers wait for as long as this does.
            db.exec_driver_sql("PRAGMA busy_timeout=1000")
            try:
                db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                db.exec_driver_sql(f"PRAGMA busy_timeout={_BUSY_SECONDS * 1000}")

    def secret(self, name: str) -> str:
        """A random value that is made once, and then lasts as long as the catalog."""
        with self.write() as db:
            value = db.scalar(select(facts.c.value).where(facts.c.name == name))
            if value is None:
                value = secrets.token_hex(32)
                db.execute(facts.insert().values(name=name, value=value))
            return str(value)
