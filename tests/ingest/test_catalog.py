"""What a hub asks of its database, be that SQLite or PostgreSQL."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy import Integer, cast, select, text

from hub.storage.schema import ALL_TABLES
from ingest.acls import Acl
from ingest.catalog import Catalog, after_commit, fact, lock, migrations
from ingest.catalog.postgres import Postgres
from ingest.catalog.schema import facts
from ingest.catalog.sqlite import Sqlite
from ingest.tables import artifacts, damaged
from ingest.uploads.tables import uploads
from sheaf import SheafError

pytestmark = pytest.mark.stores("embedded", "postgres")


@pytest.fixture
def connect(stores, tmp_path):
    with ExitStack() as opened:
        url = os.environ.get("SHEAF_DATABASE_URL")
        yield lambda: opened.enter_context(closing(Postgres(url) if url else Sqlite(tmp_path / "catalog")))


@pytest.fixture
def catalog(connect):
    return Catalog(connect())


def test_the_migrations_produce_the_schema(catalog):
    with catalog.read() as db:
        assert compare_metadata(MigrationContext.configure(db), ALL_TABLES[0].metadata) == []


def test_the_first_format_is_migrated(connect):
    with connect().writing() as db:
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", migrations.__path__[0])
        command.upgrade(config, "0001")
        db.execute(text("INSERT INTO damaged (sha256, inode) VALUES ('ab', '17')"))
    with pytest.raises(SheafError, match="older Sheaf"):
        Catalog(connect(), may_migrate=False)
    with Catalog(connect()).read() as db:
        assert db.execute(select(damaged)).all() == [("ab", "17")]


def test_format_2_keeps_each_acl_as_that_at_upload_and_forgets_the_names_of_ended_uploads(connect):
    with connect().writing() as db:
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", migrations.__path__[0])
        command.upgrade(config, "0002")
        for statement in (
            "artifacts (id, owner, sha256, size, media_type, verified, visibility, policy_revision, created_at) VALUES"
            " ('a', 'o', 'ab', 1, 't', true, 'direct:x', 2, 0), ('b', 'o', 'ab', 1, 't', true, 'shared', 1, 0)",
            "readers VALUES ('a', 'z'), ('a', 'y')",
            "uploads (id, owner, status, size, chunk_size, fields, sealed, verified, created_at, expires_at, memo)"
            " VALUES ('c', 'o', 'canceled', 1, 1, 'name', false, true, 0, 0, 'name'),"
            " ('p', 'o', 'pending', 1, 1, 'name', false, true, 0, 0, 'name')",
        ):
            db.execute(text(f"INSERT INTO {statement}"))
    with Catalog(connect()).read() as db:
        acls = db.scalars(select(artifacts.c.upload_acl).order_by("id")).all()
        assert acls == [Acl.of("direct:x", ["z", "y"]).text, Acl("shared").text]
        names = db.execute(select(uploads.c.fields, uploads.c.memo).order_by(uploads.c.id)).all()
        assert names == [("{}", None), ("name", "name")]


def test_commits_are_synced(connect, stores, monkeypatch):
    monkeypatch.setenv("PGOPTIONS", "-c synchronous_commit=off")
    asked = {"SHOW synchronous_commit": "on"} if stores == "postgres" else {"PRAGMA synchronous": 2}
    with Catalog(connect()).write() as db:
        assert {question: db.exec_driver_sql(question).scalar() for question in asked} == asked


def test_a_transaction_that_fails_changes_nothing_and_tells_no_one(catalog):
    told = []
    with pytest.raises(ZeroDivisionError), catalog.write() as db:
        db.execute(facts.insert().values(name="half", value="done"))
        after_commit(db, lambda: told.append("done"))
        raise ZeroDivisionError
    assert catalog.secret("half") != "done" and not told


def test_a_reader_keeps_its_snapshot_and_the_next_sees_the_commit(catalog):
    with catalog.read() as db:
        assert fact(db, "new") is None
        value = catalog.secret("new")
        assert fact(db, "new") is None
    with catalog.read() as db:
        assert fact(db, "new") == value


def test_writers_that_lock_the_same_name_take_turns_even_from_a_common_start(connect):
    def count_up(database):
        start.wait()
        catalog = Catalog(database)
        for _ in range(25):
            with catalog.write() as db:
                lock(db, "count")
                last = db.scalar(select(cast(facts.c.value, Integer)).order_by(facts.c.name.desc()).limit(1)) or 0
                db.execute(facts.insert().values(name=f"{last + 1:03}", value=str(last + 1)))

    start = threading.Barrier(4)
    if not os.environ.get("SHEAF_DATABASE_URL"):
        # Only one hub ever makes a SQLite catalog.
        Catalog(connect())
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(count_up, [connect() for _ in range(4)]))
    with Catalog(connect()).read() as db:
        assert fact(db, "100") == "100"


def test_text_sorts_by_code_point_and_a_nul_is_no_error(catalog):
    names = ["b", "B", "a/b", "a0", "é", "z", "a\0"]
    with catalog.write() as db:
        db.execute(facts.insert(), [{"name": name, "value": name[:1] + str(len(name))} for name in names])
        assert fact(db, "a\0") == "a2"
        assert db.scalars(select(facts.c.name).where(facts.c.name != "a\0").order_by("name")).all() == sorted(
            names[:-1]
        )


def test_a_newer_format_is_refused_and_left_alone(connect):
    with Catalog(connect()).write() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SheafError, match=r"format 9999.*Upgrade Sheaf"):
        Catalog(connect())
    with connect().reading() as db:
        assert db.scalar(text("SELECT version_num FROM alembic_version")) == "9999"
