"""The client's calls for peers. To search and read one, give `peers` or `peer` to the usual calls."""

from __future__ import annotations

from collections.abc import AsyncIterator, Sequence

from sheaf import models
from sheaf._connection import Connection, path_of
from sheaf.models._base import Paging, as_list


class PeerCalls:
    _hub: Connection

    async def set_peer(self, name: str, url: str, token: str, readers: str | Sequence[str]) -> models.Peer:
        """Add another hub, or replace all that is known of it. `token` is a token of that hub."""
        request = models.peers.PeerRequest(url=url, token=token, readers=as_list(readers))
        return await self._hub.call(models.Peer, "PUT", path_of("/v1/peers/{}", name), request)

    async def peers(self) -> AsyncIterator[models.Peer]:
        async for page in self._hub.pages(models.PeerList, "/v1/peers", Paging()):
            for peer in page.peers:
                yield peer

    async def delete_peer(self, name: str) -> None:
        await self._hub.delete(path_of("/v1/peers/{}", name))

    async def push_note(
        self, note_id: str, peer: str, visibility: str, about: str | Sequence[str] = ()
    ) -> models.PushReceipt:
        """Have a copy sent to a peer. `visibility` and `about` name subjects of that hub."""
        request = models.peers.PushRequest(peer=peer, visibility=visibility, about=as_list(about))
        return await self._hub.call(models.PushReceipt, "POST", path_of("/v2/memory/notes/{}/push", note_id), request)
