"""What the A2A door uses of the hub."""

from dataclasses import dataclass

from hub.auth.tokens import Tokens
from hub.coordination.hub_tasks import HubTasks
from hub.coordination.tasks import Tasks
from hub.memory.pages.text import Texts
from hub.memory.search.service import Search
from hub.protocols.a2a.push_configs import PushConfigs
from ingest.artifacts import Artifacts
from ingest.uploads.intake import Intake
from ingest.uploads.service import Uploads


@dataclass(frozen=True)
class A2aServices:
    tokens: Tokens
    tasks: Tasks
    hub_tasks: HubTasks
    artifacts: Artifacts
    uploads: Uploads
    intake: Intake
    texts: Texts
    search: Search
    push_configs: PushConfigs
