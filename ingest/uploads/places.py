"""Whether an upload may go where it asks to. That is checked when it begins, and again when it ends."""

from sqlalchemy import Connection, exists, select

from ingest.access import PRIVATE, Principal
from ingest.acls import Acl, require_groups
from ingest.families import IS_OUTERMOST, current_at, lock_family
from ingest.lookup import lock_collection, writable_collection
from ingest.records import ArtifactRecord
from ingest.tables import artifacts
from ingest.uploads.record import UploadRecord
from sheaf.errors import ErrorCode, SheafError
from sheaf.models import ArtifactFields, Scope


def owner_to_be(db: Connection, sender: Principal, fields: ArtifactFields) -> str:
    """Who will own the artifact, if the sender may make it."""
    owner = writable_collection(db, sender, fields.collection_id).owner if fields.collection_id else sender.subject
    may_share = owner == sender.subject or sender.has(Scope.ARTIFACT_ADMIN)
    if (fields.visibility != PRIVATE or fields.readers) and not may_share:
        message = "Only the collection's owner shares what is in it. Upload this as private, with no readers."
        raise SheafError(ErrorCode.SCOPE_DENIED, message)
    require_groups(db, Acl.of(fields.visibility, fields.readers))
    return owner


def lock_place(db: Connection, upload: UploadRecord) -> ArtifactRecord | None:
    """Its collection and its path, if its sender may still write there. Gives the version that is there now."""
    fields = upload.artifact_fields
    if fields.collection_id is None:
        return None
    lock_collection(db, fields.collection_id)
    writable_collection(db, upload.sender, fields.collection_id)
    if current := current_at(db, fields.collection_id, fields.path):
        lock_family(db, current)
    return current


def has_place_changed(db: Connection, upload: UploadRecord) -> bool:
    """Whether a file has been uploaded or trashed at its path since it began."""
    fields = upload.artifact_fields
    if fields.collection_id is None:
        return False
    there = (artifacts.c.collection_id == fields.collection_id) & (artifacts.c.path == fields.path) & IS_OUTERMOST
    since = (artifacts.c.created_at > upload.created_at) | (artifacts.c.trashed_at > upload.created_at)
    return bool(db.scalar(select(exists().where(there, since))))
