"""Spares each new catalog of the test's process the work that the first has done."""

from alembic import command
from sqlalchemy import Connection, event
from sqlalchemy.util import LRUCache

from ingest.catalog.migrations import format_of

_upgrade, _connect = command.upgrade, Connection.__init__
_statements, _dialects, _compiled = {}, {}, LRUCache(2000)


def upgrade(config, revision):
    """An empty database is given the very SQL that the migrations sent to the first one."""
    db = config.attributes["connection"]
    key, sent = (db.dialect.name, revision), []

    def record(db, cursor, statement, parameters, *_):
        if not statement.lstrip().startswith(("SELECT", "PRAGMA")):
            sent.append((statement, parameters))

    if format_of(db):
        _upgrade(config, revision)
    elif key in _statements:
        for statement, parameters in _statements[key]:
            db.exec_driver_sql(statement, parameters)
    else:
        event.listen(db, "before_cursor_execute", record)
        try:
            _upgrade(config, revision)
        finally:
            event.remove(db, "before_cursor_execute", record)
        _statements[key] = sent


def connect(db, *arguments, **options):
    """Each engine would compile every statement anew, since the compiled ones are kept by dialect."""
    _connect(db, *arguments, **options)
    db.dialect = _dialects.setdefault(db.dialect.name, db.dialect)
    db.execution_options(compiled_cache=_compiled)
