"""Every room's tables together: the whole catalog."""

import hub.auth.tables
import hub.coordination.tables
import hub.derivation.tables
import hub.memory.pages.tables
import hub.memory.tables
import hub.outbound.tables  # noqa: F401
import ingest.jobs.tables
import ingest.tables
import ingest.uploads.tables  # noqa: F401
from ingest.catalog.schema import metadata

# Each comes after those that it refers to.
ALL_TABLES = metadata.sorted_tables
