"""The tables of uploads."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, Table

from ingest.catalog.columns import Moment, Text, key, owned_by, required
from ingest.catalog.schema import metadata

uploads = Table(
    "uploads",
    metadata,
    key("id"),
    required("owner"),
    required("payer"),  # against whose quota it counts: the owner of its collection, or else its own
    required("by_admin", Boolean),  # it may go into any collection
    required("status"),
    required("size", BigInteger),
    required("chunk_size", BigInteger),
    Column("sha256", Text),
    required("fields"),  # `ArtifactFields` as JSON
    # The intent to link the staged file into the store. From then on its bytes never change.
    required("sealed", Boolean),
    required("verified", Boolean),
    required("created_at", Moment),
    required("expires_at", Moment),  # while it is sealed, since when
    Column("artifact_id", Text),
    # An upload that is appended to, as by tus, has no chunks. This many of its first bytes are acknowledged.
    Column("filled", BigInteger),
    Column("memo", Text),  # what such a client wants to be told again
    Column("twin_id", Text),  # the owner's artifact that it seems to repeat, which may be gone since
    # It was let in past the quota as a repeat, and so needs room after all if it turns out to be none.
    required("over_quota", Boolean),
    required("length_deferred", Boolean),  # its length is still to be told, and `size` is the room that it has taken
    Column("concat", Text),  # tus's `Upload-Concat`: "partial", or "final;" and the URLs of its partial uploads
    Index(None, "owner", "sha256"),
    Index(None, "status", "expires_at"),
)

chunks = Table(
    "chunks", metadata, key("upload_id", Text, owned_by("uploads.id")), key("number", Integer), required("sha256")
)

# The acknowledged runs of bytes of an upload that has no chunks, to tell whether staging still holds them.
appends = Table(
    "appends",
    metadata,
    key("upload_id", Text, owned_by("uploads.id")),
    key("start", BigInteger),
    required("size", BigInteger),
    required("crc32"),
)

# Where an upload is staged in a bucket, the objects that hold its acknowledged bytes.
pieces = Table(
    "pieces",
    metadata,
    key("upload_id", Text, owned_by("uploads.id")),
    key("start", BigInteger),
    required("name"),
)
