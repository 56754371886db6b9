"""Peers, which are other hubs, and pushing notes to them."""

from typing import Annotated

from pydantic import ConfigDict, Field, StringConstraints

from sheaf.models._base import PEER_NAME, Listed, Model, Request, Subject, Visibility
from sheaf.models.artifacts import Readers

ALL_PEERS = "all"


class PeerRequest(Request):
    model_config = ConfigDict(hide_input_in_errors=True)

    url: Annotated[str, StringConstraints(max_length=2000, pattern="^[!-~]+$")]
    token: Annotated[str, StringConstraints(max_length=4096, pattern="^[!-~]+$")] = Field(
        repr=False, description="A token of that hub. It is never shown again."
    )
    readers: Readers = Field(description="The subjects and groups here that may use the peer.")


class Peer(Model):
    name: str
    url: str
    readers: list[str]


class PeerList(Listed):
    peers: list[Peer]


class PushRequest(Request):
    peer: Annotated[str, StringConstraints(pattern=f"^{PEER_NAME}$")]
    visibility: Visibility = Field(description="Of the copy, at the peer.")
    about: list[Subject] = Field(default_factory=list, max_length=32, description="Subjects of the peer.")


class PushReceipt(Model):
    note_id: str
    peer: str
    post_id: str = Field(description="It is listed in `/v1/posts` until the peer has the copy.")
