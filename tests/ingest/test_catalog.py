import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from ingest.catalog import Catalog
from ingest.catalog.schema import facts, metadata
from sheaf import SheafError


def test_the_migrations_produce_the_schema(tmp_path):
    with closing(Catalog(tmp_path / "catalog")) as catalog, catalog.read() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == []


def test_commits_are_synced(tmp_path):
    with closing(Catalog(tmp_path / "catalog")) as catalog, catalog.read() as db:
        assert [db.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("journal_mode", "synchronous")] == ["wal", 2]


def test_a_transaction_that_fails_changes_nothing(tmp_path):
    with closing(Catalog(tmp_path / "catalog")) as catalog:
        with pytest.raises(ZeroDivisionError), catalog.write() as db:
            db.execute(facts.insert().values(name="half", value="done"))
            raise ZeroDivisionError
        assert catalog.secret("half") != "done"


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "catalog"
    Catalog(path).close()
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE alembic_version SET version_num = '9999'")
    before = path.read_bytes()
    with pytest.raises(SheafError, match=r"format 9999.*Upgrade Sheaf"):
        Catalog(path)
    assert path.read_bytes() == before
