"""A statement does the same once it is prepared as it did through SQLAlchemy."""

import gc
import weakref
from datetime import UTC, datetime

import pytest
from sqlalchemy import JSON, Boolean, Column, Engine, Integer, MetaData, Table, bindparam, event, func, select
from sqlalchemy.exc import IntegrityError

from ingest.catalog import Catalog
from ingest.catalog.columns import Moment, Text

MOMENT = datetime(2001, 2, 3, tzinfo=UTC)
things = Table(
    "things",
    MetaData(),
    Column("id", Integer, primary_key=True),
    Column("first", Text),
    Column("at", Moment),
    Column("flag", Boolean),
    Column("more", JSON),
)


@pytest.fixture
def db(tmp_path):
    catalog = Catalog(tmp_path / "catalog.sqlite")
    with catalog.write() as db:
        things.create(db)
        yield db
    catalog.close()


@pytest.fixture
def unprepared():
    sent = []

    def note(db, cursor, statement, *_):
        sent.append(statement)

    event.listen(Engine, "before_cursor_execute", note)
    yield sent
    event.remove(Engine, "before_cursor_execute", note)


def test_values_rows_counts_and_errors_stay_the_same(unprepared, db):
    add, change = things.insert(), things.update().where(things.c.id < bindparam("below"))
    chosen = things.c.id.in_(bindparam("ids", expanding=True)) & things.c.first.in_(["secret", "other"])
    query = select(things, things.c.id, func.length(things.c.first)).where(chosen, things.c.at <= MOMENT)
    clear, rounds = things.delete(), []
    for _ in range(12):
        unprepared.clear()
        rows = [{"id": n, "first": "secret", "at": MOMENT, "flag": False, "more": {"n": [n]}} for n in range(100)]
        seen = [db.execute(add, rows).rowcount, db.execute(change, {"below": 2, "flag": True, "more": None}).rowcount]
        for ids in ([], [1], [1, 2], list(range(90))):
            seen.append([(tuple(row), row.at, row.first) for row in db.execute(query, {"ids": ids})])
        with pytest.raises(IntegrityError) as raised:
            db.execute(add, rows[0])
        assert "secret" not in str(raised.value)
        rounds.append([*seen, db.scalar(query, {"ids": [7]}), db.execute(clear).rowcount])
        assert unprepared or len(rounds) > 1
    assert not unprepared and all(repr(it) == repr(rounds[0]) for it in rounds)
    assert rounds[0][3][0][0] == (1, "secret", MOMENT, True, None, 1, 6) and len(rounds[0][5]) == 90


def test_a_statement_that_nobody_keeps_is_forgotten(db):
    # SQLAlchemy itself keeps the first statement of each form.
    for number in range(2):
        query = select(things).where(things.c.id == number)
        for _ in range(12):
            db.execute(query).all()
    reference = weakref.ref(query)
    del query
    gc.collect()
    assert reference() is None
