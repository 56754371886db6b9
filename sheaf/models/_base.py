"""What all wire models share: camelCase on the wire, snake_case in Python, and the common field types."""

from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field, StringConstraints
from pydantic.alias_generators import to_camel


class Model(BaseModel):
    """A reply. Unknown fields are ignored, so that an older client understands a newer hub."""

    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True, defer_build=True
    )


class Request(Model):
    """A request. Unknown fields are refused, so that a misspelt `visibility` cannot go unnoticed."""

    model_config = ConfigDict(extra="forbid")


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC)
    except OverflowError:
        raise ValueError("the time is out of range") from None


def omitted_if_none() -> Any:
    return Field(default=None, exclude_if=lambda value: value is None)


SUBJECT = "[a-z0-9._-]{1,128}"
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
