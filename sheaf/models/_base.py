"""What all wire models share: camelCase on the wire, snake_case in Python, and the common field types."""

import functools
from collections.abc import Iterable
from datetime import UTC, datetime
from types import UnionType
from typing import Annotated, Any, Union, cast, get_args, get_origin

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    StringConstraints,
)
from pydantic.alias_generators import to_camel
from pydantic_core import CoreSchema, core_schema


def as_list(items: str | Iterable[str]) -> list[str]:
    """A bare string is one item, or none if it is empty. `list` would spell it out as letters."""
    return [items] if items and isinstance(items, str) else list(items)


class Model(BaseModel):
    """A reply. Unknown fields are ignored, so that an older client understands a newer hub."""

    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True, defer_build=True
    )


class Request(Model):
    """A request. Unknown fields are refused, so that a misspelt `visibility` cannot go unnoticed."""

    model_config = ConfigDict(extra="forbid")

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type[BaseModel], handler: GetCoreSchemaHandler, /) -> CoreSchema:
        """In Python a bare string may stand for a list. JSON is held to the published schema."""
        exact = handler(source)
        # Inside the model's own schema, which keeps its name in OpenAPI. A model that is nested comes here again.
        if exact["type"] == "model" and (fields := exact["schema"])["type"] == "model-fields":
            lenient = core_schema.no_info_before_validator_function(cls._with_lists, fields)
            cast(core_schema.ModelSchema, exact)["schema"] = core_schema.json_or_python_schema(
                json_schema=fields, python_schema=lenient
            )
        return exact

    @classmethod
    def _with_lists(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        return given | {name: as_list(given[name]) for name in _list_fields(cls) if isinstance(given.get(name), str)}


@functools.cache
def _list_fields(model: type[Model]) -> list[str]:
    """Their names, in Python and on the wire."""
    lists = ((name, field) for name, field in model.model_fields.items() if _is_list(field.annotation))
    return [spelling for name, field in lists for spelling in (name, field.alias or name)]


def _is_list(annotation: object) -> bool:
    origin = get_origin(annotation)
    return any(map(_is_list, get_args(annotation))) if origin in (Annotated, Union, UnionType) else origin is list


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC)
    except OverflowError:
        raise ValueError("the time is out of range") from None


def omitted_if_none() -> Any:
    return Field(default=None, exclude_if=lambda value: value is None)


SUBJECT = "[a-z0-9._-]{1,128}"
PEER_NAME = "[a-z0-9][a-z0-9._-]{0,63}"
NO_NUL = r"^[^\x00]*$"

Subject = Annotated[str, StringConstraints(pattern=f"^{SUBJECT}$")]
Visibility = Annotated[str, StringConstraints(pattern=f"^(private|shared|direct:{SUBJECT})$")]
Digest = Annotated[str, StringConstraints(pattern="^[0-9a-fA-F]{64}$", to_lower=True)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=256, pattern=NO_NUL)]
Time = Annotated[AwareDatetime, AfterValidator(_in_utc)]
IdempotencyKey = Annotated[str, StringConstraints(pattern="^[ -~]{1,256}$")]


class Paging(Request):
    limit: int = Field(default=100, ge=1, le=100)
    cursor: str | None = None


class Listed(Model):
    """One page of a list."""

    next_cursor: str | None
