"""The edges between notes and what they speak of. An edge to something unreadable is left out whole."""

import re
from collections.abc import Collection, Iterable

from sqlalchemy import ColumnElement, Connection, exists, select

from hub.memory.gate import Gate, may_read_note
from ingest.access import Principal, may_read_artifact
from ingest.catalog import Catalog
from ingest.catalog.schema import artifacts, edges, notes
from sheaf.models import Edge, Graph, Node, Scope
from sheaf.models.memory import GraphQuery

# The newest edges are kept: this many at the node itself, and as many again one hop further.
MAX_EDGES = 200
# A node of this shape is something that the hub guards. Any other is only a name, which a note's reader may see.
_GUARDED = re.compile(r"(?:note:mem|artifact:art|task:task)_[0-9a-f]{32}")


def _ids(nodes: Iterable[str], kind: str) -> list[str]:
    return [node.removeprefix(f"{kind}:") for node in nodes if node.startswith(f"{kind}:")]


class Links:
    def __init__(self, catalog: Catalog, gate: Gate) -> None:
        self._catalog = catalog
        self._gate = gate

    def graph(self, principal: Principal, query: GraphQuery) -> Graph:
        principal.require(Scope.MEMORY_READ)
        found: dict[tuple[str, str, str], Edge] = {}
        truncated = False
        with self._catalog.read() as db:
            nodes = frontier = list(self._visible(db, principal, [query.node]))
            for _ in range(query.hops):
                near, cut = self._around(db, principal, frontier)
                truncated |= cut
                found |= {(edge.source, edge.type, edge.target): edge for edge in near}
                ends = dict.fromkeys(end for edge in near for end in (edge.source, edge.target))
                frontier = [end for end in ends if end not in nodes]
                nodes = [*nodes, *frontier]
        return Graph(nodes=[Node(id=node) for node in nodes], edges=list(found.values()), truncated=truncated)

    def to(self, db: Connection, principal: Principal, node: str) -> list[Edge]:
        return self._admitted(db, principal, self._newest(db, principal, edges.c.target == node))[:MAX_EDGES]

    def _around(self, db: Connection, principal: Principal, nodes: Collection[str]) -> tuple[list[Edge], bool]:
        if not nodes:
            return [], False
        outgoing = self._newest(db, principal, edges.c.note_id.in_(_ids(nodes, "note")))
        both = self._admitted(db, principal, outgoing + self._newest(db, principal, edges.c.target.in_(nodes)))
        both.sort(key=lambda edge: (edge.recorded_at, edge.note_id), reverse=True)
        return both[:MAX_EDGES], len(both) > MAX_EDGES

    def _newest(self, db: Connection, principal: Principal, which: ColumnElement[bool]) -> list[Edge]:
        readable = exists().where(notes.c.id == edges.c.note_id, may_read_note(principal))
        newest = select(edges).where(which, readable).order_by(edges.c.recorded_at.desc(), edges.c.note_id.desc())
        return [Edge(source=f"note:{row.note_id}", **row._mapping) for row in db.execute(newest.limit(MAX_EDGES + 1))]

    def _admitted(self, db: Connection, principal: Principal, found: list[Edge]) -> list[Edge]:
        visible = self._visible(db, principal, {end for edge in found for end in (edge.source, edge.target)})
        return [edge for edge in found if edge.source in visible and edge.target in visible]

    def _visible(self, db: Connection, principal: Principal, nodes: Collection[str]) -> set[str]:
        guarded = {node for node in nodes if _GUARDED.fullmatch(node)}
        visible = set(nodes) - guarded
        visible |= {f"note:{note_id}" for note_id in self._gate.admit(db, principal, _ids(guarded, "note"))}
        for kind, table, allowed in (("artifact", artifacts, may_read_artifact),):
            if wanted := _ids(guarded, kind):
                readable = db.scalars(select(table.c.id).where(table.c.id.in_(wanted), allowed(principal)))
                visible |= {f"{kind}:{identifier}" for identifier in readable}
        return visible
