"""Groups of subjects, which the hub's operator keeps."""

from hub.web.routing import Routes
from ingest.access import Principal
from ingest.groups import Groups
from sheaf.models import Group, GroupList
from sheaf.models._base import Paging
from sheaf.models.collections import GroupRequest, MembersChange

routes = Routes()
_GROUP = "/v1/groups/{name}"


@routes.add("GET", "/v1/groups")
def list_groups(groups: Groups, caller: Principal, query: Paging) -> GroupList:
    """List the groups, by name."""
    return groups.list_all(caller, query)


@routes.add("GET", _GROUP)
def get_group(groups: Groups, caller: Principal, name: str) -> Group:
    """Show a group."""
    return groups.get(caller, name)


@routes.add("PUT", _GROUP, revokes=True)
def put_group(groups: Groups, caller: Principal, name: str, body: GroupRequest) -> Group:
    """Make a group or replace its members, for every request that starts after this one."""
    return groups.put(caller, name, body)


@routes.add("POST", _GROUP + "/members", revokes=True)
def change_members(groups: Groups, caller: Principal, name: str, body: MembersChange) -> Group:
    """Add and remove members, and keep the others."""
    return groups.change_members(caller, name, body)


@routes.add("DELETE", _GROUP, statuses=(204,), revokes=True)
def delete_group(groups: Groups, caller: Principal, name: str) -> None:
    """Delete a group, and all that was granted to it."""
    groups.delete(caller, name)
