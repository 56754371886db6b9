"""Uploading again. A twin is the live artifact that an upload repeats, and ends in."""

from functools import cache

from sqlalchemy import ColumnElement, Connection, Executable, Integer, bindparam, case, func, or_, select

from ingest.access import Role
from ingest.acls import Acl
from ingest.catalog import fetch_one, for_update
from ingest.families import IS_OUTERMOST, current_at
from ingest.lookup import find_artifact
from ingest.records import ArtifactRecord
from ingest.tables import artifacts, grants
from ingest.uploads.record import UploadRecord


def _has_acl() -> ColumnElement[bool]:
    granted = select(func.count()).where(grants.c.target == artifacts.c.id)
    asked = or_(
        (grants.c.role == Role.VISIBILITY) & (grants.c.grantee == bindparam("addressee")),
        (grants.c.role == Role.READER) & grants.c.grantee.in_(bindparam("readers", expanding=True)),
    )
    count = bindparam("grants", type_=Integer)
    return (granted.scalar_subquery() == count) & (granted.where(asked).scalar_subquery() == count)


@cache
def _query(has_digest: bool, has_size: bool, has_name: bool, current_acl_only: bool, locked: bool) -> Executable:
    """It takes longer to build than to run."""
    acls = [_has_acl()]
    if not current_acl_only:
        acls += [artifacts.c.upload_acl == bindparam("acl"), artifacts.c.id == bindparam("twin")]
    size = artifacts.c.size == bindparam("size") if has_size else artifacts.c.size >= bindparam("size")
    query = select(artifacts).where(
        artifacts.c.owner == bindparam("owner"),
        artifacts.c.sha256 == bindparam("digest") if has_digest else size,
        artifacts.c.filename == (bindparam("name") if has_name else None),
        artifacts.c.trashed_at.is_(None),
        artifacts.c.collection_id.is_(None),
        IS_OUTERMOST,
        or_(*acls),
    )
    rank = case(*((acl, number) for number, acl in enumerate(acls)))
    query = query.order_by(rank, artifacts.c.created_at).limit(1)
    return for_update(query, of=artifacts) if locked else query


def find_twin(
    db: Connection, upload: UploadRecord, *, current_acl_only: bool = False, locked: bool = False
) -> ArtifactRecord | None:
    """While the digest is unknown, the size stands in for it."""
    twin = (
        _at_its_path(db, upload, locked)
        if upload.artifact_fields.collection_id
        else _among_own(db, upload, current_acl_only, locked)
    )
    # Compared here, so that the database looks a digest up by its own index.
    if twin and (twin.size == upload.size if upload.has_whole_size else twin.size >= upload.size):
        return twin
    return None


def _at_its_path(db: Connection, upload: UploadRecord, locked: bool) -> ArtifactRecord | None:
    """The current version, if it has the same bytes."""
    fields = upload.artifact_fields
    current = current_at(db, fields.collection_id, fields.path)
    if current is None or upload.sha256 not in (None, current.sha256):
        return None
    return find_artifact(db, current.id, locked=True) if locked else current


def _among_own(db: Connection, upload: UploadRecord, current_acl_only: bool, locked: bool) -> ArtifactRecord | None:
    """The same bytes and filename, and the ACL that is asked for. Other owners' bytes never count.

    That ACL may be the twin's current one, the one that it was uploaded with, or the one that it had when this upload
    began, in that order. So no upload undoes a revocation.
    """
    fields = upload.artifact_fields
    # Nothing else ties a part of a file to an artifact.
    if upload.is_partial and fields.filename is None:
        return None
    acl = Acl.of(fields.visibility, fields.readers)
    return fetch_one(
        db,
        ArtifactRecord,
        _query(bool(upload.sha256), upload.has_whole_size, fields.filename is not None, current_acl_only, locked),
        owner=upload.owner,
        digest=upload.sha256,
        size=upload.size,
        name=fields.filename,
        addressee=acl.addressee,
        readers=list(acl.readers),
        grants=len(acl.grants),
        acl=acl.text,
        twin=upload.twin_id,
    )
